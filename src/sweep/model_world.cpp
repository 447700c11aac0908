#include <algorithm>
#include <cmath>

#include "backends/scalar/sampled_world.h"
#include "backends/simd/lane_pool.h"
#include "qtab/algorithms/registry.h"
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
  if (flags.exploration != Exploration::kEpsilonGreedy) return 4;
  if (traits_of(flags.algorithm).scans_row) return 8;
  const bool narrow = model.actions() <= 8 + kernel.lanes;
  return narrow ? 12 : kMaxLanes + 1;
}

/// Runs sample a model, in lanes where that pays, and are judged exactly.
class ModelWorld final : public SweepWorld {
 public:
  ModelWorld(const Model& model, const Sampler& sampler, const Kernel* kernel,
             const SweepPlan& plan, const SweepOptions& options)
      : model_(model),
        sampler_(sampler),
        kernel_(kernel),
        plan_(plan),
        options_(options),
        judge_(model),
        policy_(model.states()) {}

  RunState first_state(const Settings& settings) override {
    return qtab::first_state(settings, model_.actions(), uniform_table(model_, *settings.q_init));
  }

  Stepper stepper(RunState& /*state*/, const Settings& /*settings*/) override {
    return stepper_in(sampler_);
  }

  LaneOffer lanes(const LoopFlags& flags, const Settings& settings, std::size_t runs,
                  std::size_t threads, TableMemory& memory) override {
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
    return {std::make_unique<LanePool>(*kernel_, model_, sampler_, flags, slots), slots, fewest};
  }

  bool names_goals(const RunTotals& /*totals*/) const override { return model_.names_goals(); }

  Score score(const Backend& backend, std::size_t slot, const Settings& settings) override {
    backend.greedy_policy(slot, policy_);
    return judge_.score(policy_, settings.gamma, *settings.max_steps, effort(backend, slot));
  }

  double value(const Backend& backend, std::size_t slot, const Settings& settings) override {
    backend.greedy_policy(slot, policy_);
    return judge_.value(policy_, settings.gamma, effort(backend, slot));
  }

 private:
  Effort effort(const Backend& backend, std::size_t slot) const {
    if (plan_.exact) return {.stop = options_.stop};
    return effort_for(backend.totals(slot).steps, options_.stop);
  }

  const Model& model_;
  const Sampler& sampler_;
  const Kernel* kernel_;
  const SweepPlan& plan_;
  const SweepOptions& options_;
  Judge judge_;
  std::vector<Action> policy_;
};

}  // namespace

std::vector<std::string> instruction_sets() {
  std::vector<std::string> names;
  for (const Kernel& kernel : usable_kernels()) names.emplace_back(kernel.name);
  names.emplace_back("scalar");
  return names;
}

SweepWorlds worlds_in(const Model& model, const SweepPlan& plan, const SweepOptions& options) {
  const Kernel* kernel = find_kernel(options.instruction_set);
  return [&, kernel, sampler = std::make_shared<Sampler>(model)] {
    return std::make_unique<ModelWorld>(model, *sampler, kernel, plan, options);
  };
}

}  // namespace qtab
