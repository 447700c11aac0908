#pragma once

#include <span>
#include <string>
#include <vector>

#include "qtab/offline/caution.h"
#include "qtab/sweep/summary.h"

namespace qtab {

/// One self-contained HTML page, with a section for each result. All text may be users' own.
/// Each section's size is bounded, and it says what it left out. Runs share a page's room for
/// their recordings, the first taking most.
class Report {
 public:
  explicit Report(std::string title) : title_(std::move(title)) {}

  /// Replays the run to record its training, which takes as long again; once `stop` is set, throws
  /// `Interrupted`. `assessment` is null if the run has no world.
  void add_run(const Run& run, const Assessment* assessment, const StopFlag* stop = nullptr);
  /// `world` is null if the sweep had no model.
  void add_sweep(const World* world, const Sweep& sweep);
  /// A policy beside the optimum, with its own values if they are given.
  void add_evaluation(const World& world, const Settings& settings, const Assessment& assessment,
                      const Valuation* own = nullptr);
  void add_solution(const World& world, const Settings& settings, const ExactAnswer& answer,
                    const std::vector<Warning>& warnings, const Appraisal* appraisal = nullptr);
  /// For a horizon or the average reward: the optimum or, with a comparison, its own policy.
  void add_valuation(const World& world, const Valuation& valuation,
                     const Comparison* comparison = nullptr);
  /// The first row holds the columns' titles.
  void add_table(const std::string& title, const std::vector<std::vector<std::string>>& rows);

  std::string html() const;

 private:
  std::string title_;
  std::vector<std::string> sections_;
};

std::string run_report(const Run& run, const Assessment* assessment,
                       const StopFlag* stop = nullptr);
std::string sweep_report(const World* world, const Sweep& sweep);

/// A standalone drawing. Its name suits a file.
struct Picture {
  std::string name;
  std::string svg;
};

/// The policy, if the run has a world, and each curve.
std::vector<Picture> run_pictures(const Run& run, const Assessment* assessment);
std::vector<Picture> sweep_pictures(const World* world, const Sweep& sweep);

/// A table's greedy policy, values and route. `q` holds `kForbidden` where it must.
std::string policy_svg(const World& world, std::span<const double> q);

}  // namespace qtab
