#include "qtab/algorithms/registry.h"

#include "qtab/model/errors.h"

namespace qtab {
namespace {

#define QTAB_TRAITS(Name) PartsOf<Name>::kTraits,
constexpr std::array kRegistered = {QTAB_ALGORITHMS(QTAB_TRAITS)};
#undef QTAB_TRAITS

constexpr bool names_differ() {
  for (std::size_t i = 0; i < kRegistered.size(); ++i) {
    for (std::size_t j = 0; j < i; ++j) {
      if (kRegistered[i].name == kRegistered[j].name) return false;
    }
  }
  return true;
}
static_assert(names_differ(), "two algorithms have the same name");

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
