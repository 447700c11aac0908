// Training and judging in a Gymnasium environment that is stepped for real, with the GIL held.

#include <algorithm>

#include "bindings.h"
#include "blocks.h"
#include "labels.h"
#include "qtab/diagnose/diagnosis.h"
#include "qtab/sweep/simulators.h"
#include "spaces.h"

namespace qtab::python {
namespace {

class GymSimulator {
 public:
  /// `actions` has each column's action; `copy`, unless None, guards those that can be changed.
  /// `mask_order`, unless empty, has each column's place in the environment's masks.
  GymSimulator(nb::handle env, const nb::dict& observations, const nb::list& actions,
               nb::object copy, bool masked, std::vector<std::size_t> mask_order)
      : step_(env.attr("step")),
        reset_(env.attr("reset")),
        numbering_(observations),
        actions_(actions),
        copy_(std::move(copy)),
        masked_(masked),
        mask_order_(std::move(mask_order)) {}

  /// From now on, a state is what `key` makes of an observation. New ones are added to `labels`.
  void use_key(nb::object key, nb::list labels, nb::object recall) {
    key_ = std::move(key);
    keys_.emplace(std::move(labels), std::move(recall));
  }

  bool grows() const { return keys_.has_value(); }

  /// The next reset seeds the environment, and later ones carry on from there.
  void seed(std::uint64_t seed) { seed_ = seed; }

  [[gnu::noinline]] State reset() {
    const auto seed = std::exchange(seed_, std::nullopt);
    const nb::object result = seed ? reset_(nb::arg("seed") = *seed) : reset_();
    PyObject** items = items_of(result, 2, "reset must return (observation, info)");
    if (masked_) take_mask(items[1]);
    return state_of(items[0]);
  }

  [[gnu::noinline]] Transition step(Action action) {
    const nb::object result = call_step(action);
    PyObject** items =
        items_of(result, 5, "step must return (observation, reward, terminated, truncated, info)");
    Transition transition{state_of(items[0]), number_from(items[1]), flag_from(items[2]),
                          flag_from(items[3])};
    seen_.note(transition);
    if (transition.terminated) {
      PyObject* success = entry(items[4], success_key_);
      transition.goal = success != nullptr && flag_from(success);
    } else if (masked_) {
      take_mask(items[4]);
      // Some environments allow nothing once the episode is over, however it ended.
      if (transition.truncated && std::count(mask_.begin(), mask_.end(), 1) == 0) mask_.clear();
    }
    return transition;
  }

  ActionMask mask() const { return mask_; }
  const Sightings& seen() const { return seen_; }

  void check_fits(std::size_t actions) const {
    if (actions_.size() != actions) throw InputError("the table has other actions");
  }

 private:
  State state_of(PyObject* observation) {
    return keys_ ? keys_->number_of(key_(nb::handle(observation)).ptr())
                 : numbering_.number_of(observation);
  }

  nb::object call_step(Action action) {
    nb::object chosen = nb::borrow(PyList_GET_ITEM(actions_.ptr(), action));
    if (!copy_.is_none()) chosen = copy_(chosen);
    // The slot before the argument lets a bound method put `self` there, and copy nothing.
    PyObject* arguments[] = {nullptr, chosen.ptr()};
    PyObject* result = PyObject_Vectorcall(step_.ptr(), arguments + 1,
                                           1 | PY_VECTORCALL_ARGUMENTS_OFFSET, nullptr);
    // An environment written in C never looks for Ctrl-C itself.
    if (result == nullptr || (++steps_ % 64 == 0 && PyErr_CheckSignals() != 0)) {
      Py_XDECREF(result);
      throw nb::python_error();
    }
    return nb::steal(result);
  }

  static PyObject** items_of(nb::handle result, Py_ssize_t count, const char* rule) {
    PyObject* items = result.ptr();
    if ((PyTuple_Check(items) || PyList_Check(items)) && PySequence_Fast_GET_SIZE(items) == count) {
      return PySequence_Fast_ITEMS(items);
    }
    throw InputError(std::string("the environment's ") + rule + ", not " +
                     quote(nb::repr(result).c_str()));
  }

  static PyObject* entry(PyObject* info, nb::handle key) {
    return PyDict_Check(info) ? PyDict_GetItem(info, key.ptr()) : nullptr;
  }

  void take_mask(PyObject* info) {
    PyObject* mask = entry(info, mask_key_);
    if (mask == nullptr)
      throw InputError("info has no 'action_mask'; action_mask=False does without");
    read_mask(mask, mask_);
    if (mask_order_.size() != mask_.size()) return;
    const std::vector<std::uint8_t> given = mask_;
    for (std::size_t i = 0; i < mask_.size(); ++i) mask_[i] = given.at(mask_order_[i]);
  }

