#include "qtab/io/results/step_json.h"

#include <fmt/compile.h>

#include <utility>

#include "io/codecs/number_text.h"
#include "rules/compiled_rule.h"

namespace qtab {
namespace {

void append_update(std::string& text, const Update& update) {
  for (const auto& [key, value] : {std::pair<std::string_view, double>{",\"alpha\":", update.alpha},
                                   {",\"q_before\":", update.before},
                                   {",\"target\":", update.target},
                                   {",\"error\":", update.error},
                                   {",\"q_after\":", update.after}}) {
    append_number(text += key, value, "null");
  }
  if (update.estimate < 0) return;
  const CompiledRule* rule = update.working.rule;
  text += ",\"table\":";
  text += rule == nullptr ? std::to_string(update.estimate)
                          : '"' + rule->program.tables()[kFirstOwnTable + update.estimate] + '"';
}

/// The update of the step's own pair, if that comes first, or the last that a rule wrote to q.
const Update* own_update(const TracedStep& step) {
  const Update* own = nullptr;
  for (const Update& update : step.updates) {
    const bool first = &update == step.updates.data();
    const bool fits =
        update.kind == Update::Kind::kWritten
            ? update.estimate < 0
            : first && (update.kind == Update::Kind::kStep || step.updates.size() == 1);
    if (fits && update.state == step.state && update.action == step.action) own = &update;
  }
  return own;
}

}  // namespace

void append_step_json(std::string& text, const Step& step, std::uint64_t episode,
                      std::uint64_t number) {
  fmt::format_to(std::back_inserter(text),
                 FMT_COMPILE("{{\"episode\":{},\"step\":{},\"state\":{},\"action\":{},"
                             "\"next_state\":{},\"terminated\":{},\"truncated\":{},\"reward\":"),
                 episode, number, step.state, step.action, step.next, step.terminated,
                 step.truncated);
  append_number(text, step.reward, "null");
}

void JsonTracer::on_traced(const TracedStep& step) {
  constexpr std::array kKinds = {"step", "return", "trace", "planned", "written"};
  line_.clear();
  append_step_json(line_, step, step.episode, step.number);
  line_ += step.reason == Reason::kExplored ? ",\"explored\":true" : ",\"explored\":false";
  line_ += step.reason == Reason::kTie ? ",\"tie\":true" : ",\"tie\":false";

  // The step's own keys describe one update, and the rest are listed.
  const Update* own = own_update(step);
  if (own != nullptr) {
    append_update(line_, *own);
  } else {
    line_ += R"(,"alpha":null,"q_before":null,"target":null,"error":null,"q_after":null)";
  }
  bool listing = false;
  for (const Update& update : step.updates) {
    if (&update == own) continue;
    fmt::format_to(std::back_inserter(line_),
                   FMT_COMPILE("{}{{\"kind\":\"{}\",\"state\":{},\"action\":{}"),
                   std::exchange(listing, true) ? "," : ",\"updates\":[",
                   kKinds[static_cast<std::size_t>(update.kind)], update.state, update.action);
    append_update(line_, update);
    line_ += '}';
  }
  sink_(line_ += listing ? "]}\n" : "}\n");
}

}  // namespace qtab
