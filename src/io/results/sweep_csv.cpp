#include "qtab/io/results/sweep_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "io/codecs/csv_text.h"
#include "io/codecs/number_text.h"
#include "qtab/io/results/table_csv.h"
#include "qtab/sweep/axes.h"

namespace qtab {
namespace {

std::string column_of(const Setting& setting) {
  return setting.name == "episodes" ? "episode_budget"
         : setting.name == "steps"  ? "step_budget"
                                    : setting.name;
}

/// The first cells of a row, in a form that does not change when a spreadsheet saves them.
std::vector<std::string> cell_key(const CsvRow& row, std::size_t count) {
  std::vector<std::string> key;
  for (std::size_t i = 0; i < count; ++i) {
    const auto number = parse_either_mark(row[i].text);
    key.push_back(number ? fmt::format("{:.13g}", *number) : lower_case(row[i].text));
  }
  return key;
}

/// Finds the run that a row is of.
class RunFinder {
 public:
  RunFinder(const SweepPlan& plan, const std::vector<std::string>& cell_columns, CsvRow header,
            const CsvText& text)
      : plan_(plan), header_(std::move(header)), text_(text) {
    while (header_[seed_column].text != "seed") ++seed_column;
    for (std::size_t cell = 0; cell < cell_columns.size(); ++cell) {
      CsvText own(cell_columns[cell]);
      own.split_like(",");
      cells_[cell_key(own.split(cell_columns[cell]), seed_column)].push_back(cell);
    }
  }

  /// Cells that are alike have runs that are alike, so a row can be of several.
  std::vector<std::uint64_t> runs_of(const CsvRow& row) {
    const std::string spelling(row[0].source, row[seed_column].source);
    auto found = by_spelling_.find(spelling);
    if (found == by_spelling_.end()) found = by_spelling_.emplace(spelling, &cells_of(row)).first;
    const auto seed = parse_whole(row[seed_column].text).value_or(-1);
    std::vector<std::uint64_t> runs;
    for (const std::size_t cell : *found->second) {
      const std::uint64_t run = seed - plan_.cells[cell].seed;
      if (run < plan_.runs) runs.push_back(cell * plan_.runs + run);
    }
    if (runs.empty()) {
      text_.refuse(
          row[seed_column].source,
          fmt::format(
              "it is from another sweep, or one with more runs: seed {} is not among this one's",
              quote(row[seed_column].text)));
    }
    return runs;
  }

  std::size_t seed_column = 0;

 private:
  const std::vector<std::size_t>& cells_of(const CsvRow& row) const {
    const std::vector<std::string> key = cell_key(row, seed_column);
    if (const auto found = cells_.find(key); found != cells_.end()) return found->second;
    std::ptrdiff_t furthest = 0;
    for (const auto& [other, cells] : cells_) {
      furthest = std::max(furthest,
                          std::mismatch(key.begin(), key.end(), other.begin()).first - key.begin());
    }
    refuse(row, furthest);
  }

  [[noreturn]] void refuse(const CsvRow& row, std::size_t column) const {
    text_.refuse(row[column].source,
                 fmt::format("it is from another sweep: this one has no such run with {} {}",
                             header_[column].text, quote(row[column].text)));
  }

