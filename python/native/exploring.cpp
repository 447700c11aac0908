// The model of a world that is given as Python functions, found by calling them.

#include <algorithm>
#include <bit>

#include "labels.h"
#include "qtab/model/from_data.h"
#include "spaces.h"

namespace qtab::python {
namespace {

/// A world's states may be few and still have outcomes without end.
constexpr std::size_t kOutcomesPerAllowedState = 50;

/// And a state that holds its own history grows without end.
constexpr std::size_t kBytesPerAllowedState = 250;

/// Roughly, of the kinds of label that can grow. Deep nesting counts as past any limit.
std::size_t bytes_in(PyObject* label, int depth) {
  if (depth > 100) return std::size_t{1} << 48;
  if (PyUnicode_Check(label) || PyBytes_Check(label)) return PyObject_Size(label);
  if (PyFrozenSet_Check(label)) return 32 * PySet_Size(label);
  std::size_t bytes = 0;
  for (Py_ssize_t i = 0; PyTuple_Check(label) && i < PyTuple_GET_SIZE(label) && bytes >> 48 == 0;
       ++i) {
    bytes += sizeof(PyObject*) + bytes_in(PyTuple_GET_ITEM(label, i), depth + 1);
  }
  return bytes;
}

template <class... Arguments>
nb::object call(nb::handle function, Arguments... given) {
  PyObject* arguments[] = {nullptr, given.ptr()...};
  PyObject* result = PyObject_Vectorcall(
      function.ptr(), arguments + 1, sizeof...(given) | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr);
  if (result == nullptr) throw nb::python_error();
  return nb::steal(result);
}

void for_each_item(nb::handle iterable, const auto& take) {
  if (PyList_CheckExact(iterable.ptr()) || PyTuple_CheckExact(iterable.ptr())) {
    for (Py_ssize_t i = 0; i < PySequence_Fast_GET_SIZE(iterable.ptr()); ++i)
      take(nb::borrow(PySequence_Fast_GET_ITEM(iterable.ptr(), i)));
    return;
  }
  const nb::object items = nb::steal(PyObject_GetIter(iterable.ptr()));
  while (PyObject* item = items.is_valid() ? PyIter_Next(items.ptr()) : nullptr)
    take(nb::steal(item));
  if (PyErr_Occurred() != nullptr) throw nb::python_error();
}

class Explorer {
 public:
  Explorer(const nb::list& states, const nb::list& actions, nb::object actions_in,
           nb::object outcomes, std::size_t max_states)
      : states_(states),
        actions_(actions),
        actions_in_(std::move(actions_in)),
        outcomes_(std::move(outcomes)),
        max_states_(max_states),
        stride_(std::max<std::size_t>(actions.size(), 1)),
        builder_(states.size(), stride_) {
    for (std::size_t action = 0; actions_in_.is_none() && action < actions.size(); ++action)
      allowed_.push_back(Action(action));
  }

  Model explore(ModelFrame frame) && {
    try {
      return std::move(*this).explore_all(std::move(frame));
    } catch (const PairError& fault) {
      throw InputError(place(fault.state, fault.action) + fault.cause());
    } catch (nb::python_error& error) {
      if (!error.matches(PyExc_Exception)) throw;
      const std::string cause = nb::cast<std::string>(error.type().attr("__name__")) + ": " +
                                printable(nb::str(error.value()).c_str());
      const nb::object input_error = nb::module_::import_("qtab._core").attr("InputError");
      nb::raise_from(error, input_error, "%s", (place(state_, action_) + cause).c_str());
    }
  }

 private:
  std::string shown(const LabelTable& table, std::size_t number) const {
    return printable(name_of(table[number]).substr(0, 100));
  }

  std::string place(State state, Action action) const {
    return "state " + shown(states_, state) +
           (action == kNoAction ? "" : ", action " + shown(actions_, action)) + ": ";
  }

  Model explore_all(ModelFrame frame) && {
    for (; state_ < states_.size(); ++state_) {
      if (state_ % 256 == 0 && PyErr_CheckSignals() != 0) throw nb::python_error();
      action_ = kNoAction;
      if (!actions_in_.is_none()) ask_for_actions();
      for (const Action action : allowed_) add_outcomes(action);
    }
    state_ = 0;
    // States in which episodes only ever end come last, since no function is asked about them.
    std::vector<State> numbers;
    for (std::size_t i = 0; i < endings_.size(); ++i)
      numbers.push_back(states_.number_of(endings_[i].ptr()));
    builder_.resize(states_.size(), std::max<std::size_t>(actions_.size(), 1));
    for (const auto& [outcome, ending] : to_endings_) builder_.redirect(outcome, numbers[ending]);
    frame.states = states_.size();
    for (State state = 0; state < frame.starts.size(); ++state)
      builder_.add_start(state, frame.starts[state]);
    frame.starts.clear();
    frame.ends_at_dead_ends = true;
    return framed(std::move(builder_), frame);
  }

