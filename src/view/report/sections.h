#pragma once

#include "qtab/view/command_line.h"
#include "qtab/view/figure_text.h"
#include "qtab/view/report.h"
#include "view/report/board.h"
#include "view/report/chart.h"

// The sections of a page, and the parts that they share.
namespace qtab::report {

/// `room` is about the most bytes that the recorded training may take.
std::string run_section(const Run& run, const Assessment* assessment, std::size_t room,
                        const StopFlag* stop);
std::string evaluation_section(const World& world, const Settings& settings,
                               const Assessment& assessment, const Valuation* own,
                               const Appraisal* appraisal);
std::string valuation_section(const World& world, const Valuation& valuation,
                              const Comparison* comparison, const std::vector<Warning>& warnings);
std::string sweep_section(const World* world, const Sweep& sweep);

/// Drawings for a page; `standalone` makes files of them. Those with nothing to show are left out.
std::vector<Picture> run_charts(const Run& run, const Assessment* assessment);
std::vector<Picture> sweep_charts(const World* world, const Sweep& sweep);

/// Of states that are numbers or pairs of numbers, and of a policy that changes with the step.
std::vector<Picture> state_charts(const World& world, const Valuation& valuation);
std::vector<Picture> state_charts(const World& world, std::span<const double> q,
                                  std::span<const Action> policy);

/// Without a world, the states that it never acted in are left out.
std::vector<Picture> state_charts(const Run& run);

/// The best chance of a goal that any policy has; unknown without a world or goals.
double success_optimum(const World* world, const Settings& settings);
/// An empty chart for a figure's curve, and its picture's name.
Chart curve_chart(Figure figure);
std::string curve_name(Figure figure);

/// The section's title, then the world's options and size, and `facts`.
std::string heading(const World* world, std::string_view topic, std::vector<std::string> facts);
std::string warnings_list(const std::vector<Warning>& warnings);
std::string chart_gallery(std::string_view title, const std::vector<Picture>& charts);
std::string figure_card(const std::string& title, const std::string& figure,
                        const std::string& remark);
std::string verdict_line(Verdict verdict, const std::string& sentence);
std::string verdict_box(const World& world, const Assessment& assessment, const Settings& settings);
/// The first row holds the columns' titles.
std::string words_table(const std::vector<std::vector<std::string>>& rows);

/// Views are figures that take turns, under tabs, beside a table.
std::string view_figure(std::string_view name, std::string_view drawing);
std::string exact_view(const World& world, const Board& board, const Solution& solution);
std::string stage(const std::string& views, const std::string& side);

/// The settings in effect, and the way to run it again if there is one.
std::string recipe(const std::vector<std::string>& settings, const Recipe& again);

}  // namespace qtab::report
