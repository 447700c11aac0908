#include <fmt/format.h>
#include <gtest/gtest.h>

#include <bit>

#include "backends/simd/lane_pool.h"
#include "qtab/algorithms/registry.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/run/train.h"
#include "qtab/sweep/sweep.h"
#include "qtab/worlds/generate.h"

namespace qtab {
namespace {

/// Deterministic, slippery, masked, noisy, many-start and wide worlds, for every kind of row.
std::vector<std::shared_ptr<const World>> varied_worlds() {
  std::vector<std::shared_ptr<const World>> worlds;
  for (const char* name : {"Grid3x3", "FrozenLake-v1", "MaximizationBias"}) {
    worlds.push_back(std::make_shared<World>(open_world(name)));
  }
  worlds.push_back(
      std::make_shared<World>(open_world("taxi", {{"mask", "true"}, {"is_rainy", "true"}})));
  worlds.push_back(std::make_shared<World>(generate_mdp(7, 3, 12, 1)));
  worlds.push_back(std::make_shared<World>(generate_mdp(5, 71, 2, 2)));
  return worlds;
}

using Bits = std::vector<std::uint64_t>;

void append(Bits& bits, std::span<const double> values) {
  for (const double value : values) {
    bits.push_back(std::isnan(value) ? 1 : std::bit_cast<std::uint64_t>(value));
  }
}

/// Every table whole, and the streams and schedules. Lanes count visits only if they read them.
Bits bits_of(const RunState& state, const Settings& settings) {
  Progress<Scalar> progress = state.progress;
  progress.next_choice &= ~std::uint64_t{3};  // Why it was picked, which only a trace reads.
  Bits bits;
  Progress<Scalar>::fields(
      [&](auto, auto field) { bits.push_back(std::bit_cast<std::uint64_t>(field)); }, progress);
  append(bits, state.table.values());
  for (const Table& estimate : state.estimates) append(bits, estimate.values());
  if (!settings.alpha || settings.exploration == Exploration::kUcb) append(bits, state.visits);
  return bits;
}

/// Of each run: its state at the end, its figures there, and those at each checkpoint.
std::vector<Bits> all_bits(const World& world, const SweepPlan& plan, std::size_t threads,
                           const std::string& set) {
  std::vector<Bits> runs(plan.total_runs());
  const auto on_state = [&](std::uint64_t index, const RunState& state) {
    runs[index] = bits_of(state, plan.settings_of(index));
  };
  run_block(world, plan, 0, plan.total_runs(),
            {.threads = threads, .instruction_set = set, .on_state = on_state},
            [&](const RunResult& run) {
              append(runs[run.index], figures_of(run.end));
              for (const Reading& point : run.curve) append(runs[run.index], figures_of(point));
            });
  return runs;
}

std::string first_difference(const std::vector<Bits>& a, const std::vector<Bits>& b) {
  for (std::size_t run = 0; run < a.size(); ++run) {
    if (a[run] == b.at(run)) continue;
    const auto word = std::mismatch(a[run].begin(), a[run].end(), b[run].begin(), b[run].end());
    return fmt::format("run {}, word {}", run, word.first - a[run].begin());
  }
  return "";
}

std::vector<std::string> algorithm_names(bool only_in_lanes) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < all_algorithms().size(); ++i) {
    if (only_in_lanes && !LanePool::supports(static_cast<Algorithm>(i))) continue;
    names.emplace_back(all_algorithms()[i].name);
  }
  return names;
}

