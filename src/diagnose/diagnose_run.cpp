#include <fmt/format.h>

#include <algorithm>

#include "diagnose/advice.h"
#include "diagnose/evidence.h"
#include "qtab/exact/paths.h"

namespace qtab {
namespace {

bool never_arrived(const Run& run) { return run.names_goals() && run.totals().successes == 0; }

/// Finds why a run fell short. Each cause is a warning with its own flags, and the last warning
/// says what went wrong and holds them all.
class Examiner {
 public:
  Examiner(const Run& run, const Evaluation& evaluation)
      : run_(run),
        settings_(run.settings),
        evaluation_(evaluation),
        outline_(outline_of(run.world->model)),
        usual_(resolve({.gamma = settings_.gamma, .max_steps = settings_.max_steps}, outline_)),
        evidence_(gather_evidence(run, evaluation)) {}

  void examine(std::vector<Warning>& warnings) const {
    if (traits_of(settings_.algorithm).plans) return examine_planner(warnings);
    const Cause exploring = too_little_exploring();
    for (const Cause& cause : {exploring, too_much_exploring(), first_index_ties(run_),
                               exploring ? Cause() : low_start(), high_start(), step_size_fault(),
                               algorithm_fault(), free_detours(has(warnings, "policy-loops")),
                               has(warnings, "gamma-too-low") ? Cause() : faint_goal()}) {
      if (cause) warnings.push_back(*cause);
    }
    Assignments remedy;
    for (const Warning& warning : warnings) remedy = joined(remedy, warning.advice);
    // Such a run has converged, to what its algorithm is meant to find.
    const bool by_design = warnings.size() == 1 && warnings[0].code == "on-policy";
    if (by_design && usual_budget().empty() && !never_arrived(run_)) return;
    // A cause is only a likely one, and can hide another. The defaults are known to learn.
    remedy = joined(remedy, unusual_settings());
    remedy = joined(remedy, usual_budget());
    if (remedy.empty()) remedy = budget(10 * run_.totals().steps);
    warnings.push_back(never_arrived(run_) ? goal_never_reached(remedy) : not_converged(remedy));
  }

 private:
  using Cause = std::optional<Warning>;

  /// It explores by itself and has no step size, so only more experience can help.
  void examine_planner(std::vector<Warning>& warnings) const {
    const Assignments remedy = budget(10 * run_.totals().steps);
    warnings.push_back(never_arrived(run_) ? goal_never_reached(remedy) : not_converged(remedy));
  }

  /// Advice to put back those of these settings that are not at their defaults.
  Assignments defaults_for(std::initializer_list<const char*> names) const {
    Assignments advice;
    for (const char* name : names) {
      const Setting& setting = find_setting(name);
      const SettingValue value = setting.get(settings_);
      // A step size that is given comes with the usual H, which its user never named.
      const bool implied =
          tunes_step_size(settings_) && value == setting.get({.alpha_visits = kUsualAlphaVisits});
      if (value == setting.get(usual_) || value == setting.get({}) || implied) continue;
      advice.emplace_back(name, to_text(setting.get(Settings())));
    }
    return advice;
  }

  Assignments usual_step_size() const {
    Assignments usual =
        defaults_for({"alpha", "alpha_visits", "alpha_power", "alpha_decay", "alpha_min"});
    // The usual H suits the usual discount. A longer horizon needs more full updates.
    const double horizon = std::round(1 / (1 - settings_.gamma));
    const bool patient = settings_.gamma < 1 && horizon > *usual_.alpha_visits && !outline_.lures;
    if (!patient || (horizon == settings_.alpha_visits && !tunes_step_size(settings_)))
      return usual;
    return joined({{"alpha_visits", to_text(horizon)}}, usual);
  }

  Assignments unusual_settings() const {
    Assignments advice = joined(defaults_for({"algorithm", "exploration"}), usual_step_size());
    const double epsilon = run_.state.progress.epsilon;
    if (epsilon < usual_.epsilon || epsilon > 3 * kAmpleEpsilon) {
      advice = joined(advice,
                      defaults_for({"epsilon", "epsilon_decay", "epsilon_min", "epsilon_linear"}));
    }
    return run_.first_table.empty() ? joined(advice, defaults_for({"q_init"})) : advice;
  }

