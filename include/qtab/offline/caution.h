#pragma once

// What a log can be trusted to say. The best policy of an estimated model is mostly the one that
// was luckiest in the log, so caution takes away the actions that look good only on thin evidence.

#include <memory>
#include <optional>
#include <span>

#include "qtab/exact/objective.h"
#include "qtab/run/statistics.h"
#include "qtab/worlds/world.h"

namespace qtab {

inline constexpr double kUsualCaution = 1;
inline constexpr double kMaxCaution = 100;

/// The world of a log, which it keeps. `dead_ends` gets `EstimatedModel`'s.
World world_of_log(std::string name, ModelFrame frame, Log log, std::size_t* dead_ends = nullptr);

struct CautionOptions {
  std::optional<double> caution = {};  ///< Else the world's option of that name, or the usual one.
  /// With this, the optimum is the cautious policy for that discount, chosen without the rows that
  /// `appraise` judges by. Without, the actions that are left suit any objective.
  std::optional<double> gamma = {};
  const FixedPolicy* kept =
      nullptr;  ///< A policy whose own actions stay, so that it can be judged.
  const StopFlag* stop = nullptr;
};

/// The world to learn or plan in: a log's with only the actions that caution leaves, and any other
/// as it is.
std::shared_ptr<const World> cautious(std::shared_ptr<const World> world,
                                      const CautionOptions& options = {});

/// `options` for planning to this objective.
CautionOptions for_objective(const Objective& objective, CautionOptions options);

/// Discounted values in the real world, with 95% intervals. Each is unknown with too few rows.
struct Appraisal {
  Estimate estimate;  ///< Of the cautious policy. Unknown too if all rows chose it, at caution 0.
  Estimate logged;    ///< Of the policy behind the log.
  double caution = kUsualCaution;
};

/// `policy` must be the optimum of `cautious(world, {caution, gamma})`, and the world have a log.
Appraisal appraise(const World& world, std::span<const Action> policy, double gamma,
                   std::optional<double> caution = {}, const StopFlag* stop = nullptr);

}  // namespace qtab
