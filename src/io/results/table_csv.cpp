#include "qtab/io/results/table_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "io/codecs/csv_text.h"
#include "qtab/io/codecs/files.h"

namespace qtab {
namespace {

constexpr std::size_t kMaxTableBytes = std::size_t{1} << 31;

/// Finds the state or the action that labels a row or a column: by its name, else by its number.
class LabelIndex {
 public:
  LabelIndex(const std::vector<std::string>& names, std::size_t count) : count_(count) {
    for (const std::string& name : names) {
      labels_.push_back(lower_case(trim(csv_contents(name))));
      numbers_.emplace(labels_.back(), labels_.size() - 1);
    }
  }

  /// Of two with the same name, `expected` is preferred.
  std::optional<std::size_t> find(const std::string& text, std::size_t expected) const {
    const std::string label = lower_case(text);
    if (expected < labels_.size() && labels_[expected] == label) return expected;
    if (const auto named = numbers_.find(label); named != numbers_.end()) return named->second;
    const auto number = parse_index(label);
    return number && *number < count_ ? number : std::nullopt;
  }

 private:
  std::size_t count_;
  std::vector<std::string> labels_;
  std::unordered_map<std::string, std::size_t> numbers_;
};

std::optional<double> parse_either_mark(std::string text) {
  std::replace(text.begin(), text.end(), ',', '.');
  if (text.starts_with("\u2212")) text.replace(0, 3, "-");
  return parse_number(text);
}

/// The number of cells up to the last that is not empty.
std::size_t filled_width(const CsvRow& row) {
  std::size_t width = row.size();
  while (width > 0 && row[width - 1].text.empty()) --width;
  return width;
}

bool says_state(const CsvCell& cell) { return lower_case(cell.text) == "state"; }
bool heads_states(const CsvCell& cell) { return cell.text.empty() || says_state(cell); }

/// "Q_up", "U", "↑" and "north" are all "up".
std::string direction_word(const std::string& text) {
  constexpr std::array<std::array<std::string_view, 5>, 4> kWays = {
      {{"left", "l", "←", "west", "w"},
       {"down", "d", "↓", "south", "s"},
       {"right", "r", "→", "east", "e"},
       {"up", "u", "↑", "north", "n"}}};
  std::string word = lower_case(text);
  if (word.size() > 2 && word[0] == 'q' && std::isalpha(word[1] & 0xff) == 0)
    word = trim(word.substr(1), "_-([ ])");
  for (const auto& way : kWays) {
    if (std::count(way.begin(), way.end(), word) > 0) return std::string(way[0]);
  }
  return word;
}

/// The header with the world's own names, if it names every action in other words.
CsvRow in_world_words(const CsvRow& header, const World& world) {
  constexpr std::size_t kMostDirections = 16;
  if (world.action_names.size() > kMostDirections) return header;
  CsvRow renamed = header;
  for (const std::string& name : world.action_names) {
    const auto means_it = [&](const CsvCell& cell) {
      return direction_word(cell.text) == direction_word(name);
    };
    if (std::count_if(header.begin(), header.end(), means_it) != 1) return header;
    renamed[std::find_if(header.begin(), header.end(), means_it) - header.begin()].text =
        csv_contents(name);
  }
  return renamed;
}

class TableParser {
 public:
  TableParser(std::string_view text, const World& world)
      : csv_(text),
        world_(world),
        model_(world.model),
        states_(world.state_names, model_.states()),
        lines_(csv_.lines()),
        column_of_(model_.actions()),
        q_(model_.pairs(), kForbidden),
        seen_(model_.states()) {}

  std::vector<double> parse() && {
    const CsvRow header = take_headings();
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
    std::iota(column_of_.begin(), column_of_.end(), state_column_ ? 1 : 0);
    width_ = column_of_.back() + 1;
    follow_header(in_world_words(header, world_));
    for (std::size_t i = 0; i < lines_.size(); ++i) read_row(csv_.split(lines_[i]), i);
    check_decimal_marks();
    return std::move(q_);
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
      if (filled_width(row) >= model_.actions() || says_state(row[0])) header = std::move(row);
    }
    lines_.erase(lines_.begin(), lines_.begin() + taken);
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
    for (std::size_t i = first; i < filled_width(row); ++i) {
      if (row[i].text != std::to_string(i - first)) return false;
    }
    if (spare || line + 1 == lines_.size() || filled_width(row) < 3) return spare;
    const CsvRow next = csv_.split(lines_[line + 1]);
    return std::all_of(next.begin() + 1, next.end(), [](const CsvCell& cell) {
      return cell.text.find_first_of(".,") != std::string::npos;
    });
  }

  bool has_state_column(const CsvRow& header) const {
    if (!header.empty() && heads_states(header[0])) return true;
    const CsvRow first = csv_.split(lines_[0]);
    if (std::max(filled_width(header), filled_width(first)) > model_.actions()) return true;
    if (first.size() == 1 || lines_.size() < 3) return false;
    for (std::size_t i = 0; i < lines_.size(); ++i) {
      if (states_.find(csv_.split(lines_[i])[0].text, i) != i) return false;
    }
    return true;
  }

