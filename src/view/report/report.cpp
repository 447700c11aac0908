#include "qtab/view/report.h"

#include <fmt/format.h>

#include <algorithm>

#include "embedded/kPageHtml.h"
#include "embedded/kPageScript.h"
#include "embedded/kPageStyle.h"
#include "embedded/kPictureStyle.h"
#include "view/report/board.h"
#include "view/report/sections.h"

namespace qtab {
namespace {

/// What the recordings of a page's runs share. It leaves room under 5 MB for their drawings.
constexpr std::size_t kPageRoom = 3'800'000;

std::vector<Picture> as_files(std::vector<Picture> pictures) {
  for (Picture& picture : pictures) picture.svg = report::standalone(std::move(picture.svg));
  return pictures;
}

}  // namespace

void Report::add_run(const Run& run, const Assessment* assessment, const StopFlag* stop) {
  std::size_t left = kPageRoom;
  for (const std::string& section : sections_) left -= std::min(left, section.size());
  sections_.push_back(report::run_section(run, assessment, left * 3 / 4, stop));
}

void Report::add_sweep(const World* world, const Sweep& sweep) {
  sections_.push_back(report::sweep_section(world, sweep));
}

void Report::add_evaluation(const World& world, const Settings& settings,
                            const Assessment& assessment, const Valuation* own) {
  sections_.push_back(report::evaluation_section(world, settings, assessment, own, nullptr));
}

void Report::add_solution(const World& world, const Settings& settings, const ExactAnswer& answer,
                          const std::vector<Warning>& warnings, const Appraisal* appraisal) {
  Assessment assessment{evaluate_optimum(world.model, answer), warnings};
  if (world.logged_steps > 0) assessment.kind = "chosen";
  sections_.push_back(report::evaluation_section(world, settings, assessment, nullptr, appraisal));
}

void Report::add_valuation(const World& world, const Valuation& valuation,
                           const Comparison* comparison) {
  sections_.push_back(report::valuation_section(world, valuation, comparison,
                                                diagnose_valuation(world, comparison)));
}

void Report::add_table(const std::string& title,
                       const std::vector<std::vector<std::string>>& rows) {
  sections_.push_back(report::element("h2", "", report::escaped(title)) +
                      report::words_table(rows));
}

std::string Report::html() const {
  std::string body;
  for (const std::string& section : sections_)
    body += report::element("section", "", section) + '\n';
  const std::string title = report::escaped(title_);
  // A lone section's heading is the page's.
  if (sections_.size() != 1) body.insert(0, report::element("h1", "", title));
  const std::string style = fmt::format("{}{}", embedded::kPictureStyle, embedded::kPageStyle);
  const std::pair<std::string_view, std::string_view> fillings[] = {
      {"{title}", title},
      {"/* style */", style},
      {"{sections}", body},
      {"/* script */", embedded::kPageScript}};
  // In one pass, so that a user's text is never taken for a placeholder.
  std::string page;
  std::string_view rest = embedded::kPageHtml;
  for (const auto& [placeholder, filling] : fillings) {
    const std::size_t at = rest.find(placeholder);
    page.append(rest.substr(0, at)).append(filling);
    rest.remove_prefix(at + placeholder.size());
  }
  return page.append(rest);
}

std::string run_report(const Run& run, const Assessment* assessment, const StopFlag* stop) {
  Report page(run.world ? run.world->name + ": a run" : "A run");
  page.add_run(run, assessment, stop);
  return page.html();
}

std::string sweep_report(const World* world, const Sweep& sweep) {
  Report page(world != nullptr && sweep.plan.worlds.empty() ? world->name + ": a sweep"
                                                            : "A sweep");
  page.add_sweep(world, sweep);
  return page.html();
}

std::vector<Picture> run_pictures(const Run& run, const Assessment* assessment) {
  std::vector<Picture> pictures = as_files(report::run_charts(run, assessment));
  const auto by_state = as_files(report::state_charts(run));
  pictures.insert(pictures.begin(), by_state.begin(), by_state.end());
  if (run.world) pictures.insert(pictures.begin(), {"policy", policy_svg(*run.world, run.q())});
  return pictures;
}

std::vector<Picture> sweep_pictures(const World* world, const Sweep& sweep) {
  return as_files(report::sweep_charts(world, sweep));
}

std::string policy_svg(const World& world, std::span<const double> q) {
  if (q.size() != world.model.pairs()) {
    throw InputError(fmt::format("the table has {} values, but the world has {} pairs", q.size(),
                                 world.model.pairs()));
  }
  const auto by_state = report::state_charts(world, q, greedy_policy(q, world.model.actions()));
  if (world.labelled && !by_state.empty()) return report::standalone(by_state.front().svg);
  const report::Board board(world, {q}, {});
  report::Scene scene;
  board.paint(scene, {q});
  return report::standalone(board.draw(scene, report::kValueView, "greedy policy and values"));
}

}  // namespace qtab
