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

  /// -1 if it is not there. Throws `InputError` if it cannot be hashed.
  std::int64_t find(PyObject* label) const;
  std::uint32_t number_of(PyObject* label);

 private:
  nb::list labels_;
  nb::dict numbers_;
  nb::object recall_;
};

/// As `qtab.labels.name_of` gives it.
std::string name_of(nb::handle label);
/// Those, made different from each other. Empty if each label is its own number, unless `always`.
std::vector<std::string> names_of(const nb::list& labels, bool always = false);

/// Makes the labels the world's.
void label(World& world, const nb::list& states, const nb::list& actions);

}  // namespace qtab::python
