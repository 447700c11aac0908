#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>

#include "backends/scalar/sampled_world.h"
#include "backends/simd/lane_pool.h"
#include "qtab/algorithms/registry.h"
#include "qtab/worlds/builtins.h"
#include "sweep/exact_tables.h"
#include "sweep/sweep_world.h"

namespace qtab {
namespace {

/// Null for one run at a time.
const Kernel* find_kernel(const std::string& name) {
  for (const Kernel& kernel : usable_kernels()) {
    if (name.empty() ? kernel.beats_single_runs : name == kernel.name) return &kernel;
  }
  if (name.empty() || name == "scalar") return nullptr;
  throw InputError(unknown_name("instruction set for this processor", name, instruction_sets()));
}

/// Fewer runs than this go faster one at a time. A single ε-greedy run keeps each state's best
/// action at hand, where lanes scan the row, so on wide rows it wins however many runs there are.
std::size_t fewest_in_lanes(const LoopFlags& flags, const Model& model, const Kernel& kernel) {
  // Lanes share the cost of reading a user's rule, but each needs room for its rows.
  if (flags.rule != nullptr && model.actions() > 1'024) return kMaxLanes + 1;
  if (flags.rule != nullptr && model.actions() <= 32) return 4;
  if (flags.exploration != Exploration::kEpsilonGreedy) return 4;
  if (traits_of(flags.algorithm).scans_row) return 8;
  const bool narrow = model.actions() <= 8 + kernel.lanes;
  return narrow ? 12 : kMaxLanes + 1;
}

/// What the threads share of a model.
class SharedModel {
 public:
  explicit SharedModel(const Model& given) : model(given), sampler(given) {}

  const ExactTables& exact_tables(double gamma, const Effort& effort) {
    const std::lock_guard lock(mutex_);
    return tables_.try_emplace(gamma, model, gamma, effort).first->second;
  }

  const Model& model;
  const Sampler sampler;

 private:
  std::mutex mutex_;
  std::map<double, ExactTables> tables_;
};

/// Runs sample a model, in lanes where that pays, and are judged exactly.
class ModelWorld final : public SweepWorld {
 public:
  ModelWorld(SharedModel& shared, const Kernel* kernel, const SweepPlan& plan,
             const SweepOptions& options)
      : shared_(shared),
        model_(shared.model),
        sampler_(shared.sampler),
        kernel_(kernel),
        plan_(plan),
        options_(options),
        judge_(model_),
        policy_(model_.states()) {}

  RunState first_state(const Settings& settings) override {
    return qtab::first_state(settings, model_.actions(), uniform_table(model_, *settings.q_init));
  }

  Stepper stepper(RunState& /*state*/, const Settings& /*settings*/) override {
    return stepper_in(sampler_);
  }

  LaneOffer lanes(LoopFlags flags, const Settings& settings, std::size_t runs, std::size_t threads,
                  TableMemory& memory) override {
    if (kernel_ == nullptr || !LanePool::supports(flags.algorithm)) return {};
    const bool forced = !options_.instruction_set.empty();
    const std::size_t vector = kernel_->lanes;
    // A few bytes of fresh memory cost what lanes save on a step, so short work does not repay many
    // large tables.
    const double repaid = std::max(4 * likely_steps(settings) * runs, forced ? 1e18 : 32e6);
    const std::size_t vector_bytes = vector * LanePool::bytes_per_lane(model_, flags);
    const std::size_t wanted = std::min({runs, kMaxLanes, kMaxVectors * vector});
    const std::size_t fewest = forced ? 1 : fewest_in_lanes(flags, model_, *kernel_);
    if (wanted < fewest) return {};
    const double vectors = std::min(std::ceil(1.0 * wanted / vector), repaid / vector_bytes);
    const std::size_t slots =
        std::min(wanted, vector * memory.take_more(vector_bytes, std::size_t(vectors), threads));
    if (slots < fewest) {
      memory.give_back_more();
      return {};
    }
    flags.regrets = regrets(settings);
    return {std::make_unique<LanePool>(*kernel_, model_, sampler_, flags, slots), slots, fewest};
  }

  bool names_goals(const RunTotals& /*totals*/) const override { return model_.names_goals(); }

  const double* regrets(const Settings& settings) override {
    return plan_.checkpoints > 0 ? exact_tables(settings).regrets() : nullptr;
  }

  void judge(const Backend& backend, std::size_t slot, const Settings& settings,
             RunResult& result) override {
    const auto [first, stride] = backend.values(slot);
    greedy_policy(first, model_.actions(), stride, policy_);
    result.end.greedy =
        judge_.score(policy_, settings.gamma, *settings.max_steps, effort(result.end));
  }

  void measure(const Backend& backend, std::size_t slot, const Settings& settings,
               Reading& reading) override {
    const ExactTables& exact = exact_tables(settings);
    exact.measure(backend.values(slot), reading.errors, policy_);
    if (exact.regrets() != nullptr) reading.errors.regret = reading.so_far.regret;
    // Late in a run, its policy is often the one that was judged at the checkpoint before.
    judged_.resize(std::max(judged_.size(), slot + 1));
    JudgedPolicy& last = judged_[slot];
    if (last.gamma != settings.gamma || last.policy != policy_ ||
        last.steps >= reading.so_far.steps || std::isnan(last.value)) {
      last.value = judge_.value(policy_, settings.gamma, effort(reading));
      last.policy = policy_;
      last.gamma = settings.gamma;
      last.steps = reading.so_far.steps;
    }
    reading.greedy.value = last.value;
  }

 private:
  struct JudgedPolicy {
    std::vector<Action> policy;
    double gamma = kUnknown;
    std::uint64_t steps = 0;  ///< With more, the judge may try harder, so it would not give up.
    double value = kUnknown;
  };

  const ExactTables& exact_tables(const Settings& settings) {
    if (last_tables_.first != settings.gamma) {
      const Effort effort =
          plan_.exact ? Effort{.stop = options_.stop} : effort_for(kJudgingSteps, options_.stop);
      last_tables_ = {settings.gamma, &shared_.exact_tables(settings.gamma, effort)};
    }
    return *last_tables_.second;
  }

  Effort effort(const Reading& reading) const {
    if (plan_.exact) return {.stop = options_.stop};
    return effort_for(reading.so_far.steps, options_.stop);
  }

  SharedModel& shared_;
  const Model& model_;
  const Sampler& sampler_;
  const Kernel* kernel_;
  const SweepPlan& plan_;
  const SweepOptions& options_;
  Judge judge_;
  std::vector<Action> policy_;
  std::vector<JudgedPolicy> judged_;                                         ///< By slot.
  std::pair<double, const ExactTables*> last_tables_ = {kUnknown, nullptr};  ///< By discount.
};

/// Each run is in a draw of its own, so they go one at a time.
class RandomWorld final : public SweepWorld {
 public:
  RandomWorld(const World& world, const SweepPlan& plan, const SweepOptions& options)
      : world_(world), plan_(plan), options_(options) {}

  RunState first_state(const Settings& settings) override {
    drawn_ = drawn_for(world_, settings);
    return now_.emplace(shared_.emplace(drawn_->model), nullptr, plan_, options_)
        .first_state(settings);
  }
  Stepper stepper(RunState& state, const Settings& settings) override {
    return now_->stepper(state, settings);
  }
  const double* regrets(const Settings& settings) override { return now_->regrets(settings); }
  bool names_goals(const RunTotals& totals) const override { return now_->names_goals(totals); }

  void judge(const Backend& backend, std::size_t slot, const Settings& settings,
             RunResult& result) override {
    now_->judge(backend, slot, settings, result);
    result.end.optimal = own_optimum(drawn_->model, settings, plan_, options_.stop);
    result.own_optimum = true;
  }
  void measure(const Backend& backend, std::size_t slot, const Settings& settings,
               Reading& reading) override {
    now_->measure(backend, slot, settings, reading);
  }

 private:
  const World& world_;
  const SweepPlan& plan_;
  const SweepOptions& options_;
  std::shared_ptr<const World> drawn_;
  std::optional<SharedModel> shared_;
  std::optional<ModelWorld> now_;
};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernel& kernel : usable_kernels()) names.emplace_back(kernel.name);
  names.emplace_back("scalar");
  return names;
}

SweepWorlds worlds_in(const World& first, const SweepPlan& plan, const SweepOptions& options) {
  const Kernel* kernel = find_kernel(options.instruction_set);
  std::vector<std::shared_ptr<SharedModel>> models;
  if (plan.worlds.empty()) models.push_back(std::make_shared<SharedModel>(first.model));
  for (const auto& world : plan.worlds)
    models.push_back(std::make_shared<SharedModel>(world->model));
  return [&, kernel, models](std::size_t number) -> std::unique_ptr<SweepWorld> {
    const World& world = plan.worlds.empty() ? first : *plan.worlds[number];
    if (world.random) return std::make_unique<RandomWorld>(world, plan, options);
    return std::make_unique<ModelWorld>(*models[number], kernel, plan, options);
  };
}

std::shared_ptr<const World> drawn_for(const World& world, const Settings& settings) {
  return world_for_seed({std::shared_ptr<void>(), &world}, settings.seed);
}

Optimum own_optimum(const Model& model, const Settings& settings, const SweepPlan& plan,
                    const StopFlag* stop) {
  const Effort effort =
      plan.exact ? Effort{.stop = stop} : effort_for(likely_steps(settings), stop);
  return solve(model, settings.gamma, *settings.max_steps, effort).optimal;
}

}  // namespace qtab
