#include "backends/scalar/sampled_world.h"

#include "qtab/backends/detail/loop.h"

namespace qtab {

Stepper stepper_in(const Sampler& sampler) {
  return [&sampler](RunState& run, const StepRequest& request) {
    Progress<Scalar>& progress = run.progress;
    if (progress.totals.steps == 0 && !request.pause.reached_by(progress.totals)) {
      progress.state = SampledWorld(sampler).first_start(progress.world_stream);
    }
    advance_in<true>(run, SampledWorld(sampler), request);
  };
}

}  // namespace qtab
