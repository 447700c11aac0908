#include "qtab/view/trace_text.h"

#include <fmt/format.h>

#include "qtab/view/table_text.h"
#include "rules/compiled_rule.h"
#include "view/working_text.h"

namespace qtab {
namespace {

constexpr std::size_t kMostRowsEachEpisode = 40;

std::string written_sentence(const World& world, const Update& update) {
  const std::string working = working_text(update.working);
  return fmt::format(
      "{}({}, {}) = {}{}{}",
      update.estimate < 0 ? "Q"
                          : update.working.rule->program.tables()[kFirstOwnTable + update.estimate],
      printable(world.state_name(update.state)), printable(world.action_name(update.action)),
      working, working.empty() ? "" : " = ", number_text(update.after));
}

}  // namespace

std::string move_sentence(const World& world, const Step& step, std::optional<Reason> reason) {
  constexpr std::array kReasons = {" (best)", " (tie)", " (explored)"};
  const char* ending = step.goal         ? ", goal"
                       : step.terminated ? ", the episode ends"
                       : step.truncated  ? ", cut off by the step limit"
                                         : "";
  return fmt::format("{}: {}{}{} → {}, reward {}{}", printable(world.state_name(step.state)),
                     printable(world.action_name(step.action)),
                     reason ? kReasons[static_cast<std::size_t>(*reason)] : "",
                     slipped(world, step.state, step.action, step.next) ? ", slipped" : "",
                     printable(world.state_name(step.next)), number_text(step.reward), ending);
}

std::string update_sentence(const World& world, const Update& update, double gamma) {
  using Kind = Update::Kind;
  if (update.kind == Kind::kWritten) return written_sentence(world, update);
  constexpr std::array kLeads = {"", "from its return: ", "by its trace: ", "replayed: "};
  std::string error = number_text(update.error);
  if (update.kind == Kind::kReturn) {
    error = fmt::format("{} - {}", number_text(update.target), operand_text(update.before));
  } else if (update.kind != Kind::kTrace) {
    error = fmt::format("{} + {} × {} - {}", number_text(update.reward), gamma,
                        operand_text(update.future), operand_text(update.before));
  }
  return fmt::format(
      "{}Q{}({}, {}) = {} + {} × ({}) = {}", kLeads[static_cast<std::size_t>(update.kind)],
      update.estimate < 0 ? "" : std::to_string(update.estimate + 1),
      printable(world.state_name(update.state)), printable(world.action_name(update.action)),
      number_text(update.before), number_text(update.alpha), error, number_text(update.after));
}

TextTracer::TextTracer(const Run& run, const TraceFilter& filter, Palette palette, Sink sink)
    : Tracer(filter),
      world_(*run.world),
      settings_(run.settings),
      palette_(palette),
      sink_(std::move(sink)),
      all_states_(filter.state ? std::vector{*filter.state}
                               : acting_states(world_, kMostRowsEachEpisode + 1)) {
  if (all_states_.size() > kMostRowsEachEpisode) all_states_.clear();
}

void TextTracer::on_traced(const TracedStep& step) {
  std::string text;
  if (step.episode != episode_) {
    episode_ = step.episode;
    text = '\n' + palette_(Ink::kBold, "Episode " + count_text(episode_));
    if (find_setting("epsilon").applies(settings_)) {
      text += fmt::format(" (epsilon {})", number_text(step.epsilon));
    }
    text += '\n';
  }
  text += paragraph(fmt::format("{:4}  ", step.number), move_sentence(world_, step, step.reason));
  for (const Update& update : step.updates) {
    text += paragraph("        ", update_sentence(world_, update, settings_.gamma));
    if (update.after != update.before && (update.estimate < 0 || update.working.rule == nullptr))
      changed_.insert(world_.model.pair(update.state, update.action));
  }
  table_due_ = true;
  sink_(text);
}

void TextTracer::on_episode(const Run& run) {
  if (!std::exchange(table_due_, false)) return;
  std::vector<State> states = all_states_;
  for (auto pair = changed_.begin(); all_states_.empty() && pair != changed_.end(); ++pair) {
    const auto state = static_cast<State>(*pair / world_.model.actions());
    if (states.empty() || states.back() != state) states.push_back(state);
  }
  const bool finished = run.totals().episodes >= episode_;
  sink_(fmt::format("\n  Q-table {} episode {}{} ({})\n", finished ? "after" : "partway through",
                    count_text(episode_),
                    finished ? ", return " + number_text(run.state.progress.episode_return) : "",
                    changed_.empty()      ? "no change"
                    : all_states_.empty() ? "rows with a * change only"
                                          : "* changed"));
  if (!states.empty()) {
    sink_(table_text(world_, run.q(), states, [&](auto pair) { return changed_.contains(pair); }));
  }
  changed_.clear();
}

}  // namespace qtab
