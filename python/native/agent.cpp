#include "qtab/run/agent.h"

#include "spaces.h"

namespace qtab::python {
namespace {

using namespace nb::literals;

/// Arguments come as plain handles, which take NumPy's scalars as quickly as Python's.
class LoopAgent {
 public:
  explicit LoopAgent(const Run& run) : agent_(run) {}

  Action act(nb::handle state, nb::handle mask) {
    return agent_.act(index_from("state", state), mask_from(mask));
  }

  void observe(nb::handle state, nb::handle action, nb::handle reward, nb::handle next_state,
               nb::handle terminated, nb::handle truncated, nb::handle next_mask,
               nb::handle next_action) {
    const Transition transition{State(index_from("state", next_state)), number_from(reward.ptr()),
                                flag_from(terminated.ptr()), flag_from(truncated.ptr())};
    std::optional<Action> following;
    if (!next_action.is_none() && !transition.terminated) {
      following = index_from("next action", next_action);
    }
    agent_.observe(index_from("state", state), index_from("action", action), transition,
                   mask_from(next_mask), following);
  }

  const Run& run() const { return agent_.run(); }

 private:
  static std::int32_t index_from(const char* what, nb::handle value) {
    const std::int64_t index = integer_from(value.ptr());
    if (index != static_cast<std::int32_t>(index)) {
      throw InputError(std::string(what) + ' ' + std::to_string(index) + " is out of range");
    }
    return static_cast<std::int32_t>(index);
  }

  Agent::Mask mask_from(nb::handle mask) {
    if (mask.is_none()) return {};
    read_mask(mask.ptr(), flags_);
    return flags_;
  }

  Agent agent_;
  std::vector<std::uint8_t> flags_;
};

}  // namespace

void bind_agent(nb::module_& module) {
  nb::class_<LoopAgent>(module, "Agent")
      .def(nb::init<const Run&>())
      .def("act", &LoopAgent::act, "state"_a, "mask"_a = nb::none(),
           "An action for the state, exploration included. `mask` has a 0 or a 1 for each action.")
      .def("observe", &LoopAgent::observe, "state"_a, "action"_a, "reward"_a, "next_state"_a,
           "terminated"_a, "truncated"_a, "next_mask"_a = nb::none(), "next_action"_a = nb::none(),
           "Learns from one step. Either flag ends the episode; a truncated step still "
           "bootstraps.\n\n"
           "Give `next_action` if you know the action that followed, as in a log. Without it, a "
           "rule "
           "that needs one picks it here, and the next `act` returns it.")
      .def_prop_ro("_run", &LoopAgent::run);
}

}  // namespace qtab::python
