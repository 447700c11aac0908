#include "labels.h"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <unordered_set>
#include <utility>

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

/// The same for a word that no other kind of label could be taken for.
bool append_word(PyObject* label, std::string& name) {
  if (!PyUnicode_CheckExact(label) || !PyUnicode_IS_ASCII(label)) return false;
  name = PyUnicode_AsUTF8(label);
  const auto is_plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || letter == '_';
  };
  return std::ssize(name) == PyUnicode_GET_LENGTH(label) && name[0] > '9' && name != "True" &&
         name != "False" && name != "None" && name != "inf" &&
         std::all_of(name.begin(), name.end(), is_plain);
}

std::uint32_t hash_of(PyObject* label) {
  const Py_hash_t hash = PyObject_Hash(label);
  if (hash != -1) return hash ^ hash >> 32;
  if (PyErr_ExceptionMatches(PyExc_TypeError) == 0) throw nb::python_error();
  PyErr_Clear();
  throw InputError(quote(nb::repr(label).c_str()) +
                   " cannot be a label, since it is not hashable; make it a tuple");
}

bool equal(PyObject* one, PyObject* other) {
  if (one == other) return true;
  const int same = PyObject_RichCompareBool(one, other, Py_EQ);
  if (same < 0) throw nb::python_error();
  return same != 0;
}

nb::object python_namer() { return nb::module_::import_("qtab.labels").attr("name_of"); }

}  // namespace

LabelTable::LabelTable(nb::list labels, nb::object recall)
    : labels_(std::move(labels)), recall_(std::move(recall)) {
  for (std::uint32_t number = 0; number < size(); ++number) {
    PyObject* label = (*this)[number].ptr();
    const std::uint32_t hash = hash_of(label);
    if (Slot& slot = slot_for(label, hash); slot.label == nullptr)
      fill(slot, {label, hash, number});
  }
}

LabelTable::Slot& LabelTable::slot_for(PyObject* label, std::uint32_t hash) {
  // Small numbers are their own hashes, so neighbours lie together. Longer probes use all the bits.
  for (std::size_t place = hash, rest = hash;; place = 5 * place + 1 + (rest >>= 5)) {
    Slot& slot = slots_[place & (slots_.size() - 1)];
    if (slot.label == nullptr ||
        (slot.hash == hash && label != nullptr && equal(slot.label, label)))
      return slot;
  }
}

void LabelTable::fill(Slot& slot, const Slot& contents) {
  slot = contents;
  if (2 * ++filled_ <= slots_.size()) return;
  const std::vector<Slot> before = std::exchange(slots_, std::vector<Slot>(4 * slots_.size()));
  for (const Slot& moved : before) {
    if (moved.label != nullptr) slot_for(nullptr, moved.hash) = moved;
  }
}

std::uint32_t LabelTable::number_of(PyObject* label) {
  const std::uint32_t hash = hash_of(label);
  Slot& slot = slot_for(label, hash);
  if (slot.label != nullptr) return slot.number;
  const nb::object recalled = recall_.is_none() ? nb::none() : recall_(nb::handle(label));
  const std::uint32_t number = recalled.is_none() ? size() : nb::cast<std::uint32_t>(recalled);
  (recalled.is_none() ? labels_ : aliases_).append(nb::handle(label));
  fill(slot, {label, hash, number});
  return number;
}

std::string name_of(nb::handle label) { return nb::cast<std::string>(python_namer()(label)); }

std::vector<std::string> names_of(const nb::list& labels, bool always) {
  const nb::object namer = python_namer();
  std::vector<std::string> names(labels.size());
  bool all_plain = true;
  bool own_numbers = !always;
  for (std::size_t i = 0; i < names.size(); ++i) {
    PyObject* label = PyList_GET_ITEM(labels.ptr(), i);
    if (!append_numbers(label, names[i]) && !append_word(label, names[i])) {
      names[i] = nb::cast<std::string>(namer(nb::handle(label)));
      all_plain = false;
    }
    own_numbers = own_numbers && names[i] == std::to_string(i);
  }
  if (own_numbers) return {};
  std::unordered_set<std::string_view> taken;
  for (std::size_t i = 0; !all_plain && i < names.size(); ++i) {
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
