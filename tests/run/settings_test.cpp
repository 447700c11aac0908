#include "qtab/run/setting_table.h"

#include <gmock/gmock.h>

#include <cmath>

#include "qtab/algorithms/registry.h"
#include "qtab/model/errors.h"
#include "support/refusal.h"

namespace qtab {
namespace {

using ::testing::HasSubstr;

std::string refusal_of_setting(const std::string& name, const std::string& value) {
  return refusal([&] { with_assignments({}, {{name, value}}); });
}

TEST(Settings, ValuesOutOfRangeAreRefusedByName) {
  EXPECT_EQ(refusal_of_setting("alpha", "0"),
            "alpha must be a number above 0 and at most 1, not '0'");
  for (const char* value : {"inf", "-inf", "nan", "1e999", "", "0.1x", "0,5"}) {
    EXPECT_THAT(refusal_of_setting("q_init", value), HasSubstr("q_init must be")) << value;
  }
  for (const char* value : {"0", "-1", "1.5", "1e16", "99999999999999999999"}) {
    EXPECT_THAT(refusal_of_setting("episodes", value), HasSubstr("whole number")) << value;
  }
  EXPECT_THAT(refusal_of_setting("algorithm", "qlearning"), HasSubstr("did you mean 'q-learning'"));
  EXPECT_THAT(refusal([] { check_settings({.gamma = NAN}); }), HasSubstr("gamma must"));
}

TEST(Settings, WhatNoAlgorithmDeclaresIsRefused) {
  const auto fault_of = [](const Settings& given) {
    return refusal([&] { check_settings(given); });
  };
  EXPECT_THAT(fault_of({.algorithm = static_cast<Algorithm>(99)}), HasSubstr("no algorithm"));
  EXPECT_THAT(fault_of({.parameters = {{"kapa", 1}}}), HasSubstr("unknown setting 'kapa'"));
  EXPECT_THAT(fault_of({.parameters = {{"lambda", 0.5}}}), HasSubstr("is a member of Settings"));
}

TEST(Messages, AFrontEndRespellsTheSettingsAndNothingElse) {
  try {
    with_assignments({}, {{"max_steps", "max_steps"}});
    FAIL();
  } catch (const InputError& error) {
    EXPECT_EQ(respelled(error.what(), error.mentions, as_flag),
              "--max-steps must be a whole number from 1 to 1e15, not 'max_steps'");
  }
  const Message advice = "Try " + mention("q_init", "-1") + " or " + mention("exact", "true");
  EXPECT_EQ(advice.text, "Try q_init=-1 or exact=true");
  EXPECT_EQ(respelled(advice.text, advice.mentions, as_flag), "Try --q-init -1 or --exact");
}

TEST(Settings, AreReadAsPeopleTypeThem) {
  const Settings settings = with_assignments({.alpha = 0.5}, {{"steps", "1e6"},
                                                              {"max-steps", "1_000"},
                                                              {"algorithm", "Double_Q"},
                                                              {"alpha", "auto"},
                                                              {"seed", "9007199254740993"},
                                                              {"gamma", ".9"}});
  EXPECT_EQ(settings, (Settings{.algorithm = Algorithm::kDoubleQ,
                                .gamma = 0.9,
                                .steps = 1'000'000,
                                .max_steps = 1000,
                                .seed = 9007199254740993}));
}

}  // namespace
}  // namespace qtab
