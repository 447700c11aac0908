#include "view/report/recording.h"

#include <fmt/format.h>

#include <algorithm>

#include "qtab/view/trace_text.h"

namespace qtab::report {
namespace {

constexpr std::uint64_t kMostWholeEpisodes = 500;
constexpr std::size_t kMostUpdatesShown = 6;
constexpr std::size_t kLongestSentence = 240;
constexpr double kUsualStepBytes = 300;

/// Bytes that are released as the recording goes on, so that its start cannot use up its end's.
struct Allowance {
  double room;
  double head_start;  ///< The share that is there from the first.
  double spent = 0;

  bool has_credit(double share_done) const {
    return spent < room * (head_start + (1 - head_start) * share_done);
  }
};

std::uint64_t episodes_begun(const RunTotals& totals) {
  return totals.episodes + (totals.steps > totals.finished_steps ? 1 : 0);
}

/// The episodes worth showing, in order: all of a short run, else most densely the first.
std::vector<std::uint64_t> sampled_episodes(const RunTotals& end) {
  const std::uint64_t episodes = end.episodes;
  constexpr std::uint64_t kOpening = 12;
  constexpr int kByRatio = 50;
  constexpr int kByDifference = 25;
  std::set<std::uint64_t> sample;
  if (episodes_begun(end) > episodes) sample.insert(episodes_begun(end));
  const std::uint64_t whole = episodes <= kMostWholeEpisodes ? episodes : kOpening;
  for (std::uint64_t episode = 1; episode <= whole; ++episode) sample.insert(episode);
  if (whole == episodes) return {sample.begin(), sample.end()};
  const auto add_rounded = [&](double episode) {
    std::uint64_t unit = 1;
    while (episode >= 100.0 * unit) unit *= 10;
    sample.insert(static_cast<std::uint64_t>(episode) / unit * unit);
  };
  for (int i = 1; i < kByRatio; ++i) {
    add_rounded(kOpening * std::pow(1.0 * episodes / kOpening, 1.0 * i / kByRatio));
  }
  for (int i = 1; i < kByDifference; ++i) add_rounded(1.0 * episodes * i / kByDifference);
  sample.insert(episodes);
  return {sample.begin(), sample.end()};
}

class Recorder final : public Tracer {
 public:
  Recorder(const Run& replay, const RunTotals& end, const Board& board, const QTable& table,
           Scene& scene, double room)
      : Tracer({}),
        run_(replay),
        board_(board),
        table_(table),
        scene_(scene),
        all_episodes_(end.episodes),
        sample_(sampled_episodes(end)),
        short_run_(end.steps * kUsualStepBytes < room / 2),
        for_tables_{room / 2, 0.3},
        for_steps_{room / 2, short_run_ ? 1 : 0.4} {
    show_table("Before any training");
    take_frame();
    episodes_ = R"({"number":0,"first":0,"last":0})";
    on_episode(run_);
  }

  std::uint64_t next_episode(std::uint64_t /*finished*/) override {
    if (next_ == sample_.size()) return kNever;
    return sample_[next_] - (recording_ ? 0 : 1);
  }

  qtab::Observer* observer(std::uint64_t finished) override {
    return step_room_ > 0 ? Tracer::observer(finished) : nullptr;
  }

  void on_episode(const Run& run) override {
    if (recording_) end_episode();
    if (next_ < sample_.size() && sample_[next_] == run.totals().episodes + 1) begin_episode();
  }

  Recording finish() {
    if (recording_) end_episode();
    return {fmt::format(R"({{"episodes":[{}],"frames":[{}]}})", episodes_, frames_), coverage()};
  }

 private:
  Sight sight() const { return {run_.q(), run_.state.visits}; }

  double take_frame() {
    const std::string changes = scene_.take_changes();
    frames_ += (frame_count_++ > 0 ? ",\n" : "") + changes;
    return changes.size() + 2;
  }

  void show_table(const std::string& heading) {
    board_.paint(scene_, sight());
    table_.paint(scene_, sight());
    scene_.set({Field::kHeading}, heading);
    scene_.set({Field::kMove}, "");
    scene_.set({Field::kUpdates}, "");
  }

  void begin_episode() {
    const bool last = sample_[next_] >= all_episodes_;
    const double share_done = (next_ + 1.0) / sample_.size();
    if (!last && !for_tables_.has_credit(share_done)) {
      ++next_;
      return;
    }
    recording_ = true;
    began_ = run_.totals();
    first_frame_ = frame_count_;
    steps_kept_ = 0;
    if (!last && !for_steps_.has_credit(share_done)) return;
    // In a long run, one endless episode must not crowd out the rest.
    step_room_ = for_steps_.room / 10;
    if (short_run_) step_room_ = std::max(step_room_, for_steps_.room - for_steps_.spent);
    show_table(fmt::format("Episode {}, before its first step", count_text(sample_[next_])));
    for_tables_.spent += take_frame();
  }

