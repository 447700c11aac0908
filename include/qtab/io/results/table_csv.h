#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "qtab/diagnose/diagnosis.h"

namespace qtab {

/// A Q-table, [state][action], as CSV, JSON, `.npy`, safetensors or Python's print of it. Pairs
/// that are not allowed become `kForbidden`. Faults are `InputError` and name the place. A header
/// that cannot be matched to the actions adds to `warnings`.
std::vector<double> read_table(const std::string& path, const World& world,
                               std::vector<Warning>* warnings = nullptr);
std::vector<double> parse_table(std::string_view bytes, const std::string& name, const World& world,
                                std::vector<Warning>* warnings = nullptr);

/// With a header and a column of states. Values read back exactly; a forbidden pair's is empty.
std::string table_csv(const World& world, std::span<const double> q);

/// Users' text as one CSV field: printable, quoted if need be, and never a spreadsheet formula.
std::string csv_field(std::string_view text);

}  // namespace qtab
