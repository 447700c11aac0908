#pragma once

#include "command.h"
#include "qtab/view/report.h"

namespace qtab::cli {

std::vector<Flag> objective_flags();
Objective objective_of(const Arguments& arguments);

/// Has `add` put a section on the page of --report, and on the console's, where there are such.
void write_report(const Arguments& arguments, Console& console, const std::string& title,
                  const std::function<void(Report&)>& add);

}  // namespace qtab::cli