  /// Where a header names every action once, columns may come in any order and others are ignored.
  void follow_header(const CsvRow& header) {
    const LabelIndex actions(world_.action_names, model_.actions());
    std::vector<std::vector<std::size_t>> columns(model_.actions());
    std::optional<std::size_t> states;
    const CsvCell* misplaced = nullptr;
    for (std::size_t column = 0; column < filled_width(header); ++column) {
      const CsvCell& cell = header[column];
      const bool opens_with_states = column == 0 && heads_states(cell);
      const auto action =
          opens_with_states ? std::nullopt : actions.find(cell.text, column - column_of_[0]);
      if (action) {
        columns[*action].push_back(column);
        if (column != column_of_[*action] && !parse_index(cell.text)) misplaced = &cell;
      } else if (parse_index(cell.text)) {
        return;  // The number of an action that the world lacks, or a count from 1.
      } else if (column == 0 || says_state(cell)) {
        states = column;
      }
    }
    if (std::all_of(columns.begin(), columns.end(), [](auto& list) { return list.size() == 1; })) {
      for (std::size_t i = 0; i < columns.size(); ++i) column_of_[i] = columns[i][0];
      state_column_ = states;
      width_ = filled_width(header);
    } else if (misplaced != nullptr && filled_width(header) == width_) {
      csv_.refuse(misplaced->source,
                  fmt::format("column {} is out of order, and the header does not name each action",
                              quote(misplaced->text)));
    }
  }

  State state_of(const CsvRow& row, std::size_t position) {
    const CsvCell& label = row[state_column_.value_or(0)];
    const bool labelled = state_column_ && !label.text.empty();
    const auto state = labelled ? states_.find(label.text, position) : position;
    if (!state) {
      csv_.refuse(label.source,
                  fmt::format("the world has {} actions, so this column must hold states, but {} "
                              "is not one",
                              model_.actions(), quote(label.text)));
    }
    if (seen_[*state]) csv_.refuse(label.source, fmt::format("state {} comes twice", *state));
    seen_[*state] = true;
    return *state;
  }

  void read_row(const CsvRow& row, std::size_t position) {
    if (row.size() < width_ || filled_width(row) > width_) {
      csv_.refuse(row[std::min(width_, row.size() - 1)].source,
                  fmt::format("this row's length is {}, not {}; the world has {} actions",
                              row.size(), width_, model_.actions()));
    }
    const State state = state_of(row, position);
    for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
      if (!model_.allowed(state, action)) continue;
      const CsvCell& cell = row[column_of_[action]];
      const double value = parse_either_mark(cell.text).value_or(NAN);
      if (!std::isfinite(value)) {
        csv_.refuse(
            cell.source,
            fmt::format("state {}, action {} is allowed, so it needs a finite number, not {}",
                        state, action, cell.text.empty() ? "nothing" : quote(cell.text)));
      }
      note_decimal_mark(cell);
      q_[model_.pair(state, action)] = value;
    }
  }

  void note_decimal_mark(const CsvCell& cell) {
    has_points_ |= cell.text.find('.') != std::string::npos;
    const std::size_t comma = cell.text.find(',');
    if (comma == std::string::npos) return;
    if (!first_comma_) first_comma_ = cell;
    const bool could_group =
        cell.text.size() - comma == 4 && !trim(cell.text, "-").starts_with('0');
    commas_are_decimal_ |= csv_.delimiter() == ';' || !could_group;
  }

  void check_decimal_marks() const {
    if (first_comma_ && (has_points_ || !commas_are_decimal_)) {
      csv_.refuse(first_comma_->source,
                  fmt::format("{} is ambiguous; use one decimal mark and no thousands separator",
                              quote(first_comma_->text)));
    }
  }

  const CsvText csv_;
  const World& world_;
  const Model& model_;
  const LabelIndex states_;
  std::vector<std::string_view> lines_;
  std::vector<std::size_t> column_of_;  ///< By action.
  std::optional<std::size_t> state_column_;
  std::size_t width_ = 0;
  std::vector<double> q_;
  std::vector<bool> seen_;
  std::optional<CsvCell> first_comma_;
  bool has_points_ = false;
  bool commas_are_decimal_ = false;
};

}  // namespace

std::vector<double> parse_table(std::string_view text, const std::string& name,
                                const World& world) {
  try {
    return TableParser(text_of(text), world).parse();
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

std::vector<double> read_table(const std::string& path, const World& world) {
  return parse_table(read_file(path, kMaxTableBytes), path, world);
}

std::string table_csv(const World& world, std::span<const double> q) {
  const Model& model = world.model;
  const auto actions = static_cast<Action>(model.actions());
  std::string text = "state";
  for (Action action = 0; action < actions; ++action) {
    text += ',' + csv_field(world.action_name(action));
  }
  for (State state = 0; state < model.states(); ++state) {
    text += '\n';
    text += world.state_names.empty() ? std::to_string(state) : csv_field(world.state_names[state]);
    for (Action action = 0; action < actions; ++action) {
      text += ',';
      if (model.allowed(state, action)) text += fmt::format("{}", q[model.pair(state, action)]);
    }
  }
  text += '\n';
  return text;
}

}  // namespace qtab
