#include "checks.h"
#include "qtab/io/worlds/world_toml.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  check_accepted(unless_refused([&] { return parse_toml_world(as_text(data, size), "toml"); }));
  return 0;
}
