#include "qtab/io/worlds/world_csv.h"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

#include "io/codecs/csv_text.h"
#include "io/results/label_index.h"
#include "qtab/offline/caution.h"
#include "qtab/worlds/options.h"

namespace qtab {
namespace {

using enum StepColumns::Name;

/// Numbers a column's texts as they come, and in the end decides whether they were numbers already.
class Vocabulary {
 public:
  std::uint32_t number_of(const std::string& text) {
    if (const auto known = numbers_.find(text); known != numbers_.end()) return known->second;
    // One column may have 3 where another has 3.0, and 007 is a name.
    const auto whole = parse_whole(text);
    const bool padded = text.size() > 1 && text[0] == '0' && text[1] >= '0' && text[1] <= '9';
    const std::string plain = whole && !padded ? std::to_string(*whole) : text;
    const auto [entry, is_new] = numbers_.emplace(plain, names.size());
    const std::uint32_t number = entry->second;
    if (is_new) names.push_back(plain), values_.push_back(padded ? -1 : whole.value_or(-1));
    numbers_.emplace(text, number);
    return number;
  }

  /// Returns how many there are. `names` is left empty if they stand for themselves.
  std::size_t settle(std::size_t limit) {
    numbers_ = {};
    const auto [least, most] = std::minmax_element(values_.begin(), values_.end());
    // Numbers that are this far apart are names, such as those of customers.
    const std::size_t count = *most + 1;
    if (*least >= 0 && count <= std::min(limit, 100'000 + 20 * names.size())) {
      names.clear();
      return count;
    }
    std::iota(values_.begin(), values_.end(), 0);
    return names.size();
  }

  bool has(const std::string& text) const { return numbers_.contains(text); }
  std::uint32_t settled(std::uint32_t number) const { return values_[number]; }

  std::vector<std::string> names;

 private:
  std::unordered_map<std::string, std::uint32_t> numbers_;
  std::vector<std::int64_t> values_;
};

std::vector<std::string> texts_of(const CsvRow& row) {
  std::vector<std::string> texts;
  for (const CsvCell& cell : row) texts.push_back(cell.text);
  return texts;
}

std::string some_of(std::span<const std::string> names) {
  constexpr std::size_t kMostNamed = 5;
  std::string text;
  for (const std::string& name : names.first(std::min(names.size(), kMostNamed)))
    text += (text.empty() ? "" : ", ") + quote(name);
  return names.size() > kMostNamed ? fmt::format("{} and {} more", text, names.size() - kMostNamed)
                                   : text;
}

/// Among the first lines, or in a comment as `numpy.savetxt` writes it. Empty if there is none.
std::string_view header_in(CsvText& csv) {
  constexpr std::size_t kMostTitles = 8;
  for (const auto* lines : {&csv.lines(), &csv.comments()}) {
    for (std::size_t i = 0; i < std::min(lines->size(), kMostTitles); ++i) {
      const std::string_view line = (*lines)[i];
      if (std::count(line.begin(), line.end(), '"') % 2 == 1) continue;
      csv.split_like(line);
      if (StepColumns(texts_of(csv.split(line))).needed_found() >= 3) return line;
    }
  }
  return {};
}

class StepTable {
 public:
  explicit StepTable(std::string_view text)
      : csv_(text),
        header_line_(header_in(csv_)),
        header_(texts_of(csv_.split(header_line_))),
        columns_(header_) {
    columns_.check();
    const auto& lines = csv_.lines();
    if (!lines.empty() && lines[0].data() > header_line_.data()) csv_.split_like(lines[0]);
    csv_.admit_hash_rows(header_line_);
    log.steps.reserve(lines.size());
    for (const std::string_view line : lines) {
      if (is_data(line)) read_row(csv_.split(line));
    }
    if (log.steps.empty()) throw InputError("it has a header, but no rows");
    frame = {states.settle(kMaxStates), actions.settle(kMaxActions)};
    check_size(frame.states, frame.actions);
    for (LoggedStep& step : log.steps) {
      step.state = states.settled(step.state);
      step.action = static_cast<Action>(actions.settled(step.action));
      step.next = states.settled(step.next);
    }
  }

