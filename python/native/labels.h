#pragma once

#include <string>
#include <vector>

#include "bindings.h"

namespace qtab::python {

/// Numbers hashable values in the order in which they come.
class LabelTable {
 public:
  /// It appends to `labels`. `recall`, unless None, may know a number for a value that is not
  /// there.
  explicit LabelTable(nb::list labels = nb::list(), nb::object recall = nb::none());

  std::size_t size() const { return labels_.size(); }
  nb::handle operator[](std::size_t number) const { return PyList_GET_ITEM(labels_.ptr(), number); }

  /// Throws `InputError` if it cannot be hashed.
  std::uint32_t number_of(PyObject* label);

 private:
  /// A dict would need an object for each number, and would take three times as long.
  struct Slot {
    PyObject* label = nullptr;
    std::uint32_t hash = 0;
    std::uint32_t number = 0;
  };

  /// The label's own slot, or the empty one where it belongs.
  Slot& slot_for(PyObject* label, std::uint32_t hash);
  void fill(Slot& slot, const Slot& contents);

  nb::list labels_;
  nb::list aliases_;  // Keeps alive the values that `recall_` knew.
  std::vector<Slot> slots_ = std::vector<Slot>(16);
  std::size_t filled_ = 0;
  nb::object recall_;
};

/// As `qtab.labels.name_of` gives it.
std::string name_of(nb::handle label);
/// Those, made different from each other. Empty if each label is its own number, unless `always`.
std::vector<std::string> names_of(const nb::list& labels, bool always = false);

/// Makes the labels the world's.
void label(World& world, const nb::list& states, const nb::list& actions);

}  // namespace qtab::python