  Assignments budget(std::uint64_t steps) const {
    return joined({{"steps", std::to_string(std::min(steps, kMaxCount))}},
                  defaults_for({"episodes"}));
  }

  /// Nothing if the run had about that much.
  Assignments usual_budget() const {
    return 2 * run_.totals().steps <= *usual_.steps ? budget(*usual_.steps) : Assignments();
  }

  double mean_tries() const {
    return static_cast<double>(run_.totals().steps) / (evidence_.pairs - evidence_.untried);
  }

  /// How far the first value is above the default one.
  double start_offset() const {
    if (!run_.first_table.empty()) return 0;
    return *settings_.q_init - *usual_.q_init;
  }

  bool starts_low() const { return start_offset() < 0 && evidence_.underrated > 0; }

  /// An optimistic start draws the agent to what it has not tried, but takes time to wear off.
  Assignments optimism() const {
    return starts_low() ? joined(defaults_for({"q_init"}), usual_budget()) : Assignments();
  }

  Cause too_little_exploring() const {
    if (settings_.exploration != Exploration::kEpsilonGreedy) return neglect_of_the_better_move();
    const double epsilon = run_.state.progress.epsilon;
    const bool fell = epsilon < settings_.epsilon;
    // Where moves are certain, an optimistic start does all the exploring that is needed.
    const bool needed = starts_low() || *outline_.stochastic;
    const bool fell_unrewarded = fell && epsilon < kAmpleEpsilon && never_arrived(run_);
    if (!fell_unrewarded && !(needed && epsilon <= kAmpleEpsilon / 2)) return {};
    const std::string untried =
        fmt::format(", and {} of {} moves were never tried", evidence_.untried, evidence_.pairs);
    return advise(
        "exploration-ended-early",
        fmt::format("Epsilon {} {:.2g} {}{}.", fell ? "fell to" : "was only", epsilon,
                    never_arrived(run_) ? "with no goal found" : "with better moves still unknown",
                    evidence_.untried > 0 ? untried : ""),
        joined(ample_exploring(run_), optimism()));
  }

  Cause neglect_of_the_better_move() const {
    const auto& mistake = evidence_.costliest;
    if (!mistake || 50 * (mistake->tries + 1) > mistake->visits) return {};
    return advise("exploration-ended-early",
                  fmt::format("In state {}, {} chose the best move in only {} of visits.",
                              printable(run_.world->state_name(mistake->state)),
                              settings_.exploration == Exploration::kUcb ? "UCB" : "softmax",
                              percent(mistake->tries / mistake->visits)),
                  joined(defaults_for({"exploration"}), optimism()));
  }

  Cause too_much_exploring() const {
    const RunTotals& totals = run_.totals();
    const double epsilon = run_.state.progress.epsilon;
    if (settings_.exploration != Exploration::kEpsilonGreedy || epsilon <= 0.5 ||
        !run_.names_goals() || totals.successes >= kRareSuccess * totals.episodes) {
      return {};
    }
    return advise("epsilon-too-high",
                  fmt::format("Epsilon was still {:.2g} at the end, so most moves were random, and "
                              "{} of {} episodes reached a goal.",
                              epsilon, totals.successes, totals.episodes),
                  defaults_for({"epsilon", "epsilon_decay", "epsilon_min", "epsilon_linear"}));
  }

  Cause low_start() const {
    if (!starts_low()) return {};
    return advise("q-init-too-low",
                  fmt::format("Values began at {:g}, below the true worth of {} of {} moves, so "
                              "nothing drew the agent to them. The default start is optimistic.",
                              *settings_.q_init, evidence_.underrated, evidence_.pairs),
                  optimism());
  }

  Cause high_start() const {
    if (start_offset() <= 0 || 4 * evidence_.inflated < evidence_.pairs) return {};
    return advise("q-init-too-high",
                  fmt::format("Values began at {:g}, and {} of {} are still above what any move "
                              "is worth.",
                              *settings_.q_init, evidence_.inflated, evidence_.pairs),
                  defaults_for({"q_init"}));
  }

