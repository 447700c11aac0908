#include "qtab/run/train.h"

#include <gtest/gtest.h>

#include "qtab/io/worlds/open_world.h"
#include "qtab/run/trace.h"

namespace qtab {
namespace {

struct Counter : Tracer {
  using Tracer::Tracer;
  void on_traced(const TracedStep& step) override { updates += step.updates.size(); }
  std::size_t updates = 0;
};

TEST(Train, EveryTracerSeesAllThatItSelects) {
  qtab::Run run = start_run(std::make_shared<World>(open_world("Grid3x3")), {.episodes = 5});
  Counter all(TraceFilter{});
  Counter late({.episodes = {4, 5}});
  train(run, {.watchers = {&all, &late}});
  // Every way across this grid takes four steps.
  EXPECT_EQ(all.updates, 20U);
  EXPECT_EQ(late.updates, 8U);
}

}  // namespace
}  // namespace qtab