  nb::object step_;
  nb::object reset_;
  Numbering numbering_;
  nb::object key_;
  std::optional<LabelTable> keys_;
  nb::list actions_;
  nb::object copy_;
  bool masked_;
  std::vector<std::size_t> mask_order_;
  nb::str mask_key_{"action_mask"};
  nb::str success_key_{"is_success"};
  std::vector<std::uint8_t> mask_;
  Sightings seen_;
  std::optional<std::uint64_t> seed_;
  std::uint64_t steps_ = 0;
};

void prepare(GymSimulator& simulator, const Run& run) {
  simulator.check_fits(run.state.table.actions());
  const std::uint64_t seed = run.settings.seed;
  const std::uint64_t steps = run.totals().steps;
  simulator.seed(steps == 0 ? seed : derived_seed(seed + steps, StreamUse::kWorld));
}

Rollouts rolled_out(GymSimulator& simulator, const Table& table, const Settings& settings,
                    std::uint64_t steps_trained, std::optional<std::uint64_t> episodes) {
  simulator.check_fits(table.actions());
  simulator.seed(derived_seed(settings.seed, StreamUse::kPlay));
  return roll_out(table, simulator, rollouts_for(settings, steps_trained, episodes));
}

nb::tuple rollout_figures(const Rollouts& rollouts) {
  return nb::make_tuple(tuple_of(rollouts.value), tuple_of(rollouts.episode_return),
                        tuple_of(rollouts.success), tuple_of(rollouts.length), rollouts.episodes);
}

nb::tuple train_stepped(GymSimulator& simulator, Run& run, const std::optional<std::string>& window,
                        const nb::callable& on_progress) {
  prepare(simulator, run);
  const Training training =
      train(run, simulator, train_options(run, window, [&](double done) { on_progress(done); }));
  return tuple_of(training);
}

/// The rollouts, or None if none are wanted, and the warnings.
nb::tuple judge_stepped_run(GymSimulator& simulator, const Run& run,
                            std::optional<std::uint64_t> episodes) {
  const bool wanted = episodes != 0U;
  const Rollouts rollouts =
      wanted ? rolled_out(simulator, run.state.table, run.settings, run.totals().steps, episodes)
             : Rollouts();
  return nb::make_tuple(wanted ? nb::object(rollout_figures(rollouts)) : nb::none(),
                        list_of(diagnose_stepped(run, simulator.seen(), rollouts)));
}

/// The rollouts, the table's greedy policy and the warnings.
nb::tuple judge_stepped_table(GymSimulator& simulator, const Outline& outline, const Matrix& q,
                              const Assignments& given, std::uint64_t episodes,
                              const std::vector<std::string>& names) {
  const auto values = span_of(q);
  std::vector<double> finite(values.begin(), values.end());
  // Such an action comes last, but a state where the table knows no other must still be left.
  std::replace(finite.begin(), finite.end(), kForbidden, -kMaxMagnitude);
  const Table table(q.shape(1), std::move(finite));
  const Settings settings = resolve(with_assignments({}, given), outline);
  const Rollouts rollouts = rolled_out(simulator, table, settings, 0, episodes);
  return nb::make_tuple(
      rollout_figures(rollouts), array_of(greedy_policy(values, table.actions())),
      list_of(diagnose_stepped(table, erased(simulator), settings, rollouts, names)));
}

/// The same simulators, for a caller that has released the GIL.
SimulatorFactory taking_the_gil(const SimulatorFactory& plain) {
  using Held = nb::gil_scoped_acquire;
  const auto begin = [&](RunState& first, const Settings& settings) -> Stepper {
    const Held held;
    return [stepper = plain.begin(first, settings)](RunState& state, const StepRequest& request) {
      const Held again;
      stepper(state, request);
    };
  };
  const auto judge = [&](const Table& table, std::uint64_t seed, const RolloutPlan& plan) {
    const Held held;
    return plain.roll_out(table, seed, plan);
  };
  return {plain.outline, begin, judge};
}

nb::bytes run_of_sweep(GymSimulator& simulator, const Outline& outline, const SweepPlan& plan,
                       std::uint64_t turn) {
  simulator.check_fits(outline.actions);
  const auto seeded = [&](std::uint64_t seed) -> GymSimulator& {
    simulator.seed(seed);
    return simulator;
  };
  const auto hear_signals = [](double) {
    const nb::gil_scoped_acquire held;
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  };
  // The run may have to wait for memory that another thread needs the GIL to finish with.
  return bytes_from([&](const Sink& sink) {
    std::string bytes;
    const SimulatorFactory simulators = factory_of(outline, seeded);
    run_block(taking_the_gil(simulators), plan, turn, 1, {.threads = 1, .on_tick = hear_signals},
              [&](const RunResult& run) { write_result(run, bytes); });
    sink(bytes);
  });
}

}  // namespace

void bind_stepping(nb::module_& module) {
  nb::class_<Numbering>(module, "Numbering")
      .def(nb::init<const nb::dict&>())
      .def("number_of",
           [](const Numbering& numbering, nb::handle x) { return numbering.number_of(x.ptr()); });
  nb::class_<GymSimulator>(module, "Simulator")
      .def(nb::init<nb::handle, const nb::dict&, const nb::list&, nb::object, bool,
                    std::vector<std::size_t>>(),
           nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg())
      .def("use_key", &GymSimulator::use_key, nb::arg(), nb::arg(), nb::arg().none())
      .def("train", train_stepped, nb::arg(), nb::arg().none(), nb::arg())
      .def("judge_run", judge_stepped_run, nb::arg(), nb::arg().none())
      .def("judge_table", judge_stepped_table)
      .def("run_of_sweep", run_of_sweep);
}

}  // namespace qtab::python
