#include "qtab/io/results/agent_file.h"

#include <gmock/gmock.h>

#include "qtab/algorithms/registry.h"
#include "qtab/io/worlds/open_world.h"
#include "qtab/run/train.h"
#include "support/refusal.h"

namespace qtab {
namespace {

std::string agent_bytes(Algorithm algorithm) {
  Run run = start_run(std::make_shared<World>(open_world("Grid3x3")),
                      {.algorithm = algorithm, .steps = 11});
  train(run);
  std::string bytes;
  write_agent(run, [&](std::string_view part) { bytes += part; });
  return bytes;
}

TEST(AgentFile, EveryCutIsRefused) {
  const std::string bytes = agent_bytes(Algorithm::kDynaQ);
  for (std::size_t length = 9; length < bytes.size(); length += 37) {
    EXPECT_THAT(refusal([&] { parse_agent(bytes.substr(0, length), "cut"); }),
                ::testing::HasSubstr("cut short"));
  }
}

struct Before {
  std::uint64_t steps;
  static void fields(auto visit, auto& self) { visit("steps", self.steps); }
};
struct After {
  double regret;
  std::uint64_t steps;
  static void fields(auto visit, auto& self) {
    visit("regret", self.regret);
    visit("steps", self.steps);
  }
};

TEST(AgentFile, ARecordCanGainAFieldAndOldArraysStillOpen) {
  NamedArrays named;
  named.put<Before>("totals", std::vector<Before>{{3}, {4}});
  const std::vector<After> records = named.take<After>("totals");
  ASSERT_EQ(records.size(), 2U);
  EXPECT_EQ(records[1].steps, 4U);
  EXPECT_EQ(records[1].regret, 0);
}

TEST(AgentFile, AnArrayThatIsLostOrUnknownIsRefused) {
  const auto fault_after = [](const std::string& from, const std::string& to) {
    std::string bytes = agent_bytes(Algorithm::kSarsa);
    bytes.replace(bytes.find(from), from.size(), to);
    return refusal([&] { parse_agent(bytes, "edited"); });
  };
  EXPECT_THAT(fault_after("progress.alpha", "progress.omega"),
              ::testing::HasSubstr("'progress.omega', which this qtab does not know"));
  EXPECT_THAT(fault_after("progress.alpha", "progress_alpha"), ::testing::HasSubstr("damaged"));
}

TEST(AgentFile, DamageIsRefusedOrHarmless) {
  int refused = 0;
  auto stream = seeded_stream(1, StreamUse::kPlay);
  for (const auto algorithm : {Algorithm::kSarsaLambda, Algorithm::kDoubleQ,
                               Algorithm::kPrioritizedSweeping, Algorithm::kNStepSarsa}) {
    const std::string bytes = agent_bytes(algorithm);
    for (int trial = 0; trial < 300; ++trial) {
      std::string damaged = bytes;
      damaged[stream.next() % bytes.size()] ^= static_cast<char>(1 << stream.next() % 8);
      const std::string message = refusal([&] {
        qtab::Run run = parse_agent(damaged, "damaged");
        resume_with(run, {{"steps", "20"}});
        train(run);
      });
      refused += message.empty() ? 0 : 1;
    }
  }
  EXPECT_GT(refused, 300);
}

}  // namespace
}  // namespace qtab
