#include "qtab/io/results/step_json.h"

#include <fmt/compile.h>

#include "io/codecs/number_text.h"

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
  if (update.estimate >= 0) text += ",\"table\":" + std::to_string(update.estimate);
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
  constexpr std::array kKinds = {"step", "return", "trace", "planned"};
  line_.clear();
  append_step_json(line_, step, step.episode, step.number);
  line_ += step.reason == Reason::kExplored ? ",\"explored\":true" : ",\"explored\":false";
  line_ += step.reason == Reason::kTie ? ",\"tie\":true" : ",\"tie\":false";

  // The step's own keys describe its own pair's update, if that comes first; the rest are listed.
  std::span others = step.updates;
  if (!others.empty() && others[0].state == step.state && others[0].action == step.action &&
      (others[0].kind == Update::Kind::kStep || others.size() == 1)) {
    append_update(line_, others[0]);
    others = others.subspan(1);
  } else {
    line_ += R"(,"alpha":null,"q_before":null,"target":null,"error":null,"q_after":null)";
  }
  for (const Update& update : others) {
    fmt::format_to(std::back_inserter(line_),
                   FMT_COMPILE("{}{{\"kind\":\"{}\",\"state\":{},\"action\":{}"),
                   &update == others.data() ? ",\"updates\":[" : ",",
                   kKinds[static_cast<std::size_t>(update.kind)], update.state, update.action);
    append_update(line_, update);
    line_ += '}';
  }
  sink_(line_ += others.empty() ? "}\n" : "]}\n");
}

}  // namespace qtab
