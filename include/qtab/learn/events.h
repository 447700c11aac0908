#pragma once

#include "qtab/model/model.h"

namespace qtab {

/// What a world answers to an action.
struct Transition {
  State next = 0;
  double reward = 0;
  bool terminated = false;
  bool truncated = false;
  bool goal = false;  ///< The episode ended in success.
};

enum class Reason { kBest, kTie, kExplored };

struct Choice {
  Action action;
  Reason reason;
};

struct Step : Transition {
  State state = 0;
  Action action = 0;
};

struct CompiledRule;
struct Instruction;

/// How a user's rule came to a value. `values` hold only until the run's next step.
struct Working {
  const CompiledRule* rule = nullptr;
  const Instruction* write = nullptr;
  const double* values = nullptr;
};

/// One change to one value: `after` is `before + alpha * error`.
struct Update {
  enum class Kind {
    kStep,     ///< The pair just taken, towards its reward plus the discounted `future`.
    kReturn,   ///< A pair of this episode, towards the return that followed it.
    kTrace,    ///< An earlier pair, by this step's error; `alpha` includes its eligibility.
    kPlanned,  ///< A remembered step, replayed.
    kWritten,  ///< Worked out in some other way. The parts that it does not have are NaN.
  };
  Kind kind;
  State state;
  Action action;
  double alpha;
  double target;
  double reward = 0;  ///< With `future`, the parts of a `kStep` or `kPlanned` target.
  double future = 0;
  int estimate = -1;  ///< Which changed, of a rule's estimates or own tables.
  double before = 0;
  double error = 0;
  double after = 0;
  Working working = {};
};

/// Sees the real loop at work, without changing it.
class Observer {
 public:
  virtual ~Observer() = default;
  virtual void on_update(const Update& update) = 0;
  /// Comes after the step's updates. Episodes and steps count from 1.
  virtual void on_step(const Step& step, Reason reason, std::uint64_t episode, std::uint64_t number,
                       double epsilon) = 0;
};

}  // namespace qtab