  void on_traced(const TracedStep& step) override {
    if (step_room_ <= 0) return;
    const World& world = *run_.world;
    std::set<State> touched = {step.state};
    std::string updates;
    for (std::size_t i = 0; i < step.updates.size(); ++i) {
      touched.insert(step.updates[i].state);
      if (i >= kMostUpdatesShown) continue;
      updates +=
          clipped(update_sentence(world, step.updates[i], run_.settings.gamma), kLongestSentence) +
          '\n';
    }
    if (step.updates.size() > kMostUpdatesShown) {
      updates += "and " + counted(step.updates.size() - kMostUpdatesShown, "more update");
    }
    for (const State state : touched) {
      board_.paint_state(scene_, sight(), state);
      table_.paint_state(scene_, sight(), state);
    }
    board_.paint_agent(scene_, &step);
    scene_.set({Field::kHeading}, fmt::format("Episode {}, step {}", count_text(step.episode),
                                              count_text(step.number)));
    scene_.set({Field::kMove}, clipped(move_sentence(world, step, step.reason), kLongestSentence));
    scene_.set({Field::kUpdates}, updates.empty() ? "No update yet" : updates);
    const double bytes = take_frame();
    for_steps_.spent += bytes;
    step_room_ -= bytes;
    ++steps_kept_;
  }

  void end_episode() {
    const std::uint64_t number = sample_[next_++];
    const RunTotals& now = run_.totals();
    const std::uint64_t steps = now.steps - began_.steps;
    const bool finished = now.episodes == number;
    show_table(finished ? fmt::format("After episode {} of {}", count_text(number),
                                      count_text(all_episodes_))
                        : "At the end of training");
    scene_.set(
        {Field::kMove},
        fmt::format("{}{}, return {}{}",
                    finished ? "" : fmt::format("Episode {} got as far as  ", count_text(number)),
                    counted(steps, "step"), number_text(run_.state.progress.episode_return),
                    now.successes > began_.successes ? ", reached a goal" : ""));
    if (steps_kept_ < steps) {
      scene_.set({Field::kUpdates},
                 steps_kept_ == 0
                     ? "Its steps are not kept. The marks show all changes since the page before."
                     : fmt::format("Its first {} are kept.", counted(steps_kept_, "step")));
    }
    const std::string entry =
        fmt::format(R"(,{{"number":{},"first":{},"last":{}}})", number, first_frame_, frame_count_);
    episodes_ += entry;
    for_tables_.spent += take_frame() + entry.size();
    episodes_kept_ += finished ? 1 : 0;
    all_steps_kept_ += steps_kept_;
    recording_ = false;
    step_room_ = 0;
  }

  std::string coverage() const {
    if (all_steps_kept_ == run_.totals().steps) return "The page keeps every episode and step.";
    return fmt::format("The page keeps {} and {} of the {}; qtab trace shows any other.",
                       episodes_kept_ == all_episodes_
                           ? "every episode"
                           : fmt::format("{} of the {}, most densely at the start,", episodes_kept_,
                                         counted(all_episodes_, "episode")),
                       count_text(all_steps_kept_), counted(run_.totals().steps, "step"));
  }

  const Run& run_;
  const Board& board_;
  const QTable& table_;
  Scene& scene_;
  std::uint64_t all_episodes_;
  std::vector<std::uint64_t> sample_;
  std::size_t next_ = 0;  ///< In `sample_`: the episode being recorded, else the next to be.
  bool short_run_;
  Allowance for_tables_;
  Allowance for_steps_;

  bool recording_ = false;
  RunTotals began_{};
  std::size_t first_frame_ = 0;
  std::uint64_t steps_kept_ = 0;
  double step_room_ = 0;

  std::string episodes_;
  std::string frames_;
  std::size_t frame_count_ = 0;
  std::uint64_t episodes_kept_ = 0;
  std::uint64_t all_steps_kept_ = 0;
};

}  // namespace

std::optional<Recording> record_training(const Run& run, const Board& board, const QTable& table,
                                         Scene& scene, std::size_t room, const StopFlag* stop) {
  Run replay = rewind(run);
  Recorder recorder(replay, run.totals(), board, table, scene, room);
  if (train(replay, {.stop = stop, .watchers = {&recorder}}).interrupted) throw Interrupted();
  if (replay.q() != run.q()) return std::nullopt;
  return recorder.finish();
}

}  // namespace qtab::report
