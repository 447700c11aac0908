#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "command.h"
#include "demo_list.h"
#include "outputs.h"
#include "pages.h"
#include "qtab/sweep/plan.h"

namespace qtab::cli {
namespace {

using DemoJson = nlohmann::ordered_json;

/// Our side of a figure. An exact one has no interval.
struct Measured {
  DemoFigure figure;
  std::size_t step;
  double value;
  double low = kUnknown;
  double high = kUnknown;
};

double number_in(const DemoJson& value) { return value.is_null() ? kUnknown : value.get<double>(); }

Measured measure(const DemoFigure& figure, std::size_t step, const DemoJson& document) {
  const DemoJson& found = document.at(DemoJson::json_pointer(figure.pointer));
  if (!found.is_object()) return {figure, step, number_in(found)};
  return {figure, step, number_in(found.at("mean")), number_in(found.at("low")),
          number_in(found.at("high"))};
}

std::vector<std::vector<std::string>> figure_rows(const std::vector<Measured>& figures) {
  std::vector<std::vector<std::string>> rows = {{"figure", "qtab", "expected", "from"}};
  for (const Measured& ours : figures) {
    const DemoFigure& figure = ours.figure;
    const double scale = figure.percent ? 100 : 1;
    const char* unit = figure.percent ? "%" : "";
    const bool exact = std::isnan(ours.low);
    std::string value = number_text(scale * ours.value, exact && !figure.percent ? 6 : 4) + unit;
    if (!exact) value += " ±" + number_text(scale * (ours.high - ours.low) / 2, 2);
    rows.push_back(
        {figure.label, value,
         figure.wording.empty() ? number_text(scale * figure.published, 6) + unit : figure.wording,
         figure.from});
  }
  return rows;
}

/// What a reader needs to make sense of the figures.
std::string figure_key(const std::vector<Measured>& figures) {
  std::string key;
  if (std::any_of(figures.begin(), figures.end(), [](auto& f) { return !std::isnan(f.low); })) {
    key += "± is a 95% interval over seeds. ";
  }
  if (std::any_of(figures.begin(), figures.end(),
                  [](auto& f) { return f.figure.from == "reference"; })) {
    key += "A reference figure is not in the source: an independent implementation gave it. ";
  }
  return key.empty() ? "" : paragraph("", key.substr(0, key.size() - 1));
}

DemoJson heading_json(const Demo& demo) {
  return {
      {"name", demo.name}, {"title", demo.title}, {"source", demo.source}, {"notice", demo.notice}};
}

DemoJson figure_json(const Measured& ours) {
  const DemoFigure& figure = ours.figure;
  return {{"label", figure.label},
          {"command", ours.step},
          {"pointer", figure.pointer},
          {"value", ours.value},
          {"low", ours.low},
          {"high", ours.high},
          {"published", figure.published},
          {"wording", figure.wording.empty() ? DemoJson() : DemoJson(figure.wording)},
          {"from", figure.from}};
}

void print_result(Console& console, const DemoJson& document, const std::string& text) {
  console.result([&](auto& output) { output.sink(document.dump() + '\n'); }, [&] { return text; });
}

void list_demos(const std::vector<Demo>& demos, Console& console) {
  DemoJson list = DemoJson::array();
  std::vector<std::vector<std::string>> rows;
  for (const Demo& demo : demos) {
    list.push_back(heading_json(demo));
    rows.push_back({console.palette(Ink::kBold, demo.name), demo.title});
  }
  print_result(console, {{"demos", list}}, aligned(rows, "<") + "\nRun one with: qtab demo NAME\n");
}

/// A step's command line, with the user's --runs and --threads if it is a sweep.
std::vector<std::string> words_for(const DemoStep& step, const Arguments& arguments) {
  std::vector<std::string> words = step.words;
  for (const std::string flag : {"--runs", "--threads"}) {
    if (words.front() != "sweep" || !arguments.has(flag)) continue;
    const auto own = std::find(words.begin(), words.end(), flag);
    if (own != words.end()) words.erase(own, own + 2);
    words.insert(words.end(), {flag, arguments.text(flag)});
  }
  return words;
}

std::string command_text(const std::vector<std::string>& words) {
  std::vector<std::string> groups = {"qtab"};
  for (const std::string& word : words) {
    if (word.starts_with('-')) {
      groups.push_back(word);
    } else {
      (groups.back() += ' ') += word;
    }
  }
  return flowed("$ ", groups, " \\");
}

/// Runs an ordinary command, whose text is shown. Returns its JSON, or null if it has no document.
DemoJson run_step(const std::vector<std::string>& words, Console& console, Report* report) {
  console.show('\n' + console.palette(Ink::kBold, command_text(words)));
  std::string json;
  Console inner;
  inner.report = report;
  inner.out = [&](std::string_view text) { console.show(text); };
  inner.json_copy = [&](std::string_view text) { json += text; };
  run_command_line(words, inner);
  return json.empty() ? DemoJson() : DemoJson::parse(json);
}

void perform(const Demo& demo, const Arguments& arguments, Console& console) {
  console.show(console.palette(Ink::kBold, demo.title) + '\n' + paragraph("", demo.source));
  Report report(demo.title);
  report.add_table("The experiment", {{"Source", "What to notice"}, {demo.source, demo.notice}});
  DemoJson document = heading_json(demo);
  std::vector<Measured> figures;
  for (std::size_t i = 0; i < demo.steps.size(); ++i) {
    const std::vector<std::string> words = words_for(demo.steps[i], arguments);
    const DemoJson result = run_step(words, console, arguments.has("--report") ? &report : nullptr);
    for (const DemoFigure& figure : demo.steps[i].figures) {
      figures.push_back(measure(figure, i, result));
    }
    document["commands"].push_back({{"command", fmt::format("qtab {}", fmt::join(words, " "))}});
    if (!console.brief) document["commands"].back()["result"] = result;
  }
  for (const Measured& ours : figures) document["figures"].push_back(figure_json(ours));
  const auto rows = figure_rows(figures);
  if (arguments.has("--report")) {
    report.add_table("Side by side", rows);
    write_output(arguments.text("--report"), console, report.html());
  }
  print_result(console, document,
               fmt::format("\n{}\n{}{}\n{}", console.palette(Ink::kBold, "Side by side"),
                           aligned(rows, "<>><"), figure_key(figures), paragraph("", demo.notice)));
}

void run_demo(const Arguments& arguments, Console& console) {
  // A bad count must be refused before the steps that come before the sweep have printed.
  arguments.count("--runs", 1, 1, kMaxSweepRuns);
  arguments.count("--threads", 1, 1, kMaxThreads);
  const std::vector<Demo> demos = all_demos();
  if (arguments.operands.empty() && !arguments.has("--report")) return list_demos(demos, console);
  const std::string& name = arguments.operand("a demo to report on");
  check_outputs(arguments, {"--report"}, console);
  std::vector<std::string> names;
  for (const Demo& demo : demos) {
    if (demo.name == name) return perform(demo, arguments, console);
    names.push_back(demo.name);
  }
  throw InputError(unknown_name("demo", name, names));
}

}  // namespace

Command demo_command() {
  return {"demo",
          "Repeat a tutorial's or a textbook's experiment beside the expected figures, or list "
          "them",
          "[NAME]",
          1,
          {"demo cliff", "demo", "demo cliff-alpha --runs 500", "demo grid3x3 --report grid.html"},
          {{"--runs", "N", "Seeds for each cell of its sweeps [the demo's own]"},
           {"--threads", "N", "Threads to use [one a core]"},
           report_flag()},
          {},
          run_demo};
}

}  // namespace qtab::cli
