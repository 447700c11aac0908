#pragma once

// Figures in words, the same in the terminal and on a page.

#include <string>
#include <vector>

#include "qtab/learn/settings.h"
#include "qtab/run/figures.h"

namespace qtab {

/// Such as "greedy value", and "Greedy value".
std::string figure_label(Figure figure);
std::string figure_title(Figure figure);

/// A number or a percentage; "unbounded" if it is infinite, and "-" if it is unknown.
std::string figure_text(Figure figure, double value, int digits = 4);

/// What stands for a cell's figure if some of its runs have none.
std::string missing_runs_text(std::uint64_t runs);
inline constexpr const char* kMissingRunsNote =
    "\"none in N\" means that N runs have no finite figure, as when no episode finished, the "
    "world has no goal, or a policy loops at a cost at gamma 1.";

/// A sentence with a run's training figures.
std::string training_sentence(const Reading& reading);

/// One of a policy's exact figures.
struct PolicyFigure {
  std::string label;  ///< Such as "return within 100 steps".
  std::string value;
  std::string optimum;  ///< The optimal policy's; empty if it is unknown.
};
/// All but the gap, which has a sentence of its own, and those that the world does not define.
std::vector<PolicyFigure> policy_figures(const Score& score, const Optimum& optimal,
                                         const Settings& settings);

/// The columns of a ranking: the figure that ranks it, then these, and then every other but counts.
std::vector<Figure> ranking_columns(Figure ranked_by, std::initializer_list<Figure> leading);

std::string capitalised(std::string text);

}  // namespace qtab
