#pragma once

#include <string>

#include "qtab/learn/events.h"

namespace qtab {

/// A number that follows an operator.
std::string operand_text(double value);

/// How a user's rule came to the value that it wrote, with the numbers filled in. Empty if there is
/// nothing to show but that value.
std::string working_text(const Working& working);

}  // namespace qtab
