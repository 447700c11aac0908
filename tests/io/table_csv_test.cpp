#include "qtab/io/results/table_csv.h"

#include <gmock/gmock.h>
#include <rapidcheck.h>

#include <cmath>

#include "qtab/io/worlds/world_json.h"
#include "qtab/worlds/generate.h"
#include "support/refusal.h"

namespace qtab {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

/// The first state allows both actions, the second only one, and the third none.
World table_world() {
  return parse_json_world(R"({"state_names": ["a", "b, c", "=d"], "action_names": ["go", "stop"],
      "P": [[[[1, 1, 0, false]], [[1, 2, 0, true]]], [[[1, 2, 0, true]]], []]})",
                          "world");
}

TEST(Table, IsReadAsEachToolWritesIt) {
  const World world = table_world();
  for (const char* text : {
           "# made by savetxt\n1.5e+00 -2.0e+00\n  3.0e+00   nan\n-inf 0\n",
           "1.5,-2\n3,\n,\n",
           "\ufeff1,5;-2\r\n3;\r\n;\r\n;\r\n",
           "1.5\t-2\r3\tNA\r0\t0",
           ",0,1\n0,1.5,-2.0\n1,3.0,\n2,,\n",
           "0,1\n1.5,-2.0\n3.0,0.0\n0.0,0.0\n",
           "0,1.5,-2\n1,3,0\n2,0,0\n",
           "stop,go,state,best\n-2,1.5,0,go\n,3,1,go\n,,2,\n",
           "My table\n\nState,Stop,Go\n\"b, c\",,3\n'=d,,\na,-2,\"1.5\"\n",
       }) {
    EXPECT_THAT(parse_table(text, "q", world),
                ElementsAre(1.5, -2, 3, kForbidden, kForbidden, kForbidden))
        << text;
  }
}

TEST(Table, FaultsNameThePlaceAndCause) {
  const World world = table_world();
  for (const auto& [text, fault] : std::vector<std::pair<std::string, std::string>>{
           {"", "q: the table has 0 rows of values, but the world has 3 states"},
           {"1 2\n3 4\n5 6\n7 8", "has 4 rows"},
           {"go,stop\n1,2\n3,4", "has 2 rows"},
           {",0,1\n0,1.0,2.0\n1,3.0,4.0", "has 2 rows"},
           {"1,2\nnan,4\n5,6", "q:2:1: state 1, action 0 is allowed"},
           {"1,inf\n3,4\n5,6", "q:1:3: state 0, action 1 is allowed"},
           {"1,\n3,4\n5,6", "needs a finite number, not nothing"},
           {"1 2\n3 4\n5", "q:3:1: this row's length is 1, not 2"},
           {"0.5,1,2\n0.5,3,4\n0.5,5,6", "q:1:1: the world has 2 actions"},
           {",0\n0,1.0\n1,2.0\n2,3.0", "length is 2, not 3"},
           {",0,1,2\n0,1,2,3\n1,1,2,3\n2,1,2,3", "length is 4, not 3"},
           {"0,1,2\n0,3,4\n2,5,6", "q:2:1: state 0 comes twice"},
           {"stop,wait\n1,2\n3,4\n5,6", "column 'stop' is out of order"},
           {"1.234;2,5\n3;4\n5;6", "'2,5' is ambiguous"},
           {"\"1,234\",2\n3,4\n5,6", "'1,234' is ambiguous"},
           {"1,\"2\n3,4\n5,6", "q:1:3: a quote is never closed"},
       }) {
    EXPECT_THAT(refusal([&, &csv = text] { parse_table(csv, "q", world); }), HasSubstr(fault))
        << text;
  }
}

TEST(Table, IsWrittenWithNamesAndEmptyForbiddenCells) {
  EXPECT_EQ(table_csv(table_world(), std::vector{0.1, -2.0, 1e-300, 9.0, 9.0, 9.0}),
            "state,go,stop\na,0.1,-2\n\"b, c\",1e-300,\n'=d,,\n");
  EXPECT_EQ(csv_field("@say \"hi\"\n"), "\"'@say \"\"hi\"\"\\x0a\"");
}

TEST(Table, ReadsBackExactlyWhateverTheNames) {
  EXPECT_TRUE(rc::check([](std::uint64_t seed, bool named) {
    World world = generate_mdp(1 + seed % 5, 1 + seed % 4, 1, seed);
    const auto names = [](std::size_t count) {
      const auto name = rc::gen::element<std::string>("x", "X", "", "1", "0", "-1", "#", "a;b",
                                                      "\"", "state", "nan", " y ", "\n");
      return *rc::gen::container<std::vector<std::string>>(count, name);
    };
    if (named) {
      world.state_names = names(world.model.states());
      world.action_names = names(world.model.actions());
    }
    std::vector<double> q(world.model.pairs(), kForbidden);
    for (std::size_t pair = 0; pair < q.size(); ++pair) {
      if (world.model.outcomes(pair).empty()) continue;
      q[pair] = std::ldexp(*rc::gen::arbitrary<double>(), *rc::gen::inRange(-1100, 200));
    }
    RC_ASSERT(parse_table(table_csv(world, q), "q", world) == q);
  }));
}

}  // namespace
}  // namespace qtab
