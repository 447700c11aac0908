#pragma once

#include "qtab/io/codecs/files.h"
#include "qtab/run/run.h"

namespace qtab {

inline constexpr int kAgentFormatVersion = 2;

/// A saved agent is a safetensors file with the table, the world and all that resuming needs.
void save_agent(const Run& run, const std::string& path);
void write_agent(const Run& run, const Sink& sink);
/// Saves it under a new name, which it returns. See `write_rescue_file`.
std::string rescue_agent(const Run& run);
/// `save_agent`, but if that fails the error names a rescue file that has the agent.
void save_or_rescue_agent(const Run& run, const std::string& path);

/// Throw `InputError` for a file that is damaged, foreign or from a newer format. A foreign file is
/// read no further than its header.
Run load_agent(const std::string& path);
Run parse_agent(std::string_view bytes, const std::string& name);

/// A world alone in the same form, to send to another process.
void write_world(const World& world, const Sink& sink);
World parse_world(std::string_view bytes);

}  // namespace qtab