  Cause step_size_fault() const {
    const Assignments usual = usual_step_size();
    if (usual.empty()) return {};
    const double alpha = step_size(loop_flags_of(settings_, {}), hyperparameters_of(settings_),
                                   run_.state.progress, mean_tries());
    // Each 1 / alpha tries shrink a value's error by e, and errors pass from state to state.
    if ((alpha < 0.05 && alpha * mean_tries() < 20) ||
        (alpha < 0.5 && outline_.depth > 100 && alpha * mean_tries() < outline_.depth)) {
      return advise("alpha-too-small",
                    fmt::format("A step size of {:.2g} is too small for the {:.0f} tries that a "
                                "move got on average, in a world {} steps across.",
                                alpha, mean_tries(), outline_.depth),
                    usual);
    }
    const bool constant = settings_.alpha && settings_.alpha_decay == 1;
    if (!*outline_.stochastic || !(constant || alpha <= settings_.alpha_min)) return {};
    return advise("alpha-constant",
                  fmt::format("Outcomes here are random, so with a step size that stays at {:.2g} "
                              "the values never settle.",
                              alpha),
                  usual);
  }

  Cause algorithm_fault() const {
    const Traits& algorithm = traits_of(settings_.algorithm);
    if (algorithm.replays && settings_.planning_steps > 0 && *outline_.stochastic) {
      return advise("planning-with-chance",
                    "Planning replays a move's last outcome as if it were certain, but outcomes "
                    "here are random.",
                    defaults_for({"algorithm"}));
    }
    if (!learns_to_explore(settings_, run_.state.progress.epsilon) || mean_tries() < 20) return {};
    return advise("on-policy", on_policy_words(settings_), defaults_for({"algorithm"}));
  }

  Cause free_detours(bool loops) const {
    const bool dawdles = evaluation_.gap <= kGoodGap;
    if (settings_.gamma < 1 || !(loops || dawdles) || !std::isfinite(evaluation_.score.value))
      return {};
    return advise("gamma-too-high",
                  "At gamma 1 delay costs nothing here, so waiting or going round in circles looks "
                  "as good as moving on.",
                  {{"gamma", to_text(Settings().gamma)}});
  }

  Cause faint_goal() const {
    // The usual discount fails only where costs drown what is left of the goal in rounding.
    constexpr double kRounding = 1e-13;
    const bool low = settings_.gamma < Settings().gamma;
    const Model& model = run_.world->model;
    const std::uint64_t steps = fewest_steps_to_goal(model).value_or(outline_.depth);
    const double share = std::pow(settings_.gamma, static_cast<double>(steps));
    if (low ? share >= kGoodGap : share >= kRounding || !(outline_.rewards->continuing < 0))
      return {};
    const double gamma = std::pow(Settings().gamma, steps) < kRounding
                             ? patient_gamma(settings_.gamma, steps / 10)
                             : Settings().gamma;
    return advise("gamma-too-low",
                  fmt::format("At gamma {}, a reward {} steps away keeps only {} of its worth, so "
                              "good and bad moves look nearly alike.",
                              settings_.gamma, steps, percent(share)),
                  {{"gamma", to_text(gamma)}});
  }

  Warning goal_never_reached(const Assignments& remedy) const {
    return advise("goal-never-reached",
                  fmt::format("No episode reached a goal by step {}, so {}.", run_.totals().steps,
                              evidence_.table_unchanged ? "the table is still as it began"
                                                        : "the agent knows of none"),
                  remedy);
  }

