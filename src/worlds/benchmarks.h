#pragma once

// The worlds on which papers compare ways of exploring and learning.

#include "qtab/worlds/world.h"

namespace qtab {

World river_swim();
World deep_sea(std::size_t size, std::uint64_t seed);
World garnet(std::size_t states, std::size_t actions, std::size_t branching, std::uint64_t seed);

}  // namespace qtab
