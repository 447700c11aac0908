#include "qtab/io/results/policy_file.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "io/codecs/csv_text.h"
#include "io/results/label_index.h"
#include "io/results/literal_table.h"
#include "io/results/table_layout.h"
#include "qtab/io/codecs/files.h"
#include "qtab/io/results/action_labels.h"
#include "qtab/io/results/table_csv.h"

namespace qtab {
namespace {

bool acts_in(const Model& model, State state) {
  return model.offsets()[model.pair(state, 0)] < model.offsets()[model.pair(state + 1, 0)];
}

class PolicyCsv {
 public:
  PolicyCsv(std::string_view text, const World& world, const Objective& objective)
      : csv_(text),
        world_(world),
        model_(world.model),
        states_(world.state_names, model_.states(), world.labelled),
        actions_(world.action_names, model_.actions(), world.labelled),
        steps_(objective.horizon.value_or(1)) {}

  /// Nothing if it is a table of probabilities.
  std::optional<NumberArray> parse() {
    if (csv_.lines().empty()) throw InputError("it is empty");
    constexpr std::size_t kMostTitles = 8;
    for (std::size_t line = 0; line < std::min(csv_.lines().size(), kMostTitles); ++line) {
      csv_.split_like(csv_.lines()[line]);
      const CsvRow titles = csv_.split(csv_.lines()[line]);
      const auto action = column(titles, {"action", "policy"});
      const bool heads = line == 0 && (csv_.delimiter() != ' ' || titles.size() == 1);
      if (!action || !(heads || column(titles, {"state"}))) continue;
      csv_.admit_hash_rows(csv_.lines()[line]);
      return by_rows(titles, action, line + 1);
    }
    csv_.split_like(csv_.lines().back());
    const CsvRow header = csv_.split(csv_.lines()[0]);
    // pandas heads a lone column 0.
    if (csv_.split(csv_.lines().back()).size() == 1)
      return by_rows(header, {}, csv_.lines().size() == model_.states() + 1 ? 1 : 0);
    // Actions laid out in a line, or like the map.
    std::vector<CsvCell> cells;
    for (const std::string_view line : csv_.lines()) {
      const CsvRow row = csv_.split(line);
      cells.insert(cells.end(), row.begin(), row.begin() + std::ptrdiff_t(filled_width(row)));
      if (cells.size() > model_.states()) break;
    }
    const bool indexed = header.size() == 2 && header[0].text.empty();
    if (indexed && model_.actions() > 1) return by_rows(header, 1, 1);
    if (cells.size() != model_.states()) return std::nullopt;
    NumberArray array{{cells.size()}, {}};
    for (const CsvCell& cell : cells) array.numbers.push_back(action_in(cell, true));
    settle_listed_actions(world_, array.numbers);
    return array;
  }

 private:
  static std::optional<std::size_t> column(const CsvRow& header,
                                           std::initializer_list<std::string_view> names) {
    for (std::size_t i = 0; i < header.size(); ++i) {
      if (std::count(names.begin(), names.end(), lower_case(header[i].text)) > 0) return i;
    }
    return std::nullopt;
  }

  /// In a bare list, a number is left for `settle_listed_actions`.
  double action_in(const CsvCell& cell, bool bare) const {
    if (const auto number = bare && world_.labelled ? parse_number(cell.text) : std::nullopt)
      return *number;
    if (const auto action = actions_.find(cell.text)) return static_cast<double>(*action);
    if (cell.text.empty() || parse_whole(cell.text) == -1) return NAN;
    if (world_.grid) {
      // As qtab prints a policy: arrows, and the letters of the tiles that have none.
      const std::vector<std::string> arrows = {"←", "↓", "→", "↑"};
      const auto places = match_actions(arrows, world_).value_or(std::vector<std::size_t>());
      for (std::size_t action = 0; action < places.size(); ++action) {
        if (arrows[places[action]] == cell.text) return static_cast<double>(action);
      }
      if (cell.text.size() == 1 &&
          (world_.grid->letters + ".#").find(cell.text) != std::string::npos)
        return NAN;
    }
    csv_.refuse(cell.source, "the world has no action " + quote(cell.text));
  }

  std::size_t place_of_row(const CsvRow& row, std::optional<std::size_t> state_column,
                           std::optional<std::size_t> step_column, std::size_t position) const {
    const auto state = state_column ? states_.find(row[*state_column].text, position) : position;
    if (!state)
      csv_.refuse(row[*state_column].source,
                  "the world has no state " + quote(row[*state_column].text));
    if (*state >= model_.states()) {
      csv_.refuse(row[0].source,
                  fmt::format("there are more rows than the world's {} states", model_.states()));
    }
    if (!step_column) return *state;
    const auto step = static_cast<std::uint64_t>(parse_whole(row[*step_column].text).value_or(-1));
    if (step >= steps_) {
      csv_.refuse(row[*step_column].source,
                  fmt::format("step {} is not from 0 to {}; give the policy's own horizon",
                              quote(row[*step_column].text), steps_ - 1));
    }
    return step * model_.states() + *state;
  }

