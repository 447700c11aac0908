#pragma once

#include <functional>

#include "qtab/backends/run_state.h"
#include "qtab/learn/events.h"

namespace qtab {

/// What to do next with a single run: go on with these settings until `pause`.
struct StepRequest {
  const Settings& settings;
  Pause pause;
  std::optional<StateAction> watched = {};
  Observer* observer = nullptr;
};

/// Takes a single run's steps in some world.
using Stepper = std::function<void(RunState&, const StepRequest&)>;

}  // namespace qtab
