#include "qtab/run/play.h"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "chosen_policy.h"
#include "qtab/io/results/step_json.h"
#include "qtab/view/policy_text.h"
#include "qtab/view/trace_text.h"

namespace qtab::cli {
namespace {

/// Shows steps as lines, or on a terminal as a map that is drawn over itself.
class Stage {
 public:
  Stage(const World& world, Console& console, double delay)
      : world_(world), console_(console), delay_(console.on_terminal ? delay : 0) {}

  void show(const Step& step, std::uint64_t episode, std::uint64_t number) {
    if (number == 1) {
      return_ = 0;
      lines_drawn_ = 0;
      console_.print(console_.palette(Ink::kBold, fmt::format("Episode {}", episode)) + '\n');
      if (animated()) draw(step.state, "");
    }
    return_ += step.reward;
    const std::string line = paragraph(fmt::format("{:4}  ", number), move_sentence(world_, step));
    animated() ? draw(step.next, line) : pause_on(line);
    if (!step.terminated && !step.truncated) return;
    const char* outcome = step.goal ? "Reached the goal" : step.terminated ? "Ended" : "Cut off";
    console_.print(fmt::format("{} after {}, with return {}.\n\n", outcome, counted(number, "step"),
                               number_text(return_)));
  }

 private:
  bool animated() const { return console_.on_terminal && fits_a_screen(world_); }

  void draw(State state, const std::string& caption) {
    const std::string frame = frame_text(world_, state, console_.palette) + caption;
    if (lines_drawn_ > 0) console_.print(fmt::format("\x1b[{}A\x1b[J", lines_drawn_));
    lines_drawn_ = std::count(frame.begin(), frame.end(), '\n');
    pause_on(frame);
  }

  void pause_on(const std::string& text) const {
    console_.print(text);
    if (delay_ == 0) return;
    flush_output();
    std::this_thread::sleep_for(std::chrono::duration<double>(delay_));
  }

  const World& world_;
  Console& console_;
  double delay_;
  double return_ = 0;
  std::size_t lines_drawn_ = 0;
};

void run_play(const Arguments& arguments, Console& console) {
  const ChosenPolicy chosen = open_policy(arguments);
  console.warn(chosen.warnings);
  const Model& model = chosen.world->model;
  const PlayOptions options{arguments.count("--episodes", 1, 1, kMaxCount),
                            *chosen.settings.max_steps, chosen.settings.seed};
  Stage stage(*chosen.world, console, arguments.number("--delay", 0.15, 0, 5));
  std::uint64_t successes = 0;
  const char* separator = "{\"steps\":[";
  play(model, greedy_policy(chosen.q, model.actions()), options,
       [&](const Step& step, std::uint64_t episode, std::uint64_t number) {
         successes += step.goal ? 1 : 0;
         if (console.json) {
           std::string text = std::exchange(separator, ",");
           append_step_json(text, step, episode, number);
           console.print(text + (step.goal ? ",\"goal\":true}" : ",\"goal\":false}"));
         } else {
           stage.show(step, episode, number);
         }
         return !stop_flag;
       });
  if (stop_flag) throw Interrupted();
  if (console.json) return console.print("]}\n");
  if (!model.names_goals()) return;
  console.print(
      fmt::format("{} of {} reached a goal.\n", successes, counted(options.episodes, "episode")));
}

}  // namespace

Command play_command() {
  std::vector<Flag> flags = policy_flags();
  flags.push_back({"--episodes", "N", "Episodes to play [1]"});
  flags.push_back({"--delay", "SECONDS", "The pause after each step on a terminal [0.15]"});
  return {"play",
          "Watch a saved agent or the random policy move, with no learning",
          "[FILE] [WORLD]",
          2,
          {"play agent.safetensors", "play --random FrozenLake-v1 --episodes 10 --seed 3"},
          flags,
          {"max_steps", "seed"},
          run_play};
}

}  // namespace qtab::cli
