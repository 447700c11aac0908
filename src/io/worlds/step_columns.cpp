#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "qtab/io/worlds/world_csv.h"
#include "worlds/text.h"

namespace qtab {
namespace {

// In lower case and without marks, the column's own name first.
constexpr std::array<std::string_view, StepColumns::kNames.size()> kColumnWords = {
    " state s obs observation currentstate fromstate statefrom st ",
    " action a act at ",
    " reward r rew rt ",
    " nextstate sp s' s2 s1 ns snext nexts sprime next nextobs obsnext nextobservation newstate "
    "statenext state' tostate stateto st1 ",
    " terminated done terminal isterminal isdone term end ended finished gameover episodeend ",
    " truncated timeout trunc ",
    " episode ep episodeid trajectory trajectoryid traj ",
    " probability probabilities prob p chance "};

/// Where the label is among a column's names; `npos` if it is none of them.
std::size_t rank_among(std::string_view words, std::string_view label) {
  std::string word = lower_case(label == "s_" ? "sp" : label);
  std::erase_if(word,
                [](unsigned char c) { return c < 0x80 && std::isalnum(c) == 0 && c != '\''; });
  const std::size_t rank = words.find(' ' + word + ' ');
  if (rank != words.npos || word.size() < 5 || !word.ends_with('s')) return rank;
  word.back() = ' ';
  return words.find(' ' + word);
}

}  // namespace

StepColumns::StepColumns(std::span<const std::string> header) {
  std::optional<std::string> clash;
  for (std::size_t name = 0; name < places.size(); ++name) {
    std::size_t best = std::string_view::npos;
    std::optional<std::size_t> rival;
    for (std::size_t column = 0; column < header.size(); ++column) {
      const std::size_t rank = rank_among(kColumnWords[name], header[column]);
      if (rank == std::string_view::npos || (best == 0 && rank > 0)) continue;
      rival = rank == 0 && best != 0 ? std::nullopt : places[name];
      places[name] = column;
      best = rank;
    }
    if (!rival) continue;
    clash = fmt::format("both {} and {} may be the column {}; rename one", quote(header[*rival]),
                        quote(header[*places[name]]), kNames[name]);
  }
  if (clash && needed_found() == kTerminated) throw InputError(*clash);
}

std::size_t StepColumns::needed_found() const {
  return kTerminated - std::count(places.begin(), places.begin() + kTerminated, std::nullopt);
}

void StepColumns::check() const {
  for (std::size_t name = 0; name < kTerminated; ++name) {
    if (places[name]) continue;
    throw InputError(
        fmt::format("the log has no column '{}'; it needs state, action, reward and "
                    "next_state",
                    kNames[name]));
  }
}

}  // namespace qtab
