#pragma once

#include <set>

#include "qtab/io/codecs/files.h"
#include "qtab/run/trace.h"
#include "qtab/view/text.h"

namespace qtab {

/// "S00: right → S01, reward -1", with why the action was taken if that is given.
std::string move_sentence(const World& world, const Step& step,
                          std::optional<Reason> reason = std::nullopt);

/// An update as a teacher would write it, with the numbers filled in.
std::string update_sentence(const World& world, const Update& update, double gamma);

/// Writes each step with its arithmetic, and the Q-table after each episode.
class TextTracer : public Tracer {
 public:
  TextTracer(const Run& run, const TraceFilter& filter, Palette palette, Sink sink);

  /// Shows the table, if any step has been shown since the last one.
  void on_episode(const Run& run) override;

 private:
  void on_traced(const TracedStep& step) override;

  const World& world_;
  const Settings& settings_;
  Palette palette_;
  Sink sink_;
  std::vector<State> all_states_;  ///< Empty if there are too many to show each time.
  std::set<std::size_t> changed_;
  std::uint64_t episode_ = 0;
  bool table_due_ = false;
};

}  // namespace qtab
