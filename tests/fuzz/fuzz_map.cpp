#include "checks.h"
#include "qtab/worlds/plain_map.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace qtab;
  const WorldOptions options = {{"is_slippery", size % 2 == 0 ? "true" : "false"}};
  check_accepted(
      unless_refused([&] { return parse_plain_map(as_text(data, size), "map", options); }));
  const qtab::WorldOptions tiles = {
      {"tiles", "0=floor,space=floor,-1=hole,2=start,10=goal,\u2b1b=wall"}};
  qtab::check_accepted(qtab::unless_refused(
      [&] { return qtab::parse_plain_map(qtab::as_text(data, size), "map", tiles); }));
  return 0;
}
