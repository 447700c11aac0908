#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace qtab {

using Json = nlohmann::json;

/// Receives a JSON value piece by piece.
class JsonSink {
 public:
  virtual ~JsonSink() = default;
  virtual void open(bool is_object) = 0;
  virtual void key(const std::string& name) = 0;
  virtual void scalar(Json&& value) = 0;
  virtual void close() = 0;
};

/// Throws `PlacedError` for bad syntax, and `InputError` for nesting past the limit.
void stream_json(std::string_view text, JsonSink& sink);

/// Puts the pieces together, and refuses a key that repeats.
class JsonTree final : public JsonSink {
 public:
  explicit JsonTree(Json& root) : root_(root) {}
  void open(bool is_object) override;
  void key(const std::string& name) override;
  void scalar(Json&& value) override { place(std::move(value)); }
  void close() override { open_.pop_back(); }

 private:
  Json& place(Json&& value);

  Json& root_;
  std::vector<Json*> open_;
  std::string key_;
};

/// A value with the name that messages call it by. Each fault is an `InputError`.
class JsonField {
 public:
  JsonField(const Json& value, std::string name) : value_(value), name_(std::move(name)) {}

  /// Checks that this is an object with no key but these.
  void allow_keys(const std::vector<std::string>& keys) const;
  /// A null counts as absent.
  bool has(const std::string& key) const;
  JsonField operator[](const std::string& key) const;

  /// Of a list.
  std::size_t size() const;
  const JsonField& expect_size(std::size_t size, std::string_view what) const;
  JsonField operator[](std::size_t index) const;

  bool is_number() const { return value_.is_number(); }
  double number() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  bool flag() const;
  const std::string& text() const;

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  const Json& value_;
  std::string name_;
};

/// A value as a message shows it.
std::string describe_json(const Json& value);

}  // namespace qtab
