#pragma once

// A horizon's or an average's results, and a log's, in the same words in the terminal and on a
// page.

#include <string>
#include <vector>

#include "qtab/exact/evaluation.h"
#include "qtab/offline/caution.h"
#include "qtab/view/text.h"

namespace qtab {

using TextRows = std::vector<std::vector<std::string>>;

inline constexpr const char* kPassedOverNote =
    "A dash is an action that the log never tried, or that caution passes over.";

/// "exact", or "estimated" for a model that comes from a log.
const char* exactness(const World& world);
/// Empty unless the model comes from a log.
std::string estimate_sentence(const World& world);

/// Such as "reward a step, in the long run".
std::string objective_label(const Objective& objective);
/// What a reader needs to make sense of the values; it may be empty.
std::string valuation_sentence(const World& world, const Valuation& valuation);
/// Each state's actions and value under a row of titles, and then a word on what is left out.
std::pair<TextRows, std::string> valuation_rows(const World& world, const Valuation& valuation,
                                                std::size_t most_states);
std::string comparison_sentence(const World& world, const Comparison& comparison);

/// Those rows, under a title.
std::string valuation_table_text(const World& world, const Valuation& valuation,
                                 std::string_view title, const Palette& palette);
/// What `solve` shows for a horizon or the average reward.
std::string valuation_text(const World& world, const Valuation& best, const Palette& palette);
/// What `eval` shows for them.
std::string comparison_text(const World& world, const Comparison& comparison,
                            const Palette& palette);

std::string appraisal_title(double gamma);
/// The chosen policy's row and the logging policy's, each with a value and its interval.
TextRows appraisal_rows(const Appraisal& appraisal);
std::string appraisal_sentence(const Appraisal& appraisal);
std::string appraisal_text(const Appraisal& appraisal, double gamma, const Palette& palette);

}  // namespace qtab
