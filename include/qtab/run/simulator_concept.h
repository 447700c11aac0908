#pragma once

#include <cmath>
#include <concepts>

#include "qtab/learn/detail/scalar.h"
#include "qtab/learn/events.h"

namespace qtab {

/// A world that is stepped and not tabulated. It may also have `mask(State)` or `mask()`, which
/// gives one flag an action for the state that it is in, or none if all are allowed.
template <class S>
concept Simulator = requires(S& simulator, Action action) {
  { simulator.reset() } -> std::convertible_to<State>;
  { simulator.step(action) } -> std::convertible_to<Transition>;
};

using ActionMask = std::span<const std::uint8_t>;

/// Whether it has a member named `mask`, even a private or an overloaded one.
template <class S>
constexpr bool names_a_mask() {
  if constexpr (std::is_class_v<S> && !std::is_final_v<S>) {
    struct Rival {
      int mask;
    };
    // The name is ambiguous here just if both bases have it.
    struct Both : S, Rival {};
    return !requires { &Both::mask; };
  } else {
    return requires { &S::mask; };
  }
}

template <Simulator S>
QTAB_INLINE decltype(auto) mask_of([[maybe_unused]] S& simulator, [[maybe_unused]] State state) {
  if constexpr (requires { ActionMask(simulator.mask(state)); }) {
    return simulator.mask(state);
  } else if constexpr (requires { ActionMask(simulator.mask()); }) {
    return simulator.mask();
  } else {
    static_assert(!names_a_mask<S>(),
                  "a simulator's mask must be a public function, mask() or mask(qtab::State), that "
                  "gives one std::uint8_t an action, in an array, a vector or a span");
    return ActionMask();
  }
}

[[noreturn]] void refuse_transition(const Transition& transition, std::size_t states);

QTAB_INLINE void check_transition(const Transition& transition, std::size_t states) {
  if (transition.next >= states || !(std::abs(transition.reward) <= kMaxMagnitude)) [[unlikely]] {
    refuse_transition(transition, states);
  }
}

}  // namespace qtab
