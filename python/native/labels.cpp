#include "labels.h"

#include <charconv>
#include <unordered_set>

namespace qtab::python {
namespace {

/// Spells the commonest labels, whole numbers and tuples of them, without a call to Python.
bool append_numbers(PyObject* label, std::string& name, int depth = 0) {
  if (PyLong_CheckExact(label)) {
    int overflow = 0;
    const auto number = PyLong_AsLongLongAndOverflow(label, &overflow);
    std::array<char, 24> digits{};
    name.append(digits.data(), std::to_chars(digits.begin(), digits.end(), number).ptr);
    return overflow == 0;
  }
  if (!PyTuple_CheckExact(label) || PyTuple_GET_SIZE(label) < 2 || depth > 8) return false;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(label); ++i) {
    name += i == 0 ? "(" : ", ";
    if (!append_numbers(PyTuple_GET_ITEM(label, i), name, depth + 1)) return false;
  }
  name += ')';
  return true;
}

nb::object python_namer() { return nb::module_::import_("qtab.labels").attr("name_of"); }

}  // namespace

LabelTable::LabelTable(nb::list labels, nb::object recall)
    : labels_(std::move(labels)), recall_(std::move(recall)) {
  for (std::size_t number = labels_.size(); number-- > 0;) {
    find((*this)[number].ptr());
    numbers_[(*this)[number]] = number;
  }
}

std::int64_t LabelTable::find(PyObject* label) const {
  if (PyObject* known = PyDict_GetItemWithError(numbers_.ptr(), label)) return PyLong_AsLong(known);
  if (PyErr_Occurred() == nullptr) return -1;
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();
  throw InputError(quote(nb::repr(label).c_str()) +
                   " cannot be a label, since it is not hashable; make it a tuple");
}

std::uint32_t LabelTable::number_of(PyObject* label) {
  if (const auto known = find(label); known >= 0) return known;
  const nb::object recalled = recall_.is_none() ? nb::none() : recall_(nb::handle(label));
  const std::size_t number = recalled.is_none() ? size() : nb::cast<std::size_t>(recalled);
  if (number == size()) labels_.append(nb::handle(label));
  numbers_[nb::handle(label)] = number;
  return number;
}

std::string name_of(nb::handle label) { return nb::cast<std::string>(python_namer()(label)); }

std::vector<std::string> names_of(const nb::list& labels, bool always) {
  const nb::object namer = python_namer();
  std::vector<std::string> names(labels.size());
  bool all_numbers = true;
  bool own_numbers = !always;
  for (std::size_t i = 0; i < names.size(); ++i) {
    PyObject* label = PyList_GET_ITEM(labels.ptr(), i);
    if (!append_numbers(label, names[i])) {
      names[i] = nb::cast<std::string>(namer(nb::handle(label)));
      all_numbers = false;
    }
    own_numbers = own_numbers && names[i] == std::to_string(i);
  }
  if (own_numbers) return {};
  std::unordered_set<std::string_view> taken;
  for (std::size_t i = 0; !all_numbers && i < names.size(); ++i) {
    while (taken.contains(names[i])) names[i] += " #" + std::to_string(i);
    taken.insert(names[i]);
  }
  return names;
}

void label(World& world, const nb::list& states, const nb::list& actions) {
  world.state_names = names_of(states);
  world.action_names = names_of(actions);
  world.labelled = !world.state_names.empty() || !world.action_names.empty();
  if ((!world.state_names.empty() && states.size() != world.model.states()) ||
      (!world.action_names.empty() && actions.size() != world.model.actions())) {
    throw InputError("there must be one label for each state, and one for each action");
  }
}

}  // namespace qtab::python
