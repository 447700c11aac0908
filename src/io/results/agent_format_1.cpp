#include "io/results/agent_format_1.h"

namespace qtab {
namespace {

/// A struct's member: a 64-bit word, a double, a 32-bit word, or 8 bytes that meant nothing.
struct RawField {
  enum Type { kWord, kReal, kHalf, kUnused };
  const char* name;
  Type type = kWord;

  std::size_t halves() const { return type == kHalf ? 1 : 2; }
};
using RawLayout = std::vector<RawField>;

void split_structs(const TensorReader& file, const std::string& tensor, const std::string& list,
                   const RawLayout& layout, NamedArrays& named) {
  const auto halves = file.items<std::uint32_t>(tensor, "U64");
  std::size_t size = 0;
  for (const RawField& field : layout) size += field.halves();
  if (halves.size() % size != 0) refuse_damaged(tensor);
  std::size_t offset = 0;
  for (const RawField& field : layout) {
    for (std::size_t at = offset; field.type != RawField::kUnused && at < halves.size();
         at += size) {
      NamedArrays::Array& array = named.arrays[list + '.' + field.name];
      array.real = field.type == RawField::kReal;
      const std::uint64_t high = field.type == RawField::kHalf ? 0 : halves[at + 1];
      array.words.push_back(high << 32 | halves[at]);
    }
    offset += field.halves();
  }
}

RawLayout joined_layouts(RawLayout first, const RawLayout& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

NamedArrays arrays_of_format_1(const TensorReader& file) {
  using enum RawField::Type;
  const RawLayout totals = {{"episodes"},
                            {"steps"},
                            {"finished_steps"},
                            {"successes"},
                            {"total_return", kReal},
                            {"watched_visits"},
                            {"watched_choices"}};
  const RawLayout progress = {{"agent_stream_low"},
                              {"agent_stream_high"},
                              {"world_stream_low"},
                              {"world_stream_high"},
                              {"state"},
                              {"next_choice"},
                              {"epsilon", kReal},
                              {"alpha", kReal},
                              {"episode_return", kReal}};
  const RawLayout pair = {{"state", kHalf}, {"action", kHalf}};
  const RawLayout pending = {{"reward", kReal}, {"", kUnused}};
  const RawLayout trace = {{"eligibility", kReal}, {"alpha", kReal}};
  const RawLayout outcome = {
      {"next_state", kHalf}, {"terminated", kHalf}, {"reward", kReal}, {"priority", kReal}};
  const bool has_traces = file.text("settings.algorithm").ends_with("lambda");

  NamedArrays named;
  split_structs(file, "progress", "progress", joined_layouts(progress, totals), named);
  split_structs(file, "history", "history", joined_layouts(totals, {{"epsilon", kReal}}), named);
  split_structs(file, "footprints", has_traces ? "traces" : "pending",
                joined_layouts(pair, has_traces ? trace : pending), named);
  split_structs(file, "experience", "model", joined_layouts(pair, outcome), named);
  return named;
}

}  // namespace qtab
