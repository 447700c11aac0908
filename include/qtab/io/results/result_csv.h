#pragma once

// Floats read back exactly; a figure that is not finite is an empty cell.

#include "qtab/io/codecs/files.h"
#include "qtab/run/figures.h"
#include "qtab/run/train.h"

namespace qtab {

/// A run's episodes, one a row: return, length, success and the ε that it began with.
class CurveCsv : public Watcher {
 public:
  /// `earlier` is what the file held. Its rows up to where the run now is are kept.
  CurveCsv(const Run& run, Sink sink, std::string_view earlier = {});
  std::uint64_t next_episode(std::uint64_t finished) override { return finished + 1; }
  void on_episode(const Run& run) override;

 private:
  Sink sink_;
  Progress<Scalar> before_;
  std::string row_;
};

}  // namespace qtab