  const SweepPlan& plan_;
  CsvRow header_;
  const CsvText& text_;
  std::map<std::vector<std::string>, std::vector<std::size_t>> cells_;
  std::map<std::string, const std::vector<std::size_t>*> by_spelling_;
};

void check_header(const CsvText& text, const CsvRow& wanted) {
  CsvRow found = text.split(text.lines().front());
  if (found[0].text.empty()) {
    text.refuse(found[0].source,
                "its first column has no name; from pandas, save it with index=False");
  }
  found.resize(std::max(found.size(), wanted.size() + 1), {"", found.back().source});
  for (std::size_t i = 0; i < found.size(); ++i) {
    const std::string name = i < wanted.size() ? wanted[i].text : "";
    if (found[i].text == name) continue;
    text.refuse(found[i].source,
                fmt::format("it is not from this sweep: column {} is {}, where {} belongs", i + 1,
                            quote(found[i].text), name.empty() ? "none" : quote(name)));
  }
}

}  // namespace

SweepCsv::SweepCsv(const SweepPlan& resolved_plan, std::span<const Figure> figures)
    : plan_(resolved_plan), cell_columns_(plan_.cells.size()) {
  for (const CellAxis& axis : world_axes(plan_)) {
    header_ += axis.name + ',';
    for (std::size_t cell = 0; cell < cell_columns_.size(); ++cell) {
      cell_columns_[cell] += csv_field(axis.values[cell]) + ',';
    }
  }
  for (const Setting* setting : settings_of(plan_.cells)) {
    if (setting->name == "seed") continue;  // Each run has its own.
    header_ += column_of(*setting) + ',';
    for (std::size_t cell = 0; cell < cell_columns_.size(); ++cell) {
      const SettingValue value = setting->get(plan_.cells[cell]);
      if (const auto* number = std::get_if<double>(&value)) {
        append_number(cell_columns_[cell], *number, "");
      } else if (value != SettingValue()) {
        cell_columns_[cell] += to_text(value);
      }
      cell_columns_[cell] += ',';
    }
  }
  header_ += "seed";
  for (const Figure figure : figures) {
    if (figure == kWatched && !plan_.watched) continue;
    figures_.push_back(figure);
    (header_ += ',') += kFigures[figure].name;
  }
  header_ += '\n';
}

std::string_view SweepCsv::row(std::uint64_t index, const FigureValues& figures) {
  const auto append_count = [&](std::uint64_t count) {
    const fmt::format_int digits(count);
    row_.append(digits.data(), digits.size());
  };
  row_ = cell_columns_[index / plan_.runs];
  append_count(plan_.seed_of(index));
  for (const Figure figure : figures_) {
    const double value = figures[figure];
    row_ += ',';
    if (kFigures[figure].unit == FigureInfo::kCount && std::isfinite(value)) {
      append_count(static_cast<std::uint64_t>(value));
    } else {
      append_number(row_, value, "");
    }
  }
  return row_ += '\n';
}

void SweepCsv::read(std::string_view bytes, const std::string& name,
                    const std::function<void(std::uint64_t, const FigureValues&)>& take) const try {
  const std::string_view whole = text_of(bytes);
  CsvText text(whole);
  if (text.lines().empty()) return;
  text.split_like(text.lines().front());
  CsvText own(header_);
  own.split_like(header_);
  const CsvRow header = own.split(own.lines().front());
  check_header(text, header);
  RunFinder finder(plan_, cell_columns_, header, text);
  const std::size_t whole_lines =
      text.lines().size() - (whole.ends_with('\n') || whole.ends_with('\r') ? 0 : 1);
  for (std::size_t line = 1; line < whole_lines; ++line) {
    const CsvRow row = text.split(text.lines()[line]);
    if (filled_width(row) == 0) continue;
    if (row.size() < header.size() || filled_width(row) > header.size()) {
      text.refuse(row[0].source, fmt::format("the row has {} cells, but the header {}", row.size(),
                                             header.size()));
    }
    FigureValues figures{};
    figures.fill(kUnknown);
    auto cell = row.begin() + finder.seed_column;
    for (const Figure figure : figures_) {
      const bool is_count = kFigures[figure].unit == FigureInfo::kCount;
      if ((++cell)->text.empty() && !is_count) continue;
      const double value = figures[figure] = text.number(*cell, kFigures[figure].name);
      if (is_count && !(value >= 0 && value <= kMaxCount))
        text.refuse(cell->source, "it is no count");
    }
    for (const std::uint64_t index : finder.runs_of(row)) take(index, figures);
  }
} catch (const InputError& error) {
  refuse_in(name, error);
}

}  // namespace qtab
