#pragma once

// Every figure of a run, declared once. JSON, CSV, text, pages and Python all read this list.

#include <algorithm>
#include <array>
#include <string_view>

#include "qtab/exact/evaluation.h"
#include "qtab/learn/detail/progress.h"

namespace qtab {

/// Means over finished episodes, undiscounted. NaN where there are none, or no goals.
struct EpisodeMeans {
  double mean_return;
  double success;
  double mean_length;
};

/// How a run stands at a sweep's checkpoint, beside the exact values.
struct Errors {
  double regret = kUnknown;
  double q = kUnknown;  ///< This and the next are root mean squares.
  double value = kUnknown;
  double start = kUnknown;  ///< The learned value of the start, less the exact one.
};

/// What was measured of a run at a pause. Every figure is taken from this.
struct Reading {
  RunTotals so_far = {};
  /// The part that training figures cover: the window, or all since the checkpoint before.
  RunTotals recent = {};
  bool names_goals = false;
  Score greedy = {};  ///< Exact in a model, else the means of rollouts.
  Optimum optimal = {};
  double total_reward = kUnknown;  ///< With that of an unfinished episode.
  Errors errors = {};

  EpisodeMeans training() const {
    if (recent.episodes == 0) return {kUnknown, kUnknown, kUnknown};
    const auto episodes = static_cast<double>(recent.episodes);
    return {recent.total_return / episodes, names_goals ? recent.successes / episodes : kUnknown,
            recent.finished_steps / episodes};
  }
};

/// A reading whose training figures cover what happened from one set of totals to a later one.
inline Reading reading_between(const RunTotals& from, const RunTotals& to, bool names_goals) {
  Reading reading{to, to, names_goals};
  RunTotals::fields([](auto, auto& total, auto earlier) { total -= earlier; }, reading.recent,
                    from);
  return reading;
}

/// The same run, with its greedy policy's exact figures.
inline Reading judged(Reading reading, const Evaluation& evaluation) {
  reading.greedy = evaluation.score;
  reading.optimal = evaluation.optimal;
  return reading;
}

struct FigureInfo {
  enum Kind {
    kTotal,       ///< Of the whole run so far.
    kTraining,    ///< Of the recent episodes, exploring included. Named "training_…".
    kGreedy,      ///< Of the greedy policy. Named "greedy_…".
    kComparison,  ///< Of the greedy policy beside the optimum.
    kCurveOnly,   ///< Taken at checkpoints alone.
  };
  enum Better { kHigher, kLower };
  enum Unit {
    kNumber,
    kLength,  ///< Never negative.
    kCount,   ///< A whole number. Headings give these, so tables leave them out.
    kShare,   ///< From 0 to 1, shown as a percentage.
    kRatio,   ///< From 0 up, shown as a percentage.
  };

  std::string_view name;  ///< The CSV's column, and its name for `rank_by` and in Python.
  Kind kind;
  Better better;
  double (*take)(const Reading&);  ///< NaN if it is unknown.
  Unit unit = kNumber;
  /// With a title, sweeps record it at checkpoints and pages draw its curve.
  std::string_view curve_title = {};
  std::string_view curve_axis = {};
  /// Words for one run's figure, in place of its name. A policy's may hold {gamma} and {limit}, and
  /// any other holds {value}.
  std::string_view phrase = {};
  double Optimum::*optimum = nullptr;  ///< The most that it can be expected to be.

