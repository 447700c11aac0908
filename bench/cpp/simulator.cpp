// Prints the CPU seconds of qtab's `train` and of Q-learning written by hand, in one simulator.

#include <qtab/run/simulator.h>

#include <array>
#include <cstdio>
#include <ctime>

#include "../../examples/cpp/shop.h"

namespace {

constexpr std::size_t kStates = Shop::kShelf + 1;
constexpr std::size_t kActions = Shop::kLargestOrder + 1;
constexpr std::uint64_t kDays = 100;
constexpr double kAlpha = 0.1;
constexpr double kGamma = 0.95;
constexpr double kEpsilon = 0.1;

double with_qtab(std::uint64_t steps) {
  Shop shop(1);
  qtab::Run run = qtab::start_run(
      qtab::Outline{kStates, kActions},
      {.alpha = kAlpha, .gamma = kGamma, .epsilon = kEpsilon, .steps = steps, .max_steps = kDays});
  qtab::train(run, shop);
  return run.state.table.best(0).value;
}

double by_hand(std::uint64_t steps) {
  Shop shop(1);
  std::vector<std::array<double, kActions>> q(kStates);
  std::mt19937_64 random(0);
  std::uniform_real_distribution<double> uniform;
  std::uniform_int_distribution<int> any_action(0, kActions - 1);
  const auto best = [&](qtab::State state) {
    return std::max_element(q[state].begin(), q[state].end());
  };
  for (std::uint64_t episode = 0; episode < steps / kDays; ++episode) {
    qtab::State state = shop.reset();
    for (std::uint64_t day = 0; day < kDays; ++day) {
      const int action = uniform(random) < kEpsilon
                             ? any_action(random)
                             : static_cast<int>(best(state) - q[state].begin());
      const qtab::Transition step = shop.step(action);
      q[state][action] += kAlpha * (step.reward + kGamma * *best(step.next) - q[state][action]);
      state = step.next;
    }
  }
  return *best(0);
}

}  // namespace

int main(int argc, char** argv) {
  const std::uint64_t steps = argc > 1 ? std::stoull(argv[1]) : 10'000'000;
  for (const auto learn : {with_qtab, by_hand}) {
    const std::clock_t began = std::clock();
    const double value = learn(steps);
    std::printf("%f %f\n", static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC, value);
  }
}
