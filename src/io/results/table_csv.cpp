#include "qtab/io/results/table_csv.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "io/results/literal_table.h"
#include "io/results/table_layout.h"
#include "qtab/io/codecs/files.h"

namespace qtab {
namespace {

class TableParser {
 public:
  TableParser(std::string_view text, const World& world, std::vector<Warning>* warnings)
      : csv_(text),
        model_(world.model),
        states_(world.state_names, model_.states(), world.labelled),
        layout_(find_layout(csv_, world, states_, warnings)),
        q_(model_.pairs(), kForbidden),
        seen_(model_.states()) {}

  std::vector<double> parse() && {
    for (std::size_t i = 0; i < layout_.lines.size(); ++i)
      read_row(csv_.split(layout_.lines[i]), i);
    check_decimal_marks();
    return std::move(q_);
  }

 private:
  State state_of(const CsvRow& row, std::size_t position) {
    const CsvCell& label = row[layout_.state_column.value_or(0)];
    const bool labelled = layout_.state_column && !label.text.empty();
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
    if (row.size() < layout_.width || filled_width(row) > layout_.width) {
      csv_.refuse(row[std::min(layout_.width, row.size() - 1)].source,
                  fmt::format("this row's length is {}, not {}; the world has {} actions",
                              row.size(), layout_.width, model_.actions()));
    }
    const State state = state_of(row, position);
    for (Action action = 0; action < static_cast<Action>(model_.actions()); ++action) {
      if (!model_.allowed(state, action)) continue;
      const CsvCell& cell = row[layout_.column_of[action]];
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
  const Model& model_;
  const LabelIndex states_;
  const TableLayout layout_;
  std::vector<double> q_;
  std::vector<bool> seen_;
  std::optional<CsvCell> first_comma_;
  bool has_points_ = false;
  bool commas_are_decimal_ = false;
};

/// In an array, NaN is a value that is left out, as in a dict of the states that were visited.
std::vector<double> table_from(NumberArray array, const World& world, bool may_lack,
                               std::vector<Warning>* warnings) {
  const Model& model = world.model;
  if (array.shape.size() < 2 || array.shape.back() != model.actions() ||
      array.numbers.size() != model.pairs()) {
    const bool transposed = array.shape == std::vector{model.actions(), model.states()};
    throw InputError(
        fmt::format("the table's shape is ({}), but the world has {} states and {} actions{}",
                    fmt::join(array.shape, ", "), model.states(), model.actions(),
                    transposed                               ? "; is it transposed?"
                    : array.numbers.size() == model.states() ? "; is it a policy?"
                                                             : ""));
  }
  const std::vector<bool> reachable = reachable_states(model);
  std::size_t lacking = 0;
  for (std::size_t pair = 0; pair < model.pairs(); ++pair) {
    double& value = array.numbers[pair];
    const State state = pair / model.actions();
    if (model.outcomes(pair).empty()) {
      value = kForbidden;
    } else if (value == kForbidden) {
      value = -kMaxMagnitude;  // It comes last.
    } else if (std::isnan(value) && (may_lack || !reachable[state])) {
      value = 0;
      lacking += reachable[state] ? 1 : 0;
    } else if (!std::isfinite(value)) {
      world.refuse({state, Action(pair % model.actions()),
                    fmt::format("it is allowed, so it needs a finite number, not {}", value)});
    }
  }
  if (lacking > 0 && warnings != nullptr) {
    warnings->push_back(
        {"values-missing",
         fmt::format(
             "The table leaves out {} of the pairs that an episode can come to. They count as 0.",
             lacking)});
  }
  return std::move(array.numbers);
}

}  // namespace

std::vector<double> parse_csv_table(std::string_view text, const World& world,
                                    std::vector<Warning>* warnings) {
  return TableParser(text, world, warnings).parse();
}

std::string state_field(const World& world, State state) {
  return world.state_names.empty() ? std::to_string(state) : csv_field(world.state_names[state]);
}

std::vector<double> parse_table(std::string_view bytes, const std::string& name, const World& world,
                                std::vector<Warning>* warnings) {
  try {
    if (auto array = parse_binary_array(bytes, "q"))
      return table_from(std::move(*array), world, false, warnings);
    const std::string_view text = text_of(bytes);
    if (auto array = parse_literal_table(text, world, "q")) {
      return table_from(std::move(*array), world, text.find('{') != text.npos, warnings);
    }
    return parse_csv_table(text, world, warnings);
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

std::vector<double> read_table(const std::string& path, const World& world,
                               std::vector<Warning>* warnings) {
  return parse_table(read_file(path, kMaxTableBytes), path, world, warnings);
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
    text += state_field(world, state);
    for (Action action = 0; action < actions; ++action) {
      text += ',';
      if (model.allowed(state, action)) text += fmt::format("{}", q[model.pair(state, action)]);
    }
  }
  text += '\n';
  return text;
}

}  // namespace qtab