  /// In JSON it is `key()`, inside the object `group()` unless that is empty.
  constexpr std::string_view group() const {
    return kind == kTraining ? "training" : kind == kGreedy ? "greedy" : "";
  }
  constexpr std::string_view key() const {
    return name.substr(!group().empty() && name.starts_with(group()) ? group().size() + 1 : 0);
  }
  constexpr bool of_the_policy() const { return kind == kGreedy || kind == kComparison; }
  constexpr bool is_percentage() const { return unit == kShare || unit == kRatio; }
};

/// In the order of the CSV's columns, so a new one goes last.
inline constexpr auto kFigures = [] {
  using enum FigureInfo::Kind;
  using enum FigureInfo::Better;
  using enum FigureInfo::Unit;
  using R = const Reading&;
  // clang-format off
  return std::to_array<FigureInfo>({
      {"episodes", kTotal, kHigher, [](R r) { return double(r.so_far.episodes); }, kCount},
      {"steps", kTotal, kLower, [](R r) { return double(r.so_far.steps); }, kCount},
      {"training_mean_return", kTraining, kHigher, [](R r) { return r.training().mean_return; },
       kNumber, "Return while learning", "return, undiscounted", "", &Optimum::episode_return},
      {"training_success", kTraining, kHigher, [](R r) { return r.training().success; },
       kShare, "Success while learning", "episodes that reach a goal"},
      {"greedy_value", kGreedy, kHigher, [](R r) { return r.greedy.value; },
       kNumber, "", "", "value at gamma {gamma}", &Optimum::value},
      {"greedy_return", kGreedy, kHigher, [](R r) { return r.greedy.episode_return; },
       kNumber, "", "", "return within {limit}", &Optimum::episode_return},
      {"greedy_success", kGreedy, kHigher, [](R r) { return r.greedy.success; },
       kShare, "", "", "success within {limit}"},
      {"training_mean_length", kTraining, kLower, [](R r) { return r.training().mean_length; },
       kLength, "Episode length", "steps", "{value} steps an episode"},
      {"gap", kComparison, kLower, [](R r) { return r.optimal.gap(r.greedy.value); },
       kRatio, "Gap of the greedy policy", "share of the optimum missed"},
      {"watched", kCurveOnly, kHigher,
       [](R r) { return double(r.recent.watched_choices) / double(r.recent.watched_visits); },
       kShare, "Share of the watched action", "share of choices"},
      {"total_reward", kCurveOnly, kHigher, [](R r) { return r.total_reward; },
       kNumber, "Total reward", "sum over all steps so far"},
      {"regret", kCurveOnly, kLower, [](R r) { return r.errors.regret; },
       kLength, "Regret", "sum of V*(s) − Q*(s, a) so far"},
      {"q_error", kCurveOnly, kLower, [](R r) { return r.errors.q; },
       kLength, "Error of Q", "root mean square"},
      {"value_error", kCurveOnly, kLower, [](R r) { return r.errors.value; },
       kLength, "Error of the states' values", "root mean square"},
      {"start_bias", kCurveOnly, kHigher, [](R r) { return r.errors.start; },
       kNumber, "Bias at the start", "learned value less the exact one"},
  });
  // clang-format on
}();

/// A place in `kFigures`.
using Figure = std::size_t;
inline constexpr std::size_t kFigureCount = kFigures.size();

/// `kFigureCount` if there is none of that name.
constexpr Figure find_figure(std::string_view name) {
  Figure figure = 0;
  while (figure < kFigureCount && kFigures[figure].name != name) ++figure;
  return figure;
}

inline constexpr Figure kEpisodes = find_figure("episodes");
inline constexpr Figure kSteps = find_figure("steps");
inline constexpr Figure kTrainingReturn = find_figure("training_mean_return");
inline constexpr Figure kTrainingSuccess = find_figure("training_success");
inline constexpr Figure kTrainingLength = find_figure("training_mean_length");
inline constexpr Figure kGreedyValue = find_figure("greedy_value");
inline constexpr Figure kGreedyReturn = find_figure("greedy_return");
inline constexpr Figure kGreedySuccess = find_figure("greedy_success");
inline constexpr Figure kGap = find_figure("gap");
inline constexpr Figure kWatched = find_figure("watched");
inline constexpr Figure kRegret = find_figure("regret");
inline constexpr Figure kQError = find_figure("q_error");

template <auto kWanted>
inline constexpr auto kFiguresWhere = [] {
  std::array<Figure, std::count_if(kFigures.begin(), kFigures.end(), kWanted)> figures{};
  for (Figure figure = 0, found = 0; figure < kFigureCount; ++figure) {
    if (kWanted(kFigures[figure])) figures[found++] = figure;
  }
  return figures;
}();

constexpr bool ends_a_run(const FigureInfo& info) { return info.kind != FigureInfo::kCurveOnly; }
constexpr bool has_curve(const FigureInfo& info) { return !info.curve_title.empty(); }
inline constexpr std::span<const Figure> kRunFigures = kFiguresWhere<ends_a_run>;
inline constexpr std::span<const Figure> kCurveFigures = kFiguresWhere<has_curve>;
constexpr bool at_checkpoints(const FigureInfo& info) {
  return has_curve(info) || info.kind == FigureInfo::kTotal;
}
inline constexpr std::span<const Figure> kCheckpointFigures = kFiguresWhere<at_checkpoints>;

using FigureValues = std::array<double, kFigureCount>;

inline FigureValues figures_of(const Reading& reading) {
  FigureValues values{};
  for (Figure i = 0; i < kFigureCount; ++i) values[i] = kFigures[i].take(reading);
  return values;
}

}  // namespace qtab