  NumberArray by_rows(const CsvRow& header, std::optional<std::size_t> action_column,
                      std::size_t first) const {
    auto state_column = column(header, {"state"});
    if (!state_column && action_column > 0U && header[0].text.empty()) state_column = 0;
    const auto step_column = column(header, {"step"});
    const auto chance_column = column(header, {"probability"});
    NumberArray array{{step_column ? steps_ : 1, model_.states()}, {}};
    if (chance_column) array.shape.push_back(model_.actions());
    const std::size_t width = chance_column ? model_.actions() : 1;
    if (array.shape[0] * model_.states() * width > kMaxPairs)
      throw InputError("the policy is too large");
    array.numbers.assign(array.shape[0] * model_.states() * width, NAN);
    std::size_t position = 0;
    for (const std::string_view line : std::span(csv_.lines()).subspan(first)) {
      CsvRow row = csv_.split(line);
      if (state_column && filled_width(row) == 0) continue;
      if (filled_width(row) > header.size()) {
        csv_.refuse(row[header.size()].source,
                    "this row is longer than the header; put a label that holds commas in quotes");
      }
      row.resize(header.size(), {"", row.back().source});
      const std::size_t place = place_of_row(row, state_column, step_column, position++);
      const double action = action_in(row[action_column.value_or(0)], !state_column);
      if (std::isnan(action)) continue;
      double& entry = array.numbers[place * width + (chance_column ? std::size_t(action) : 0)];
      if (!std::isnan(entry)) csv_.refuse(row[0].source, "an earlier row is for the same state");
      entry = chance_column ? csv_.number(row[*chance_column], "probability") : action;
    }
    if (!state_column) settle_listed_actions(world_, array.numbers);
    if (!state_column && position != model_.states()) {
      throw InputError(
          fmt::format("it has {} actions, but the world has {} states", position, model_.states()));
    }
    return array;
  }

  CsvText csv_;
  const World& world_;
  const Model& model_;
  LabelIndex states_;
  LabelIndex actions_;
  std::uint64_t steps_;
};

}  // namespace

void settle_listed_actions(const World& world, std::span<double> entries) {
  std::map<double, double> numbers;
  for (std::size_t action = 0; world.labelled && action < world.action_names.size(); ++action) {
    const double label = parse_number(world.action_names[action]).value_or(NAN);
    if (!std::isnan(label)) numbers.emplace(label, action);
  }
  bool as_labels = !numbers.empty();
  bool as_numbers = true;
  bool differ = false;
  for (std::size_t i = 0; as_labels && i < entries.size(); ++i) {
    const double entry = entries[i];
    const bool idle = !acts_in(world.model, i % world.model.states());
    if (std::isnan(entry) || idle) continue;
    const auto labelled = numbers.find(entry);
    as_labels = labelled != numbers.end();
    as_numbers &= entry >= 0 && entry < static_cast<double>(world.model.actions()) &&
                  entry == std::floor(entry);
    differ |= as_labels && labelled->second != entry;
  }
  if (!as_labels || !differ) return;
  if (as_numbers) {
    throw InputError(
        "these actions could be labels or action numbers, which differ here. Give labels by "
        "state, as in a dict or the columns state and action, or numbers as a NumPy array");
  }
  for (double& entry : entries)
    entry = !std::isnan(entry) && numbers.contains(entry) ? numbers[entry] : NAN;
}

FixedPolicy parse_policy(std::string_view bytes, const std::string& name, const World& world,
                         const Objective& objective) {
  const Model& model = world.model;
  objective.check(model);
  try {
    auto array = parse_binary_array(bytes, "policy");
    if (!array) {
      array = parse_literal_table(text_of(bytes), world, "policy");
      const bool listed = array && !array->shape.empty() && array->shape.back() == model.states() &&
                          bytes.find_first_of("{\"'") == bytes.npos;
      if (listed) settle_listed_actions(world, array->numbers);
    }
    if (!array) array = PolicyCsv(text_of(bytes), world, objective).parse();
    if (!array) {
      array = {{model.states(), model.actions()}, parse_csv_table(text_of(bytes), world, nullptr)};
      std::replace(array->numbers.begin(), array->numbers.end(), kForbidden, 0.0);
    }
    return policy_from(model, array->shape, std::move(array->numbers), objective);
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

FixedPolicy read_policy(const std::string& path, const World& world, const Objective& objective) {
  return parse_policy(read_file(path, kMaxTableBytes), path, world, objective);
}

std::string policy_csv(const World& world, const Valuation& valuation) {
  const std::size_t states = world.model.states();
  const bool staged = valuation.objective.horizon.has_value();
  std::string text = staged ? "step,state,action,value\n" : "state,action,value\n";
  for (std::size_t place = 0; place < valuation.policy.actions.size(); ++place) {
    const Action action = valuation.policy.actions[place];
    if (action == kNoAction) continue;
    if (staged) text += fmt::format("{},", place / states);
    text += fmt::format("{},{},{}\n", state_field(world, place % states),
                        csv_field(world.action_name(action)), valuation.values[place]);
  }
  return text;
}

}  // namespace qtab
