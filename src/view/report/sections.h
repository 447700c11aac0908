#pragma once

#include "qtab/view/command_line.h"
#include "qtab/view/figure_text.h"
#include "qtab/view/report.h"
#include "view/report/chart.h"

// The sections of a page, and the parts that they share.
namespace qtab::report {

/// `room` is about the most bytes that the recorded training may take.
std::string run_section(const Run& run, const Assessment* assessment, std::size_t room,
                        const StopFlag* stop);
std::string evaluation_section(const World& world, const Settings& settings,
                               const Assessment& assessment);
std::string sweep_section(const World* world, const Sweep& sweep);

/// Drawings for a page; `standalone` makes files of them. Those with nothing to show are left out.
std::vector<Picture> run_charts(const Run& run, const Assessment* assessment);
std::vector<Picture> sweep_charts(const World* world, const Sweep& sweep);

/// The best chance of a goal that any policy has; unknown without a world or goals.
double success_optimum(const World* world, const Settings& settings);
/// An empty chart for a figure's curve, and its picture's name.
Chart curve_chart(Figure figure);
std::string curve_name(Figure figure);

/// The section's title, then the world's options and size, and `facts`.
std::string heading(const World* world, std::string_view topic, std::vector<std::string> facts);
std::string warnings_list(const std::vector<Warning>& warnings);
std::string chart_gallery(std::string_view title, const std::vector<Picture>& charts);
/// The settings in effect, and the way to run it again if there is one.
std::string recipe(const std::vector<std::string>& settings, const Recipe& again);

}  // namespace qtab::report
