#pragma once

#include <span>

#include "qtab/backends/run_state.h"

namespace qtab {

/// Holds runs in slots numbered from 0, and steps them. Every back end gives a run the same bits.
/// `run/driver.h` says when they pause, and what is measured there.
class Backend {
 public:
  /// A table where it lies, whose rows start `stride` numbers apart.
  struct Rows {
    const double* first;
    std::size_t stride;
  };

  virtual ~Backend() = default;

  /// Starts a run in a slot, which must be in use or the first that is not.
  virtual void start(std::size_t slot, const Settings& settings) = 0;
  /// Ends a slot's run. The run in the last slot takes its place.
  virtual void remove(std::size_t slot) = 0;

  virtual void set_pause(std::size_t slot, Pause pause) = 0;
  /// Steps the runs until one reaches its pause, or for a moment at most. Returns slots to look at,
  /// highest first; every run that is at its pause is among them.
  virtual std::span<const std::size_t> advance() = 0;

  virtual RunTotals totals(std::size_t slot) const = 0;
  /// Of the episode that the last step belonged to.
  virtual double episode_return(std::size_t slot) const = 0;
  virtual Rows values(std::size_t slot) const = 0;
  /// A copy that can go on in another back end. Its visits are 0 if its settings never read them.
  virtual RunState extract(std::size_t slot, const Settings& settings) const = 0;
};

}  // namespace qtab
