#include "io/results/table_layout.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "qtab/io/results/action_labels.h"

namespace qtab {
namespace {

bool says_state(const CsvCell& cell) { return lower_case(cell.text) == "state"; }
bool heads_states(const CsvCell& cell) { return cell.text.empty() || says_state(cell); }

/// Whether the cells hold each number from 0, or from 1, once.
bool is_numbering(std::span<const CsvCell> cells) {
  std::vector<std::uint64_t> numbers;
  numbers.reserve(cells.size());
  for (const CsvCell& cell : cells) numbers.push_back(parse_index(cell.text).value_or(kMaxCount));
  std::sort(numbers.begin(), numbers.end());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (numbers[0] > 1 || numbers[i] != numbers[0] + i) return false;
  }
  return true;
}

class LayoutFinder {
 public:
  LayoutFinder(const CsvText& csv, const World& world, const LabelIndex& states)
      : csv_(csv),
        world_(world),
        model_(world.model),
        states_(states),
        lines_(csv.lines()),
        column_of_(model_.actions()) {}

  TableLayout find(std::vector<Warning>* warnings) && {
    CsvRow header = take_headings();
    // An empty row may be that of a state with no action, so these go only if there are too many.
    const auto is_empty = [&](auto line) { return filled_width(csv_.split(line)) == 0; };
    while (lines_.size() > model_.states() && is_empty(lines_.back())) lines_.pop_back();
    if (lines_.size() > model_.states()) std::erase_if(lines_, is_empty);
    if (lines_.size() != model_.states()) {
      throw InputError(fmt::format("the table has {} rows of values, but the world has {} states{}",
                                   lines_.size(), model_.states(),
                                   lines_.size() == model_.actions() ? "; is it transposed?" : ""));
    }
    if (has_state_column(header)) state_column_ = 0;
    // R, and pandas when it prints, put nothing over the states.
    if (filled_width(header) == model_.actions() && !heads_states(header[0]) &&
        filled_width(csv_.split(lines_[0])) > model_.actions()) {
      header.insert(header.begin(), {"", header[0].source});
    }
    std::iota(column_of_.begin(), column_of_.end(), state_column_ ? 1 : 0);
    width_ = column_of_.back() + 1;
    find_columns(header, warnings);
    return {std::move(lines_), std::move(column_of_), state_column_, width_};
  }

 private:
  /// Removes titles and the header, and returns the header, if there is one.
  CsvRow take_headings() {
    CsvRow header;
    std::size_t taken = 0;
    for (; taken < lines_.size(); ++taken) {
      if (!header.empty() && lines_.size() - taken == model_.states()) break;
      CsvRow row = csv_.split(lines_[taken]);
      if (!is_heading(row, taken)) break;
      if (filled_width(row) < model_.actions() && !says_state(row[0])) continue;
      header = std::move(row);
      header_line_ = lines_[taken];
    }
    headings_.assign(lines_.begin(), lines_.begin() + taken);
    lines_.erase(lines_.begin(), lines_.begin() + taken);
    for (const std::string_view comment : csv_.comments()) {
      if (!lines_.empty() && comment.data() < lines_[0].data()) headings_.push_back(comment);
    }
    std::sort(headings_.begin(), headings_.end(),
              [](auto a, auto b) { return a.data() > b.data(); });
    // A comment does not overrule a header.
    std::stable_partition(headings_.begin(), headings_.end(),
                          [&](auto line) { return line.data() == header_line_.data(); });
    return header;
  }

  bool is_heading(const CsvRow& row, std::size_t line) const {
    const bool spare = lines_.size() - line > model_.states();
    const auto is_number = [](const CsvCell& cell) { return parse_either_mark(cell.text); };
    if (std::none_of(row.begin(), row.end(), is_number)) {
      // The row of a state with no action may have no number either.
      const bool first_has_values = model_.offsets()[model_.actions()] > 0;
      return spare || (first_has_values && filled_width(row) > 0);
    }
    if (spare && says_state(row[0])) return true;
    // pandas heads its columns 0, 1, 2..., and writes every value with a decimal mark.
    const std::size_t first = heads_states(row[0]) ? 1 : 0;
    const auto labels = std::span(row).first(filled_width(row)).subspan(first);
    if (!is_numbering(labels)) return false;
    const bool usual = std::all_of(labels.begin(), labels.end(), [&](const CsvCell& cell) {
      return cell.text == std::to_string(&cell - labels.data());
    });
    if (usual ? spare || filled_width(row) < 3 : !spare) return spare;
    if (line + 1 == lines_.size()) return false;
    const CsvRow next = csv_.split(lines_[line + 1]);
    const auto has_mark = [](const CsvCell& cell) {
      return cell.text.find_first_of(".,") != std::string::npos;
    };
    return usual ? std::all_of(next.begin() + 1, next.end(), has_mark)
                 : std::any_of(next.begin(), next.end(), has_mark);
  }

  bool has_state_column(const CsvRow& header) const {
    if (!header.empty() && heads_states(header[0])) return true;
    const CsvRow first = csv_.split(lines_[0]);
    const std::size_t labels = std::min(filled_width(header), labels_in(header_line_).size());
    if (std::max(labels, filled_width(first)) > model_.actions()) return true;
    if (first.size() == 1 || lines_.size() < 3) return false;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (states_.find(csv_.split(lines_[i])[0].text, i) != i) return false;
    }
    return true;
  }

