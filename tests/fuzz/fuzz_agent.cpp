#include "checks.h"
#include "qtab/io/results/agent_file.h"
#include "qtab/run/train.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  try {
    // Whatever opens must also be safe to go on with.
    Run run = parse_agent(as_text(data, size), "agent");
    resume_with(run, {{"steps", "5"}});
    train(run);
  } catch (const InputError&) {
    // A refusal is the right answer to most input.
  }
  return 0;
}
