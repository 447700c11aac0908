#include "spaces.h"

#include <cstring>

namespace qtab::python {
namespace {

nb::object checked(PyObject* result) {
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

std::string shown(PyObject* value) { return quote(nb::repr(value).c_str()); }

/// An array's memory, if it is in one piece.
class Buffer {
 public:
  explicit Buffer(PyObject* array) {
    open_ = PyObject_CheckBuffer(array) != 0 &&
            PyObject_GetBuffer(array, &view_, PyBUF_C_CONTIGUOUS | PyBUF_FORMAT) == 0;
    if (!open_) PyErr_Clear();
  }
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;
  ~Buffer() {
    if (open_) PyBuffer_Release(&view_);
  }

  /// Hands over each item if they are `T`s, which these format codes may stand for.
  template <class T, class Take>
  bool read(const char* codes, const Take& take) const {
    if (!open_ || view_.itemsize != sizeof(T) || std::strchr(codes, view_.format[0]) == nullptr) {
      return false;
    }
    const auto* items = static_cast<const T*>(view_.buf);
    for (const T item : std::span(items, view_.len / sizeof(T))) take(item);
    return true;
  }

 private:
  Py_buffer view_{};
  bool open_;
};

/// The usual arrays are read in place, since this happens at every step.
void for_each_integer(PyObject* values, const auto& take) {
  const Buffer buffer(values);
  if (buffer.read<std::int64_t>("lq", take) || buffer.read<std::int8_t>("b?", take) ||
      buffer.read<std::int32_t>("i", take) || buffer.read<std::uint8_t>("B", take)) {
    return;
  }
  const bool is_flat_list = (PyList_Check(values) || PyTuple_Check(values)) &&
                            PySequence_Fast_GET_SIZE(values) > 0 &&
                            PyLong_Check(PySequence_Fast_GET_ITEM(values, 0));
  const nb::object flat =
      is_flat_list
          ? nb::borrow(values)
          : nb::module_::import_("numpy").attr("ravel")(nb::handle(values)).attr("tolist")();
  for (const nb::handle item : flat) take(integer_from(item.ptr()));
}

}  // namespace

std::int64_t integer_from(PyObject* value) {
  const std::int64_t integer = PyLong_AsLongLong(value);
  if (integer != -1 || PyErr_Occurred() == nullptr) [[likely]] {
    return integer;
  }
  PyErr_Clear();
  const double number = PyFloat_AsDouble(value);
  const bool is_number = PyErr_Occurred() == nullptr;
  PyErr_Clear();
  if (!is_number || !(std::abs(number) <= 0x1p53) || number != std::floor(number)) {
    throw InputError("expected a whole number, not " + shown(value));
  }
  return static_cast<std::int64_t>(number);
}

double number_from(PyObject* value) {
  if (PyFloat_CheckExact(value)) return PyFloat_AS_DOUBLE(value);
  // `PyFloat_AsDouble` would make a float object of an integer first.
  const double number = PyLong_CheckExact(value) ? PyLong_AsDouble(value) : PyFloat_AsDouble(value);
  if (number == -1 && PyErr_Occurred() != nullptr) throw nb::python_error();
  return number;
}

bool flag_from(PyObject* value) {
  if (value == Py_False) return false;
  const int truth = PyObject_IsTrue(value);
  if (truth < 0) throw nb::python_error();
  return truth != 0;
}

void read_mask(PyObject* mask, std::vector<std::uint8_t>& flags) {
  flags.clear();
  for_each_integer(mask, [&](std::int64_t flag) {
    // A list of the allowed actions' numbers is the usual mistake.
    if (flag != 0 && flag != 1) {
      throw InputError("a mask has a 0 or a 1 for each action, unlike " + shown(mask));
    }
    flags.push_back(static_cast<std::uint8_t>(flag));
  });
  if (flags.empty()) throw InputError("the mask is empty; it needs a 0 or a 1 for each action");
}

Numbering::Numbering(const nb::dict& description) {
  if (description.contains("parts")) {
    kind_ = Kind::kCompound;
    for (const nb::handle part : description["parts"])
      parts_.emplace_back(nb::cast<nb::dict>(part));
    if (!description.contains("keys")) return;
    for (const nb::handle key : description["keys"]) keys_.push_back(nb::borrow(key));
    if (keys_.size() != parts_.size()) throw InputError("a space's keys do not match its parts");
    return;
  }
  kind_ = description.contains("shape") ? Kind::kArray : Kind::kScalar;
  using Ranges = std::vector<std::pair<std::int64_t, std::uint64_t>>;
  for (const auto& [start, size] : nb::cast<Ranges>(description["ranges"])) {
    digits_.push_back({start, size});
  }
}

State Numbering::number_of(PyObject* value) const {
  std::uint64_t number = 0;
  const bool inside =
      kind_ == Kind::kScalar ? append_digit(0, integer_from(value), number) : append(value, number);
  if (!inside) {
    throw InputError("observation " + shown(value) + " is not in the observation space");
  }
  return static_cast<State>(number);
}

bool Numbering::append_digit(std::size_t digit, std::int64_t value, std::uint64_t& number) const {
  if (digit >= digits_.size()) return false;
  const auto [start, size] = digits_[digit];
  const std::uint64_t offset = static_cast<std::uint64_t>(value) - start;
  number = number * size + offset;
  return offset < size;
}

bool Numbering::append(PyObject* value, std::uint64_t& number) const {
  if (kind_ == Kind::kScalar) return append_digit(0, integer_from(value), number);
  if (kind_ == Kind::kArray) {
    std::size_t digit = 0;
    bool inside = true;
    for_each_integer(value,
                     [&](std::int64_t item) { inside &= append_digit(digit++, item, number); });
    return inside && digit == digits_.size();
  }
  if (keys_.empty() && PySequence_Size(value) != static_cast<Py_ssize_t>(parts_.size())) {
    PyErr_Clear();
    return false;
  }
  for (std::size_t i = 0; i < parts_.size(); ++i) {
    const nb::object part = checked(keys_.empty() ? PySequence_GetItem(value, Py_ssize_t(i))
                                                  : PyObject_GetItem(value, keys_[i].ptr()));
    if (!parts_[i].append(part.ptr(), number)) return false;
  }
  return true;
}

}  // namespace qtab::python
