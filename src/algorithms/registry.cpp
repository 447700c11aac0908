#include "qtab/algorithms/registry.h"

#include <algorithm>

namespace qtab {
namespace {

#define QTAB_TRAITS(Name) PartsOf<Name>::kTraits,
constexpr std::array kRegistered = {QTAB_ALGORITHMS(QTAB_TRAITS)};
#undef QTAB_TRAITS

constexpr bool has_own_name(const Traits& one) {
  const auto namesake = [&](const Traits& other) { return other.name == one.name; };
  return std::count_if(kRegistered.begin(), kRegistered.end(), namesake) == 1;
}
static_assert(std::all_of(kRegistered.begin(), kRegistered.end(), has_own_name));

constexpr bool defaults_are_in_range(const Traits& algorithm) {
  return std::all_of(algorithm.parameters.begin(), algorithm.parameters.end(), [](auto& setting) {
    if (setting.source.index() > 1) return true;
    const double usual =
        setting.source.index() == 0 ? std::get<0>(setting.source) : std::get<1>(setting.source);
    return setting.least <= usual && usual <= setting.most;
  });
}
static_assert(std::all_of(kRegistered.begin(), kRegistered.end(), defaults_are_in_range));

}  // namespace

void refuse_algorithm(Algorithm algorithm) {
  throw InputError("there is no algorithm number " + std::to_string(static_cast<int>(algorithm)));
}

std::span<const Traits> all_algorithms() { return kRegistered; }

const Traits& traits_of(Algorithm algorithm) {
  const auto number = static_cast<std::size_t>(algorithm);
  if (number >= kRegistered.size()) refuse_algorithm(algorithm);
  return kRegistered[number];
}

double value_in(const Settings& settings, const Parameter& parameter) {
  return std::visit(
      [&](auto source) -> double {
        if constexpr (std::is_member_pointer_v<decltype(source)>) {
          return settings.*source;
        } else {
          const auto given = settings.parameters.find(parameter.name);
          return given == settings.parameters.end() ? source : given->second;
        }
      },
      parameter.source);
}

}  // namespace qtab
