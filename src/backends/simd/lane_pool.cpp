#include "backends/simd/lane_pool.h"

#include <algorithm>

#include "backends/scalar/sampled_world.h"
#include "model/huge_pages.h"
#include "qtab/algorithms/registry.h"
#include "rules/compiled_rule.h"

namespace qtab {
namespace {

constexpr std::size_t kNumbersPerLine = 8;
constexpr std::size_t kCacheBytes = std::size_t{1} << 20;  // A usual second-level cache.

std::size_t round_up(std::size_t count, std::size_t unit) {
  return (count + unit - 1) / unit * unit;
}

LaneBlock table_layout(const Model& model, const LoopFlags& flags) {
  LaneBlock block{};
  block.flags = flags;
  block.stride = block.width = std::max<std::size_t>(round_up(model.actions(), 2), 4);
  block.states = model.states();
  if (flags.alpha_by_visits || flags.exploration == Exploration::kUcb ||
      (flags.rule != nullptr && flags.rule->reads_visits)) {
    block.visits_offset = block.stride;
    block.stride += block.width;
  }
  if (const std::size_t estimates = traits_of(flags.algorithm).estimates) {
    block.estimates_offset = block.stride;
    block.stride += estimates * block.width;
  }
  return block;
}

}  // namespace

bool LanePool::supports(Algorithm algorithm) {
  return with_algorithm(algorithm, []<class A>(A) { return !HasMemory<A>; });
}

std::size_t LanePool::bytes_per_lane(const Model& model, const LoopFlags& flags) {
  return model.states() * table_layout(model, flags).stride * sizeof(double);
}

LanePool::Memory LanePool::allocate(std::size_t numbers) {
  const std::size_t alignment = numbers * sizeof(double) >= kHugePage / 8 ? kHugePage : 64;
  const std::size_t bytes = round_up(numbers * sizeof(double), alignment);
  Memory memory(static_cast<double*>(std::aligned_alloc(alignment, bytes)), std::free);
  if (!memory) throw std::bad_alloc();
  prefer_huge_pages(memory.get(), bytes);
  return memory;
}

LanePool::LanePool(const Kernel& kernel, const Model& model, const Sampler& sampler,
                   const LoopFlags& flags, std::size_t capacity)
    : kernel_(kernel),
      model_(model),
      sampler_(sampler),
      block_(table_layout(model, flags)),
      estimates_(traits_of(flags.algorithm).estimates),
      // An odd number of cache lines apart, the same state of each table falls in another set.
      table_spacing_(round_up(model.states() * block_.stride, 2 * kNumbersPerLine) +
                     kNumbersPerLine),
      tables_(allocate(round_up(capacity, kernel.lanes) * table_spacing_)),
      runs_(allocate(round_up(capacity, kernel.lanes) * sizeof(Run) / sizeof(double))),
      scratch_(allocate((round_up(capacity, kernel.lanes) + (1 + estimates_) * kernel.lanes) *
                        block_.width)),
      rule_values_(
          allocate(flags.rule == nullptr ? 1 : kMaxLanes * flags.rule->room(block_.width))) {
  block_.rule_values = rule_values_.get();
  block_.world = sampler.view;
  block_.prefetch_rows = capacity * table_spacing_ * sizeof(double) > 4 * kCacheBytes;
  block_.prefetch_moves = sampler.bytes() > kCacheBytes / 4;
  block_.tables = tables_.get();
  block_.runs = runs_.get();
  block_.scratch = scratch_.get();
  for (std::size_t lane = 0; lane < round_up(capacity, kernel.lanes); ++lane) {
    write(lane, offsetof(Run, table), std::uint64_t{lane * table_spacing_});
  }
}

void LanePool::start(std::size_t lane, const Settings& settings) {
  if (first_table_.empty() || first_value_ != settings.q_init.value()) {
    first_value_ = *settings.q_init;
    first_table_.assign(table_spacing_, 0);
    for (State state = 0; state < model_.states(); ++state) {
      double* row = &first_table_[state * block_.stride];
      for (std::size_t a = 0; a < block_.width; ++a) {
        const bool allowed = a < model_.actions() && model_.allowed(state, static_cast<Action>(a));
        row[a] = allowed ? first_value_ : kForbidden;
        for (std::size_t i = 0; i < estimates_; ++i) row[estimate_offset(i, a)] = row[a];
      }
    }
  }
  Run run{first_progress(settings),
          hyperparameters_of(settings),
          {},
          read<std::uint64_t>(lane, offsetof(Run, table))};
  run.progress.state = SampledWorld(sampler_).first_start(run.progress.world_stream);
  std::copy(first_table_.begin(), first_table_.end(), block_.tables + run.table);
  write(lane, 0, run);
  size_ = std::max(size_, lane + 1);
  lanes_filled_ = std::max(lanes_filled_, size_);
}

void LanePool::set_idle(std::size_t lane) { set_pause(lane, {kNever, kNever}); }

void LanePool::remove(std::size_t lane) {
  const auto ended = read<Run>(lane);
  write(lane, 0, read<Run>(--size_));
  write(size_, 0, ended);
  set_idle(size_);
}

std::span<const std::size_t> LanePool::advance() {
  block_.vectors = round_up(size_, kernel_.lanes) / kernel_.lanes;
  for (; lanes_filled_ < block_.vectors * kernel_.lanes; ++lanes_filled_) {
    auto filler = read<Run>(0);
    filler.table = read<std::uint64_t>(lanes_filled_, offsetof(Run, table));
    std::copy(first_table_.begin(), first_table_.end(), block_.tables + filler.table);
    write(lanes_filled_, 0, filler);
    set_idle(lanes_filled_);
  }
  paused_.clear();
  auto bits = kernel_.advance(block_, std::max<std::size_t>((1 << 16) / block_.width, 1));
  for (; bits != 0; bits -= std::bit_floor(bits)) paused_.push_back(std::bit_width(bits) - 1);
  return paused_;
}

const double* LanePool::table(std::size_t lane) const {
  return block_.tables + read<std::uint64_t>(lane, offsetof(Run, table));
}

std::size_t LanePool::estimate_offset(std::size_t estimate, std::size_t action) const {
  return block_.estimates_offset + (block_.flags.rule != nullptr ? estimate * block_.width + action
                                                                 : action * estimates_ + estimate);
}

std::vector<double> LanePool::plane(std::size_t lane, std::size_t offset, std::size_t apart) const {
  std::vector<double> values(model_.pairs());
  const double* rows = table(lane) + offset;
  for (State state = 0; state < model_.states(); ++state) {
    for (std::size_t a = 0; a < model_.actions(); ++a) {
      values[model_.pair(state, 0) + a] = rows[state * block_.stride + a * apart];
    }
  }
  return values;
}

RunState LanePool::extract(std::size_t lane, const Settings& settings) const {
  RunState run = first_state(settings, model_.actions(), plane(lane, 0));
  // A run alone draws its first start with its first step, so it must not be drawn already.
  if (totals(lane).steps > 0) run.progress = read<Run>(lane).progress;
  if (block_.visits_offset != 0) run.visits = plane(lane, block_.visits_offset);
  for (std::size_t i = 0; i < run.estimates.size(); ++i) {
    const std::size_t first = estimate_offset(i, 0);
    run.estimates[i] = Table(model_.actions(), plane(lane, first, estimate_offset(i, 1) - first));
  }
  return run;
}

}  // namespace qtab