  bool is_model() const { return columns_.places[kProbability].has_value(); }

  /// What was made of the file that its author might not expect.
  std::vector<std::string> notes() const {
    std::vector<std::string> ignored;
    for (std::size_t column = 0; column < header_.size(); ++column) {
      const bool used = std::count(columns_.places.begin(), columns_.places.end(), column) > 0;
      if (!used && !header_[column].empty()) ignored.push_back(header_[column]);
    }
    std::vector<bool> acts(frame.states);
    for (const LoggedStep& step : log.steps) acts[step.state] = true;
    std::vector<std::string> endings;
    for (const LoggedStep& step : log.steps) {
      if (step.terminated || acts[step.next]) continue;
      acts[step.next] = true;
      endings.push_back(states.names.empty() ? std::to_string(step.next) : states.names[step.next]);
    }
    std::vector<std::string> found;
    if (!ignored.empty()) found.push_back("Columns that are ignored: " + some_of(ignored));
    if (!endings.empty())
      found.push_back("States that have no rows, and so end the episode: " + some_of(endings));
    return found;
  }

  Log log;
  std::vector<double> probabilities;
  Vocabulary states;
  Vocabulary actions;
  ModelFrame frame{};
  std::vector<std::uint32_t> offsets;  ///< Of each step's row in the text.

 private:
  /// Files that are put end to end repeat the header, and Markdown rules it off.
  bool is_data(std::string_view line) const {
    return line.data() > header_line_.data() && trim(line, "\xef\xbb\xbf") != header_line_ &&
           line.find_first_not_of(",;|\t -:\"") != line.npos;
  }

  bool flag(const CsvRow& row, StepColumns::Name name) const {
    if (!columns_.places[name]) return false;
    const CsvCell& cell = row[*columns_.places[name]];
    const std::string word = lower_case(cell.text);
    for (const char* no : {"false", "0", "", "no", "f", "n"}) {
      if (word == no) return false;
    }
    for (const char* yes : {"true", "1", "yes", "t", "y"}) {
      if (word == yes) return true;
    }
    const auto number = parse_either_mark(word);
    if (number == 0.0 || number == 1.0) return number == 1.0;
    csv_.refuse(cell.source, fmt::format("{} must be true or false, or 1 or 0, not {}",
                                         StepColumns::kNames[name], quote(cell.text)));
  }

  const std::string& label(const CsvRow& row, StepColumns::Name name) const {
    const CsvCell& cell = row[*columns_.places[name]];
    if (is_missing(cell.text)) {
      csv_.refuse(cell.source, fmt::format("this row has no {}", StepColumns::kNames[name]));
    }
    return cell.text;
  }

  static bool is_missing(const std::string& text) {
    return text.empty() || text == "nan" || text == "NaN";
  }

  void read_row(CsvRow row) {
    const std::size_t needed =
        **std::max_element(columns_.places.begin(), columns_.places.end()) + 1;
    if (filled_width(row) > header_.size() || row.size() < needed) {
      csv_.refuse(
          row.back().source,
          fmt::format("this row has {} cells, but the header has {}{}", row.size(), header_.size(),
                      row.size() < needed ? "" : "; put a label that holds commas in quotes"));
    }
    LoggedStep& step = log.steps.emplace_back();
    offsets.push_back(csv_.offset_of(row[0].source));
    step.state = states.number_of(label(row, kState));
    step.action = static_cast<Action>(actions.number_of(label(row, kAction)));
    step.reward = csv_.number(row[*columns_.places[kReward]], "reward");
    step.terminated = flag(row, kTerminated);
    step.truncated = flag(row, kTruncated);
    const std::string& next = row[*columns_.places[kNext]].text;
    const bool nowhere =
        step.terminated && (is_missing(next) || (next == "-1" && !states.has(next)));
    step.next = nowhere ? step.state : states.number_of(label(row, kNext));
    if (is_model()) {
      probabilities.push_back(csv_.number(row[*columns_.places[kProbability]], "probability"));
    } else if (columns_.places[kEpisode]) {
      log.episode_of.push_back(episodes_.number_of(label(row, kEpisode)));
    }
  }

