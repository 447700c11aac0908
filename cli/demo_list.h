#pragma once

#include <string>
#include <vector>

#include "qtab/exact/effort.h"

namespace qtab::cli {

/// A number in a command's JSON, and what others found for it.
struct DemoFigure {
  std::string label;
  std::string pointer;  ///< A JSON pointer to a number, or to a mean with its interval.
  bool percent = false;
  double published = kUnknown;
  std::string wording;  ///< What the source says, where that is not one exact number.
  std::string from;     ///< "book", "paper", "tutorial" or "reference".
};

struct DemoStep {
  std::vector<std::string> words;  ///< The command line that follows "qtab".
  std::vector<DemoFigure> figures;
};

struct Demo {
  std::string name;
  std::string title;
  std::string source;
  std::string notice;
  std::vector<DemoStep> steps;
};

/// The contents of demos.toml.
std::vector<Demo> all_demos();

}  // namespace qtab::cli