  Warning not_converged(const Assignments& remedy) const {
    const Score& own = evaluation_.score;
    const bool by_return = !(evaluation_.gap > kGoodGap) && std::isfinite(own.episode_return);
    const bool by_success = by_return && evaluation_.optimal.shortfall(own).in_success;
    const Score& best = evaluation_.optimal.policy;
    std::string evidence =
        by_success
            ? fmt::format(
                  "The greedy policy reaches a goal {} of the time, where the optimal one does {}.",
                  percent(own.success), percent(best.success))
        : by_return
            ? fmt::format("The greedy policy earns {:.4g}, where the optimal one earns {:.4g}.",
                          own.episode_return, best.episode_return)
            : fmt::format("The greedy policy {}, where {:.4g} is possible.",
                          std::isfinite(own.value) ? fmt::format("is worth {:.4g}", own.value)
                                                   : "has no finite value",
                          evaluation_.optimal.value);
    if (const auto& mistake = evidence_.costliest) {
      const World& world = *run_.world;
      evidence +=
          fmt::format(" In state {} it takes action {}, but {} is better ({}).",
                      printable(world.state_name(mistake->state)),
                      printable(world.action_name(evaluation_.policy[mistake->state])),
                      printable(world.action_name(mistake->better)),
                      mistake->tries == 0   ? "never tried"
                      : mistake->tries == 1 ? "tried once"
                                            : fmt::format("tried {:.0f} times", mistake->tries));
    }
    if (settings_.algorithm >= kFirstOwnRule) {
      evidence += " If other settings do not help, the rule itself may settle on other values.";
    }
    return advise("not-converged", evidence, remedy);
  }

  const Run& run_;
  const Settings& settings_;
  const Evaluation& evaluation_;
  Outline outline_;
  Settings usual_;
  Evidence evidence_;
};

}  // namespace

std::optional<Warning> first_index_ties(const Run& run) {
  const Settings& settings = run.settings;
  if (settings.ties != Ties::kFirst || settings.exploration != Exploration::kEpsilonGreedy)
    return {};
  const Table& table = run.state.table;
  std::size_t visited = 0;
  std::size_t tied = 0;
  for (State state = 0; state < table.states(); ++state) {
    if (best_value(std::span(run.state.visits).subspan(table.pair(state, 0), table.actions())) == 0)
      continue;
    ++visited;
    tied += table.best(state).ties > 1 ? 1 : 0;
  }
  if (4 * tied < visited) return {};
  return advise("first-index-ties",
                fmt::format("The best actions are still tied in {} of the {} states visited, and "
                            "unless it was exploring the agent always took the first.",
                            tied, visited),
                {{"ties", "random"}});
}

std::vector<Warning> diagnose(const Run& run, const Evaluation& evaluation, const Effort& effort) {
  const Settings& settings = run.settings;
  auto warnings =
      diagnose_policy(*run.world, evaluation, settings.gamma, *settings.max_steps, effort);
  // No setting of the learner helps where the goal cannot be reached.
  const bool hopeless = has(warnings, "goal-unreachable") || has(warnings, "goal-not-rewarded") ||
                        (never_arrived(run) && has(warnings, "step-limit-too-short"));
  const Verdict verdict = evaluation.verdict;
  const bool fell_short =
      verdict == Verdict::kShort || (verdict == Verdict::kUnknown && never_arrived(run));
  // A low discount can hide a failure: ignoring a far goal then costs next to nothing.
  const bool failure_hidden = never_arrived(run) && has(warnings, "gamma-too-low");
  if ((fell_short || failure_hidden) && !hopeless) Examiner(run, evaluation).examine(warnings);
  return warnings;
}

std::vector<Warning> unused_settings(std::span<const std::string> given,
                                     std::span<const Settings> cells) {
  std::vector<Warning> warnings;
  for (const std::string& name : given) {
    const Setting& setting = find_setting(name);
    if (std::none_of(cells.begin(), cells.end(), setting.applies)) {
      warnings.push_back(
          {"setting-unused", mention(setting.name) + " has no effect with the other settings."});
    }
  }
  return warnings;
}

Assessment assess(const Run& run, const Effort& effort) {
  if (!run.world) throw InputError("this agent has no world of its own to be judged in");
  Assessment assessment{evaluate(run.world->model, run.q(), run.settings.gamma,
                                 *run.settings.max_steps, effort, run.state.visits),
                        {}};
  assessment.estimated = run.world->logged_steps > 0;
  assessment.warnings = diagnose(run, assessment, effort);
  return assessment;
}

}  // namespace qtab
