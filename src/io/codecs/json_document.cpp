#include "io/codecs/json_document.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "worlds/text.h"

namespace qtab {
namespace {

constexpr std::size_t kMaxJsonDepth = 32;

/// nlohmann's SAX interface, whose parser does not recurse.
class SaxAdapter {
 public:
  SaxAdapter(std::string_view text, JsonSink& sink) : text_(text), sink_(sink) {}

  bool null() { return scalar(nullptr); }
  bool boolean(bool value) { return scalar(value); }
  bool number_integer(std::int64_t value) { return scalar(value); }
  bool number_unsigned(std::uint64_t value) { return scalar(value); }
  bool number_float(double value, const std::string& /*digits*/) { return scalar(value); }
  bool string(std::string& value) { return scalar(std::move(value)); }
  static bool binary(Json::binary_t& /*never in text*/) { return false; }
  bool start_object(std::size_t /*size*/) { return open(true); }
  bool start_array(std::size_t /*size*/) { return open(false); }
  bool end_object() { return close(); }
  bool end_array() { return close(); }
  bool key(const std::string& name) {
    sink_.key(name);
    return true;
  }

  bool parse_error(std::size_t bytes_read, const std::string& /*token*/,
                   const Json::exception& error) {
    // The library's message opens with its own code and place, and may close with a long token.
    std::string_view cause = error.what();
    const std::size_t dash = cause.find(" - ");
    cause.remove_prefix(dash != std::string_view::npos ? dash + 3 : cause.find("] ") + 2);
    cause = cause.substr(0, std::min<std::size_t>(cause.find("; last read"), 120));
    throw PlacedError(place_of(text_, std::max<std::size_t>(bytes_read, 1) - 1),
                      "not valid JSON: " + printable(cause));
  }

 private:
  bool scalar(Json&& value) {
    sink_.scalar(std::move(value));
    return true;
  }
  bool open(bool is_object) {
    if (++depth_ > kMaxJsonDepth) {
      throw InputError(fmt::format("the nesting is past the limit of {} levels", kMaxJsonDepth));
    }
    sink_.open(is_object);
    return true;
  }
  bool close() {
    --depth_;
    sink_.close();
    return true;
  }

  std::string_view text_;
  JsonSink& sink_;
  std::size_t depth_ = 0;
};

}  // namespace

void stream_json(std::string_view text, JsonSink& sink) {
  SaxAdapter adapter(text, sink);
  Json::sax_parse(text.data(), text.data() + text.size(), &adapter);
}

Json& JsonTree::place(Json&& value) {
  if (open_.empty()) return root_ = std::move(value);
  Json& parent = *open_.back();
  if (parent.is_object()) return parent[key_] = std::move(value);
  parent.push_back(std::move(value));
  return parent.back();
}

void JsonTree::open(bool is_object) {
  open_.push_back(&place(is_object ? Json::object() : Json::array()));
}

void JsonTree::key(const std::string& name) {
  if (open_.back()->contains(name)) throw InputError("key " + quote(name) + " is given twice");
  key_ = name;
}

std::string describe_json(const Json& value) {
  if (value.is_string()) return "the text " + quote(value.get_ref<const std::string&>());
  if (value.is_array()) return fmt::format("a list of {}", value.size());
  return value.is_object() ? "an object" : value.dump();
}

void JsonField::refuse(std::string_view wanted) const {
  throw InputError(fmt::format("{} must be {}, not {}", name_.empty() ? "the document" : name_,
                               wanted, describe_json(value_)));
}

void JsonField::allow_keys(const std::vector<std::string>& keys) const {
  if (!value_.is_object()) refuse("an object");
  for (const auto& item : value_.items()) {
    if (std::find(keys.begin(), keys.end(), item.key()) == keys.end()) {
      throw InputError(unknown_name("key", item.key(), keys));
    }
  }
}

bool JsonField::has(const std::string& key) const {
  return value_.contains(key) && !value_[key].is_null();
}

JsonField JsonField::operator[](const std::string& key) const {
  const std::string name = name_.empty() ? key : name_ + "." + key;
  if (!has(key)) throw InputError(name + " is missing");
  return {value_[key], name};
}

std::size_t JsonField::size() const {
  if (!value_.is_array()) refuse("a list");
  return value_.size();
}

const JsonField& JsonField::expect_size(std::size_t size, std::string_view what) const {
  if (!value_.is_array() || value_.size() != size) {
    refuse(fmt::format("a list of {} ({})", size, what));
  }
  return *this;
}

JsonField JsonField::operator[](std::size_t index) const {
  return {value_.at(index), fmt::format("{}[{}]", name_, index)};
}

double JsonField::number() const {
  if (!value_.is_number()) refuse("a number");
  return value_.get<double>();
}

std::int64_t JsonField::integer(std::int64_t least, std::int64_t most) const {
  const double value = value_.is_number() ? value_.get<double>() : NAN;
  if (!(value >= least && value <= most && value == std::floor(value))) {
    refuse(fmt::format("a whole number from {} to {}", least, most));
  }
  return static_cast<std::int64_t>(value);
}

bool JsonField::flag() const {
  if (!value_.is_boolean()) refuse("true or false");
  return value_.get<bool>();
}

const std::string& JsonField::text() const {
  if (!value_.is_string()) refuse("text");
  return value_.get_ref<const std::string&>();
}

}  // namespace qtab
