#pragma once

#include "qtab/io/codecs/files.h"
#include "qtab/run/trace.h"

namespace qtab {

/// Appends the keys that every step has, from the opening brace to just before the closing one.
void append_step_json(std::string& text, const Step& step, std::uint64_t episode,
                      std::uint64_t number);

/// Writes one line of JSON a step.
class JsonTracer : public Tracer {
 public:
  JsonTracer(const TraceFilter& filter, Sink sink) : Tracer(filter), sink_(std::move(sink)) {}

 private:
  void on_traced(const TracedStep& step) override;

  Sink sink_;
  std::string line_;
};

}  // namespace qtab
