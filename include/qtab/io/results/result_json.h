#pragma once

// The documents that `--json` prints. Floats read back exactly; those not finite are null.

#include "qtab/io/codecs/files.h"
#include "qtab/offline/caution.h"
#include "qtab/run/train.h"
#include "qtab/sweep/summary.h"
#include "qtab/worlds/builtins.h"

namespace qtab {

struct JsonOutput {
  Sink sink;
  bool brief = false;  ///< Leaves out `q`, `policy`, `values` and the labels.
};

void write_training_json(const Run& run, const Training& training, const Assessment& assessment,
                         const JsonOutput& output);
void write_solution_json(const World& world, const Settings& settings, const ExactAnswer& answer,
                         const std::vector<Warning>& warnings, const Appraisal* appraisal,
                         const JsonOutput& output);
/// `q` is empty unless the policy came from a table.
void write_evaluation_json(const World& world, const Settings& settings, std::span<const double> q,
                           const Assessment& assessment, std::span<const double> values,
                           const JsonOutput& output);
/// For a horizon or the average reward: the optimum or, with a comparison, its own policy.
void write_valuation_json(const World& world, const Valuation& valuation,
                          const Comparison* comparison, const JsonOutput& output);
/// `assessment` is null for an agent with no world.
void write_agent_json(const Run& run, const Assessment* assessment, std::optional<State> state,
                      const JsonOutput& output);
void write_sweep_json(const World* world, const Sweep& sweep, const JsonOutput& output);
void write_builtins_json(std::span<const Builtin> worlds, const JsonOutput& output);

}  // namespace qtab
