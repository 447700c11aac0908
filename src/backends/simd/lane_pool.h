#pragma once

#include <cstdlib>
#include <memory>

#include "backends/backend.h"
#include "backends/simd/kernel.h"
#include "qtab/learn/detail/progress.h"

namespace qtab {

/// The back end whose slots are the lanes of a kernel, for runs with equal loop flags. Lanes of the
/// last vector that hold no run step on with a table of their own, which nothing reads.
class LanePool final : public Backend {
 public:
  static bool supports(Algorithm algorithm);
  static std::size_t bytes_per_lane(const Model& model, const LoopFlags& flags);

  LanePool(const Kernel& kernel, const Model& model, const Sampler& sampler, const LoopFlags& flags,
           std::size_t capacity);

  void start(std::size_t lane, const Settings& settings) override;
  void remove(std::size_t lane) override;
  void set_pause(std::size_t lane, Pause pause) override { write(lane, kPauseAt, pause); }
  std::span<const std::size_t> advance() override;

  RunTotals totals(std::size_t lane) const override { return read<RunTotals>(lane, kTotalsAt); }
  double episode_return(std::size_t lane) const override {
    return read<double>(lane, offsetof(Run, progress.episode_return));
  }
  Rows values(std::size_t lane) const override { return {table(lane), block_.stride}; }
  RunState extract(std::size_t lane, const Settings& settings) const override;

 private:
  using Run = LaneRun<Scalar>;
  using Memory = std::unique_ptr<double, void (*)(void*)>;
  static constexpr std::size_t kTotalsAt = offsetof(Run, progress.totals);
  static constexpr std::size_t kPauseAt = offsetof(Run, pause);

  static Memory allocate(std::size_t numbers);
  void set_idle(std::size_t lane);
  const double* table(std::size_t lane) const;
  std::size_t estimate_offset(std::size_t estimate, std::size_t action) const;
  std::vector<double> plane(std::size_t lane, std::size_t offset, std::size_t apart = 1) const;

  std::uint64_t* word(std::size_t lane, std::size_t byte) const {
    const std::size_t vector = lane >> std::countr_zero(kernel_.lanes);
    return static_cast<std::uint64_t*>(block_.runs) + (lane & (kernel_.lanes - 1)) +
           (vector * sizeof(Run) + byte) / 8 * kernel_.lanes;
  }

  template <class Part>
  Part read(std::size_t lane, std::size_t byte = 0) const {
    std::array<std::uint64_t, sizeof(Part) / 8> words{};
    const std::uint64_t* first = word(lane, byte);
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = first[i * kernel_.lanes];
    return std::bit_cast<Part>(words);
  }

  template <class Part>
  void write(std::size_t lane, std::size_t byte, const Part& part) {
    const auto words = std::bit_cast<std::array<std::uint64_t, sizeof(Part) / 8>>(part);
    std::uint64_t* first = word(lane, byte);
    for (std::size_t i = 0; i < words.size(); ++i) first[i * kernel_.lanes] = words[i];
  }

  const Kernel& kernel_;
  const Model& model_;
  const Sampler& sampler_;
  LaneBlock block_;
  std::size_t estimates_;
  std::size_t size_ = 0;
  std::size_t lanes_filled_ = 0;
  std::size_t table_spacing_;
  Memory tables_;
  Memory runs_;
  Memory scratch_;
  Memory rule_values_;
  std::vector<double> first_table_;
  double first_value_ = 0;
  std::vector<std::size_t> paused_;
};

}  // namespace qtab