  void ask_for_actions() {
    allowed_.clear();
    for_each_item(call(actions_in_, states_[state_]), [&](const nb::object& action) {
      allowed_.push_back(static_cast<Action>(number_in(actions_, action.ptr())));
      if (allowed_.size() > kMaxActions)
        refuse("it has more actions than the limit of " + std::to_string(kMaxActions));
    });
    if (!std::is_sorted(allowed_.begin(), allowed_.end()))
      std::sort(allowed_.begin(), allowed_.end());
    allowed_.erase(std::unique(allowed_.begin(), allowed_.end()), allowed_.end());
    if (actions_.size() <= stride_) return;
    stride_ = std::max(actions_.size(), std::min(stride_ + stride_ / 2, kMaxActions));
    builder_.resize(states_.size(), stride_);
  }

  void add_outcomes(Action action) {
    action_ = action;
    const std::size_t before = added_;
    const nb::object outcomes = call(outcomes_, states_[state_], actions_[action]);
    if (outcomes.is_none()) refuse("the function gave None, not a list of outcomes");
    bool any = false;
    for_each_item(outcomes, [&](const nb::object& outcome) {
      any = true;
      add(outcome);
    });
    if (any && added_ == before) refuse("probabilities sum to 0, not 1");
  }

  void add(nb::handle outcome) {
    PyObject* items = outcome.ptr();
    const Py_ssize_t size =
        PyTuple_Check(items) || PyList_Check(items) ? PySequence_Fast_GET_SIZE(items) : 0;
    if (size != 4) {
      refuse("each outcome must be (probability, next_state, reward, terminated), not " +
             quote(nb::repr(outcome).c_str()));
    }
    PyObject** fields = PySequence_Fast_ITEMS(items);
    const Effect effect{number_from(fields[0]), number_from(fields[2]), terminated_in(fields[3])};
    if (++given_ > kOutcomesPerAllowedState * max_states_) refuse_size("outcomes", given_ - 1);
    if (effect.probability == 0) return;
    const std::size_t known = states_.size();
    const State next = effect.terminated ? 0 : number_in(states_, fields[1]);
    if (effect.terminated) to_endings_.emplace_back(added_, number_in(endings_, fields[1]));
    if (next == known) {
      if (known >= max_states_) refuse_size("states", known);
      label_bytes_ += bytes_in(fields[1], 0);
      if (label_bytes_ > kBytesPerAllowedState * max_states_)
        refuse_size("bytes in its states' labels", kBytesPerAllowedState * max_states_);
      builder_.resize(known + 1, stride_);
    }
    builder_.add(state_, action_, next, effect);
    ++added_;
  }

  /// Anything but a flag here is more likely a reward in the wrong place.
  bool terminated_in(PyObject* field) const {
    if (PyBool_Check(field)) return field == Py_True;
    const double number = PyNumber_Check(field) != 0 ? number_from(field) : -1;
    if (number != 0 && number != 1)
      refuse("terminated must be True or False, not " + quote(nb::repr(field).c_str()));
    return number == 1;
  }

  std::uint32_t number_in(LabelTable& table, PyObject* label) const {
    try {
      return table.number_of(label);
    } catch (const InputError& error) {
      refuse(error.what());
    }
  }

  [[noreturn]] void refuse(const std::string& cause) const {
    throw PairError(state_, action_, cause);
  }

  [[noreturn]] void refuse_size(const char* what, std::size_t count) const {
    std::string latest;
    for (std::size_t i = states_.size() - std::min<std::size_t>(states_.size(), 3);
         i < states_.size(); ++i) {
      latest += (latest.empty() ? "" : ", ") + shown(states_, i);
    }
    throw InputError("the world is past the limit of " + std::to_string(count) + ' ' + what +
                     ", and the latest states are " + latest +
                     ". Bound what grows, as with min(count, 100), or raise max_states");
  }

  LabelTable states_;
  LabelTable actions_;
  LabelTable endings_;
  nb::object actions_in_;
  nb::object outcomes_;
  std::size_t max_states_;
  std::size_t stride_;  // The builder's actions, with room for more.
  ModelBuilder builder_;
  std::vector<Action> allowed_;
  std::vector<std::pair<std::uint32_t, std::uint32_t>> to_endings_;
  State state_ = 0;
  Action action_ = kNoAction;
  std::size_t label_bytes_ = 0;
  std::size_t given_ = 0;
  std::size_t added_ = 0;
};

}  // namespace

void bind_exploring(nb::module_& module) {
  // The lists hold the labels known beforehand, and gain the rest.
  module.def(
      "world_from_function",
      [](const std::string& name, const ModelFrame& frame, const nb::list& states,
         const nb::list& actions, const nb::object& actions_in, const nb::object& outcomes,
         std::size_t max_states) {
        World world{name,
                    Explorer(states, actions, actions_in, outcomes, max_states).explore(frame)};
        label(world, states, actions);
        return world;
      },
      nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  module.def("number_labels", [](const nb::list& values, const nb::list& labels) {
    LabelTable table(labels);
    std::vector<std::int64_t> numbers;
    numbers.reserve(values.size());
    for (const nb::handle value : values) numbers.push_back(table.number_of(value.ptr()));
    return array_of(std::move(numbers));
  });
  module.def("names_of", [](const nb::list& labels) { return names_of(labels, true); });
}

}  // namespace qtab::python
