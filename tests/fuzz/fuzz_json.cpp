#include "checks.h"
#include "qtab/io/worlds/world_json.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  check_accepted(unless_refused([&] { return parse_json_world(as_text(data, size), "json"); }));
  return 0;
}