  CsvText csv_;
  std::string_view header_line_;
  std::vector<std::string> header_;
  StepColumns columns_;
  Vocabulary episodes_;
};

void start_in(const std::string& name, StepTable& table) {
  const auto start = LabelIndex(table.states.names, table.frame.states, true).find(name);
  if (!start)
    throw InputError("option start: " + unknown_name("state", name, table.states.names).text);
  table.frame.starts.assign(table.frame.states, 0);
  table.frame.starts[*start] = 1;
}

Model listed_model(StepTable& table, std::string_view text) {
  const std::vector<LoggedStep>& steps = table.log.steps;
  std::vector<MoveRow> moves;
  moves.reserve(steps.size());
  for (const LoggedStep& step : steps) {
    moves.push_back({step.state,
                     step.action,
                     step.next,
                     {table.probabilities[moves.size()], step.reward, step.terminated}});
  }
  if (table.frame.starts.empty()) {
    table.frame.starts.resize(table.frame.states);
    table.frame.starts[steps[0].state] = 1;
  }
  table.frame.ends_at_dead_ends = true;
  try {
    return model_from_moves(table.frame, std::move(moves));
  } catch (const PairError& fault) {
    const auto row = std::find_if(steps.begin(), steps.end(), [&](const LoggedStep& step) {
      return step.state == fault.state && step.action == fault.action;
    });
    if (row == steps.end()) throw;
    throw PlacedError(place_of(text, table.offsets[row - steps.begin()]),
                      with_names(fault, table.states.names, table.actions.names) +
                          " (the column of probabilities makes this a model, not a log)");
  }
}

}  // namespace

bool is_csv_world(std::string_view bytes) {
  constexpr std::size_t kOpening = 1 << 16;
  if (bytes.starts_with("\xef\xbb\xbf")) bytes.remove_prefix(3);
  CsvText csv(bytes.substr(0, kOpening));
  try {
    return !header_in(csv).empty();
  } catch (const PlacedError&) {
    return false;
  } catch (const InputError&) {
    return true;  // Its reader says what is wrong with the header.
  }
}

World parse_csv_world(std::string bytes, const std::string& name, const WorldOptions& options) {
  static const std::vector<WorldOption> declared = {{"start", "", ""}, {"caution", "", ""}};
  const OptionValues values(declared, options);
  std::vector<std::string> state_names;
  std::vector<std::string> action_names;
  std::vector<std::uint32_t> lines;
  try {
    if (bytes.size() > std::numeric_limits<std::uint32_t>::max())
      throw InputError("it is past the limit of 4 GiB");
    const std::string_view text = text_of(bytes);
    std::optional<StepTable> table(text);
    if (!values.text("start").empty()) start_in(std::string(values.text("start")), *table);
    state_names = table->states.names;
    action_names = table->actions.names;
    std::vector<std::string> notes = table->notes();
    std::optional<World> world;
    if (table->is_model()) {
      if (!values.text("caution").empty())
        throw InputError("it is a model, and option caution is for a log");
      world = {name, listed_model(*table, text)};
    } else {
      lines = lines_at(text, std::move(table->offsets));
      ModelFrame frame = std::move(table->frame);
      Log log = std::move(table->log);
      table.reset();
      std::string().swap(bytes);
      world = world_of_log(name, std::move(frame), std::move(log));
    }
    world->options = options;
    world->notes = std::move(notes);
    world->labelled = !state_names.empty() || !action_names.empty();
    world->state_names = std::move(state_names);
    world->action_names = std::move(action_names);
    return std::move(*world);
  } catch (const RowError& fault) {
    refuse_in(name, PlacedError({lines.at(fault.row), 1}, fault.cause.what()));
  } catch (const PairError& fault) {
    refuse_in(name, InputError(with_names(fault, state_names, action_names)));
  } catch (const InputError& error) {
    refuse_in(name, error);
  }
}

}  // namespace qtab