std::vector<Settings> varied_cells(const std::vector<std::string>& algorithms) {
  std::vector<Settings> cells;
  const std::vector<Assignments> ways = {
      {{"alpha", "0.5"}, {"q_init", "0"}, {"epsilon", "1"}, {"epsilon_decay", "0.9"}},
      {{"alpha", "0.3"}, {"q_init", "-1"}, {"gamma", "0.8"}, {"max_steps", "1"}},
      {{"alpha", "1"}, {"alpha_decay", "0.9"}, {"alpha_min", "0.2"}, {"ties", "first"}},
      {{"epsilon", "0.9"}, {"epsilon_linear", "70"}, {"epsilon_per", "step"}},
      {{"exploration", "softmax"}, {"alpha_power", "0.7"}, {"alpha_visits", "1"}},
      {{"exploration", "ucb"}, {"alpha", "0.2"}}};
  for (const std::string& algorithm : algorithms) {
    for (const Assignments& way : ways) {
      const Settings base{.episodes = 30, .steps = 200, .max_steps = 9, .seed = 5};
      cells.push_back(with_assignments(with_assignments(base, way), {{"algorithm", algorithm}}));
    }
  }
  return cells;
}

TEST(SameBits, OnEveryInstructionSetAndNumberOfThreads) {
  for (const auto& world : varied_worlds()) {
    const auto cells = varied_cells(algorithm_names(true));
    const std::uint64_t runs = world->model.states() > 100 ? 2 : 5;
    const SweepPlan plan =
        resolve({cells, runs, Window{2, 20}, 2, StateAction{0, 1}}, outline_of(world->model));
    const auto alone = all_bits(*world, plan, 1, "scalar");
    ASSERT_GT(alone.back().size(), world->model.pairs());
    std::vector<std::string> sets = instruction_sets();
    ASSERT_EQ(std::count(sets.begin(), sets.end(), "portable"), 1);
    sets.emplace_back("");
    for (const std::string& set : sets) {
      for (const std::size_t threads : {1, 3}) {
        EXPECT_EQ(first_difference(all_bits(*world, plan, threads, set), alone), "")
            << world->name << " with '" << set << "' on " << threads;
      }
    }
  }
}

TEST(SameBits, FromTrainAndFromRefilledLanes) {
  const auto world = std::make_shared<World>(open_world("FrozenLake-v1"));
  const auto cells =
      cross_product({{"algorithm", {"sarsa", "double-q", "dyna-q"}}, {"episodes", {"40"}}});
  const SweepPlan plan = resolve({cells, 75, Window{11, 30}}, outline_of(world->model));
  const auto swept = all_bits(*world, plan, 1, "");
  for (std::uint64_t index = 0; index < plan.total_runs(); ++index) {
    qtab::Run run = start_run(world, plan.settings_of(index));
    Reading reading = train(run, {.window = plan.window}).reading;
    reading.greedy = Judge(world->model).score(run.policy(), 0.99, 100);
    Bits bits = bits_of(run.state, run.settings);
    append(bits, figures_of(reading));
    ASSERT_EQ(bits, swept[index]);
  }
}

TEST(SameBits, WhenARunLeavesItsLaneBeforeItsFirstStep) {
  const World taxi = open_world("taxi");
  const SweepPlan plan = resolve({{{.steps = 20, .max_steps = 10}}, 66}, outline_of(taxi.model));
  EXPECT_EQ(all_bits(taxi, plan, 1, ""), all_bits(taxi, plan, 1, "scalar"));
}

std::string saved_bytes(const Run& run) {
  std::string bytes;
  write_agent(run, [&](std::string_view part) { bytes += part; });
  return bytes;
}

TEST(SameBits, WhenSavedAndResumedInTheMiddleOfAnEpisode) {
  const auto cells = varied_cells(algorithm_names(false));
  for (const auto& world : {std::make_shared<World>(open_world("FrozenLake-v1")),
                            std::make_shared<World>(generate_mdp(7, 3, 4, 1))}) {
    for (Settings settings : cells) {
      settings.episodes.reset();
      qtab::Run whole = start_run(world, settings);
      train(whole);
      settings.steps = 77;
      qtab::Run first = start_run(world, settings);
      train(first);
      qtab::Run resumed = parse_agent(saved_bytes(first), "first");
      resume_with(resumed, {{"steps", "123"}});
      train(resumed);
      ASSERT_EQ(resumed.totals().steps, 200U);
      ASSERT_TRUE(saved_bytes(resumed) == saved_bytes(whole)) << int(settings.algorithm);
    }
  }
}

}  // namespace
}  // namespace qtab
