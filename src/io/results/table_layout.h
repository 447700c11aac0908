#pragma once

#include "io/codecs/csv_text.h"
#include "io/results/label_index.h"
#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// Where a Q-table's values are, among its titles, labels and other columns.
struct TableLayout {
  std::vector<std::string_view> lines;  ///< One a state.
  std::vector<std::size_t> column_of;   ///< By action.
  std::optional<std::size_t> state_column;
  std::size_t width;
};

/// Throws `InputError`. A header that cannot be matched adds to `warnings`, unless that is null.
TableLayout find_layout(const CsvText& csv, const World& world, const LabelIndex& states,
                        std::vector<Warning>* warnings);

inline constexpr std::size_t kMaxTableBytes = std::size_t{1} << 31;

/// `parse_table` for CSV alone. Its faults do not name the file.
std::vector<double> parse_csv_table(std::string_view text, const World& world,
                                    std::vector<Warning>* warnings);

/// A state's label or number, as a CSV field.
std::string state_field(const World& world, State state);

}  // namespace qtab