  void find_columns(const CsvRow& header, std::vector<Warning>* warnings) {
    if (follow_header(header)) {
      // Columns that are only numbered may be named in a comment.
      if (!parse_index(header[column_of_.back()].text)) return;
      headings_.erase(headings_.begin());
      if (std::is_sorted(column_of_.begin(), column_of_.end())) follow_labels();
      return;
    }
    if (follow_labels()) return;
    if (misplaced_) {
      csv_.refuse(misplaced_->source,
                  fmt::format("column {} is out of order, and the header does not name each action",
                              quote(misplaced_->text)));
    }
    const auto labels = unmatched_labels();
    if (warnings != nullptr && !labels.empty())
      warnings->push_back(header_unmatched(labels, world_));
  }

  /// Where a header names every action once, columns may come in any order and others are ignored.
  bool follow_header(const CsvRow& header) {
    const LabelIndex actions(world_.action_names, model_.actions(), world_.labelled);
    std::vector<std::vector<std::size_t>> columns(model_.actions());
    std::optional<std::size_t> states;
    for (std::size_t column = 0; column < filled_width(header); ++column) {
      const CsvCell& cell = header[column];
      const bool opens_with_states = column == 0 && heads_states(cell);
      const auto action =
          opens_with_states ? std::nullopt : actions.find(cell.text, column - column_of_[0]);
      if (action) {
        columns[*action].push_back(column);
        const bool moved = column != column_of_[*action] && !parse_index(cell.text);
        if (moved && filled_width(header) == width_) misplaced_ = cell;
      } else if (parse_index(cell.text)) {
        return false;  // The number of an action that the world lacks, or a count from 1.
      } else if (column == 0 || says_state(cell)) {
        states = column;
      }
    }
    if (std::any_of(columns.begin(), columns.end(), [](auto& list) { return list.size() != 1; })) {
      return false;
    }
    for (std::size_t i = 0; i < columns.size(); ++i) column_of_[i] = columns[i][0];
    state_column_ = states;
    width_ = filled_width(header);
    return true;
  }

  /// The same for a heading or a comment that names the actions in other words. Only where it has
  /// a label for each cell of a row do their places count; otherwise their order does.
  bool follow_labels() {
    const CsvRow first = csv_.split(lines_[0]);
    for (const std::string_view heading : headings_) {
      std::vector<std::string> labels = labels_in(heading);
      const bool aligned =
          labels.size() >= std::max(filled_width(first), width_) && labels.size() <= first.size();
      if (!aligned && filled_width(first) > width_) continue;
      if (heading.data() != header_line_.data() && is_shuffled_legend(labels)) return false;
      auto columns = match_actions(labels, world_);
      if (!columns && labels.size() > model_.actions()) {
        labels[0].clear();  // Over the states, "s" is not south.
        columns = match_actions(labels, world_);
      }
      if (!columns) continue;
      std::vector<std::size_t> places = *columns;
      std::sort(places.begin(), places.end());
      if (aligned) {
        const auto states = std::find_if(labels.begin(), labels.end(),
                                         [](auto& label) { return lower_case(label) == "state"; });
        state_column_ = states != labels.end() ? std::optional<std::size_t>(states - labels.begin())
                        : places[0] > 0        ? std::optional<std::size_t>(0)
                                               : std::nullopt;
        width_ = labels.size();
      } else {
        for (std::size_t& column : *columns) {
          column =
              column_of_[std::lower_bound(places.begin(), places.end(), column) - places.begin()];
        }
      }
      column_of_ = *columns;
      return true;
    }
    return false;
  }

  /// "up=3, left=0" in a comment may give the columns by its order or by its numbers.
  bool is_shuffled_legend(const std::vector<std::string>& labels) const {
    std::string digits;
    for (const std::string& label : labels) {
      std::copy_if(label.begin(), label.end(), std::back_inserter(digits),
                   [](char letter) { return letter >= '0' && letter <= '9'; });
    }
    return digits.size() == model_.actions() && !std::is_sorted(digits.begin(), digits.end()) &&
           actions_named(labels, world_) == model_.actions();
  }

  /// Of the header, or of a title or a comment that looks like one. Empty if there is none.
  std::vector<std::string> unmatched_labels() const {
    for (const std::string_view heading : headings_) {
      std::vector<std::string> labels = labels_in(heading);
      const bool as_wide = labels.size() == width_ || labels.size() == model_.actions();
      if (heading.data() == header_line_.data() || as_wide || actions_named(labels, world_) > 1) {
        return labels;
      }
    }
    return {};
  }

  const CsvText& csv_;
  const World& world_;
  const Model& model_;
  const LabelIndex& states_;
  std::vector<std::string_view> lines_;
  std::vector<std::string_view> headings_;  ///< All that is above the values, the nearest first.
  std::string_view header_line_;
  std::optional<CsvCell> misplaced_;
  std::vector<std::size_t> column_of_;  ///< By action.
  std::optional<std::size_t> state_column_;
  std::size_t width_ = 0;
};

}  // namespace

TableLayout find_layout(const CsvText& csv, const World& world, const LabelIndex& states,
                        std::vector<Warning>* warnings) {
  return LayoutFinder(csv, world, states).find(warnings);
}

}  // namespace qtab
