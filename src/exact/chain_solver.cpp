#include "exact/chain_solver.h"

#include <numeric>
#include <utility>

namespace qtab::exact {

void ChainSolver::prepare(Meter& meter) {
  meter_ = &meter;
  components_.find(chain_, meter);
}

// Sweeps get as much work as elimination would take, so the loser costs at most a factor of 2.
void ChainSolver::solve_equations() {
  constexpr double kFewestUsefulSweeps = 100;
  solution_.resize(equations_.size());
  const double work = elimination_.plan(equations_);
  if (work > kFewestUsefulSweeps * static_cast<double>(equations_.next.size()) &&
      relaxation_.solve(equations_, solution_, work, *meter_)) {
    return;
  }
  meter_->expect(work);
  elimination_.solve(equations_, solution_, *meter_);
}

// Needs the values of the components that this one leads to. A `pinned` node has value 0.
void ChainSolver::solve_component(std::uint32_t component, double gamma, Node pinned, auto reward,
                                  std::span<double> values) {
  const auto members = components_.members(component);
  equations_.clear();
  equations_.leak.clear();
  equations_.source.clear();
  bool earns = false;
  for (const Node node : members) {
    meter_->spend(1 + chain_.successors(node).size());
    double leak = 1;
    double source = 0;
    if (node != pinned) {
      leak = (1 - gamma) + gamma * chain_.ending[node];
      source = reward(node);
      for (auto edge = chain_.offsets[node]; edge < chain_.offsets[node + 1]; ++edge) {
        const Node to = chain_.next[edge];
        const double weight = gamma * chain_.weight[edge];
        if (const auto place = components_.place(to, component); place >= members.size()) {
          leak += weight;
          source += weight * values[to];
        } else if (to != node) {
          equations_.add_edge(place, weight);
        }
      }
    }
    if (members.size() == 1) {
      values[node] = source / leak;
      return;
    }
    equations_.close_node();
    equations_.leak.push_back(leak);
    equations_.source.push_back(source);
    earns |= source != 0;
  }
  if (earns) solve_equations();
  for (Node i = 0; i < members.size(); ++i) values[members[i]] = earns ? solution_[i] : 0;
}

void ChainSolver::discounted(double gamma, std::vector<double>& values) {
  values.resize(chain_.size());
  const auto reward = [&](Node node) { return chain_.reward[node]; };
  for (std::uint32_t component = 0; component < components_.size(); ++component) {
    solve_component(component, gamma, kNoNode, reward, values);
  }
}

// Laps from a rarely visited node would be so long that the bias lost all its digits.
Node ChainSolver::busiest_node(std::uint32_t component) {
  const auto members = components_.members(component);
  scratch_.resize(chain_.size());
  for (const Node node : members) scratch_[node] = 1;
  for (std::size_t pass = std::min<std::size_t>(members.size(), 64); pass > 0; --pass) {
    solution_.assign(members.size(), 0);
    for (const Node node : members) {
      meter_->spend(chain_.successors(node).size());
      for (auto edge = chain_.offsets[node]; edge < chain_.offsets[node + 1]; ++edge) {
        solution_[components_.place(chain_.next[edge], component)] +=
            chain_.weight[edge] * scratch_[node];
      }
    }
    for (Node i = 0; i < members.size(); ++i) scratch_[members[i]] += solution_[i];
  }
  return *std::max_element(members.begin(), members.end(),
                           [&](Node a, Node b) { return scratch_[a] < scratch_[b]; });
}

// The expected reward from one visit to the pinned node of a closed component until the next.
double ChainSolver::per_lap(std::uint32_t component, Node pinned, auto reward) {
  solve_component(component, 1, pinned, reward, scratch_);
  return reward(pinned) + chain_.expected(pinned, scratch_);
}

void ChainSolver::solve_closed(std::uint32_t component, std::span<const double> reward,
                               LongRun& run) {
  const auto members = components_.members(component);
  const double first = reward[members[0]];
  if (std::all_of(members.begin(), members.end(), [&](Node n) { return reward[n] == first; })) {
    for (const Node node : members) run.gain[node] = first;
    return;
  }
  const Node pinned = busiest_node(component);
  const auto lap = [&](auto per_step) { return per_lap(component, pinned, per_step); };
  const double steps = lap([](Node) { return 1.0; });
  const double gain = Balance::net(lap([&](Node node) { return reward[node]; }),
                                   lap([&](Node node) { return std::abs(reward[node]); })) /
                      steps;
  solve_component(
      component, 1, pinned, [&](Node node) { return reward[node] - gain; }, run.bias);
  const double mean_bias = lap([&](Node node) { return run.bias[node]; }) / steps;
  for (const Node node : members) {
    run.gain[node] = gain;
    run.bias[node] -= mean_bias;
  }
}

void ChainSolver::undiscounted(std::span<const double> reward, LongRun& run) {
  run.gain.assign(chain_.size(), 0);
  run.bias.assign(chain_.size(), 0);
  const auto nothing = [](Node) { return 0.0; };
  RewardRange gains;
  for (std::uint32_t component = 0; component < components_.size(); ++component) {
    if (!components_.is_closed(chain_, component)) continue;
    solve_closed(component, reward, run);
    gains.include(run.gain[components_.members(component)[0]]);
  }
  // Where loops of both signs lie ahead, the gain with all signs made positive shows what is 0.
  const bool mixed = gains.cancelling() > 0;
  if (mixed) {
    gross_gain_.resize(chain_.size());
    for (Node node = 0; node < chain_.size(); ++node) gross_gain_[node] = std::abs(run.gain[node]);
  }
  for (std::uint32_t component = 0; component < components_.size(); ++component) {
    if (components_.is_closed(chain_, component)) continue;
    if (gains.prize > 0 || gains.cost > 0)
      solve_component(component, 1, kNoNode, nothing, run.gain);
    if (mixed) {
      solve_component(component, 1, kNoNode, nothing, gross_gain_);
      for (const Node node : components_.members(component)) {
        run.gain[node] = Balance::net(run.gain[node], gross_gain_[node]);
      }
    }
    solve_component(
        component, 1, kNoNode, [&](Node node) { return reward[node] - run.gain[node]; }, run.bias);
  }
}

// A closed component of gain 0 settles unless it is periodic and some phase earns on average.
bool ChainSolver::oscillates(std::uint32_t component) {
  const auto members = components_.members(component);
  const auto earns = [&](Node node) { return chain_.reward[node] != 0; };
  if (std::none_of(members.begin(), members.end(), earns)) return false;
  depth_.resize(chain_.size());
  for (const Node node : members) depth_[node] = kNoNode;
  depth_[members[0]] = 0;
  std::uint32_t period = 0;
  for (const Node node : members) {
    for (const Node to : chain_.successors(node)) {
      depth_[to] = std::min(depth_[to], depth_[node] + 1);
      period = std::gcd(period, depth_[node] + 1 - depth_[to]);
    }
  }
  if (period == 1) return false;
  const Node pinned = busiest_node(component);
  std::uint32_t checked_depth = kNoNode;
  for (const Node member : members) {
    if (!earns(member) || std::exchange(checked_depth, depth_[member]) == depth_[member]) continue;
    const auto in_phase = [&](Node node) {
      return depth_[node] % period == checked_depth % period ? chain_.reward[node] : 0;
    };
    const auto gross = [&](Node node) { return std::abs(in_phase(node)); };
    if (Balance::net(per_lap(component, pinned, in_phase), per_lap(component, pinned, gross)) !=
        0) {
      return true;
    }
  }
  return false;
}

void ChainSolver::mark_oscillation(LongRun& run) {
  for (std::uint32_t component = 0; component < components_.size(); ++component) {
    const auto members = components_.members(component);
    bool unknown = components_.is_closed(chain_, component) && run.gain[members[0]] == 0 &&
                   oscillates(component);
    for (const Node node : members) {
      for (const Node to : chain_.successors(node)) unknown |= std::isnan(run.bias[to]);
    }
    if (!unknown) continue;
    for (const Node node : members) run.bias[node] = kUnknown;
  }
}

}  // namespace qtab::exact
