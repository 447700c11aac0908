#include "qtab/run/simulator.h"

#include <fmt/format.h>

#include "qtab/model/errors.h"

namespace qtab {

void refuse_transition(const Transition& transition, std::size_t states) {
  if (transition.next >= states) {
    throw InputError(fmt::format("state {} is not from 0 to {}",
                                 static_cast<std::int32_t>(transition.next), states - 1));
  }
  throw InputError(
      fmt::format("reward {} is not a number from -1e100 to 1e100", transition.reward));
}

}  // namespace qtab
