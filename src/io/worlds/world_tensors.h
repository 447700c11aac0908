#pragma once

#include <array>

#include "io/codecs/safetensors.h"
#include "qtab/worlds/world.h"

namespace qtab {

/// Adds a world to a file, and holds the converted tensors until it is written.
class WorldTensors {
 public:
  WorldTensors(const World& world, TensorWriter& file);

 private:
  std::vector<std::array<double, 5>> effects_;
  std::vector<std::array<double, 2>> starts_;
  std::vector<std::array<double, 5>> steps_;
};

World world_from_tensors(const TensorReader& file);

/// A whole number in the metadata.
std::uint64_t stored_count(const TensorHeader& file, const std::string& key);

}  // namespace qtab
