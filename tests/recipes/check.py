"""Makes the changes that docs/architecture.md shows in a copy of the source, and uses the result.

The first line of each `diff` block names a file. Its added lines follow the unchanged ones.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
FUTURE = "static auto future(const auto&) { return 0.0; }"
REGISTRY = "include/qtab/algorithms/registry.h"


def apply(tree, block):
    name, *lines = block.splitlines()
    path = tree / name.removeprefix("# ")
    text, anchor = path.read_text() if path.exists() else "", ""
    for line in lines:
        added = line[1:] + "\n"
        if line.startswith("+"):
            assert not anchor or text.count(anchor) == 1, (path, anchor)
            text = text.replace(anchor, anchor + added) if anchor else text + added
            anchor += added if anchor else ""
        else:
            anchor = added
    path.write_text(text)


@pytest.fixture(scope="module")
def build(tmp_path_factory):
    tree = tmp_path_factory.mktemp("tree")
    for folder in ("include", "src", "cli", "python", "web", "cmake"):
        shutil.copytree(ROOT / folder, tree / folder)
    shutil.copy(ROOT / "CMakeLists.txt", tree)
    page = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    for block in re.findall(r"^```diff\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        apply(tree, block)
    shutil.copy(ROOT / "tests/recipes/maxmin.h", tree / "include/qtab/algorithms")
    apply(tree, f'# {REGISTRY}\n #pragma once\n+#include "qtab/algorithms/maxmin.h"')
    apply(tree, f"# {REGISTRY}\n   EACH(DoubleQ) \\\n+  EACH(Maxmin) \\")
    options = ["-DCMAKE_BUILD_TYPE=None", "-DCMAKE_CXX_COMPILER=clang++", "-DCMAKE_UNITY_BUILD=ON"]
    options += ["-DQTAB_LINK_FMT=ON", "-DQTAB_BUILD_PYTHON=ON"]
    options += [f"-DPython_EXECUTABLE={sys.executable}"]
    subprocess.run(["cmake", "-S", tree, "-B", tree / "build", *options], check=True)
    subprocess.run(["cmake", "--build", tree / "build", "-j", str(os.cpu_count())], check=True)
    return tree / "build"


@pytest.fixture
def qtab(qtab, build):
    qtab.program = build / "qtab"
    return qtab


@pytest.mark.parametrize("algorithm", ["q-sigma --sigma 0.2,0.9", "maxmin"])
@pytest.mark.parametrize("world", ["Taxi-v4 -o mask=true", "MaximizationBias", "FrozenLake-v1"])
def test_a_new_rule_has_the_same_bits_in_every_kernel(qtab, algorithm, world):
    flags = "--exploration epsilon-greedy,softmax,ucb --steps 1500 --max-steps 30 --runs 3"
    sweep = f"sweep {world} --algorithm {algorithm} {flags}"
    alone, *in_lanes = (qtab.json(sweep, simd) for simd in ("--simd scalar", "--simd portable", ""))
    assert all(other["cells"] == alone["cells"] for other in in_lanes)


def test_its_setting_takes_effect_and_is_checked(qtab):
    def table(flags):
        return qtab.json("train CliffWalking-v1 --episodes 30 --algorithm", flags)["q"]

    assert table("q-sigma --sigma 1") == table("sarsa") != table("q-sigma")
    assert "--sigma must be a number from 0 to 1" in qtab.refusal("train Taxi --sigma 2")
    assert "--sigma has no effect" in qtab.run("train Grid3x3 --sigma 0.1").stderr


@pytest.mark.parametrize("algorithm", ["q-sigma --sigma 0.3", "maxmin"])
def test_it_is_saved_and_traced(qtab, algorithm):
    flags = f"FrozenLake-v1 --algorithm {algorithm}"
    qtab.run("train", flags, "--steps 333 --out part")
    resumed = qtab.json("train --resume part --steps 667")
    assert resumed["q"] == qtab.json("train", flags, "--steps 1000")["q"]
    tables = {line.get("table") for line in qtab.lines("trace", flags, "--steps 100")}
    assert tables == ({0, 1, 2} if algorithm == "maxmin" else {None})


def test_it_is_diagnosed(qtab):
    flags = "--algorithm q-sigma --epsilon 0.2 --episodes 3000"
    assert "on-policy" in [w["code"] for w in qtab.json("train CliffWalking-v1", flags)["warnings"]]


def test_a_new_figure_reaches_every_output(qtab, build, tmp_path):
    training = qtab.json("train Walls5x5 --episodes 50")["training"]
    rate = training["reward_rate"]
    assert rate == pytest.approx(training["mean_return"] / training["mean_length"])
    assert f"reward rate {rate:.4g}" in " ".join(qtab.text("train Walls5x5 --episodes 50").split())
    sweep = "sweep Walls5x5 --episodes 50 --runs 1"
    cell = qtab.json(sweep, "--csv runs.csv --report page.html")["cells"][0]
    assert cell["training"]["reward_rate"]["mean"] == rate
    header, row = (tmp_path / "runs.csv").read_text().splitlines()
    assert (header.split(",")[-1], float(row.split(",")[-1])) == ("training_reward_rate", rate)
    assert "Training reward rate" in (tmp_path / "page.html").read_text()
    assert f"{rate:.4g}" in qtab.text(sweep, "--rank-by training_reward_rate")
    script = (
        "import qtab, json; given = dict(episodes=50, algorithm='q-sigma', sigma=0.1);"
        "name = 'training_reward_rate';"
        "print(json.dumps([qtab.train('Walls5x5', **given).figures[name],"
        "qtab.sweep('Walls5x5', runs=1, **given).best.figures[name].mean]))"
    )
    environment = {**os.environ, "PYTHONPATH": str(build / "python")}
    found = json.loads(subprocess.check_output([sys.executable, "-c", script], env=environment))
    given = "train Walls5x5 --episodes 50 --algorithm q-sigma --sigma 0.1"
    assert found == 2 * [qtab.json(given)["training"]["reward_rate"]]


def test_a_new_world_is_listed_and_solved(qtab):
    assert "Bet" in qtab.text("worlds")
    assert qtab.json("solve Bet -o chance=0.25")["q"] == [[1, 0.75]]


@pytest.mark.parametrize(
    ("traits", "body", "message"),
    [
        ("", "static auto futur(const auto& t) { return 0.0; }", "a static `future"),
        ("", "static auto future(const auto& t) { return 1.0 * t.coin(); }", "set .uses_coin"),
        (", .estimates = 2", "static auto future(const auto&) { return 0.0; }", "combined(values)"),
        ("", "static auto future(const auto& t) { return t.next_estimate(0)[0]; }", ".estimates"),
        ("", f"{FUTURE} static void learn(auto&, const auto&) {{}}", "needs a `Memory` too"),
        ("", f"{FUTURE} using Rule = Mine; using Memory = int;", "a Memory is made from"),
    ],
)
def test_a_faulty_rule_gets_a_readable_error(traits, body, message):
    source = (
        '#include "qtab/algorithms/algorithm.h"\nusing namespace qtab;\n'
        f'struct Mine {{ static constexpr Traits kTraits{{.name = "mine"{traits}}}; {body} }};\n'
        "constexpr Traits kChecked = PartsOf<Mine>::kTraits;"
    )
    command = ["c++", "-std=c++20", "-fsyntax-only", f"-I{ROOT / 'include'}", "-xc++", "-"]
    done = subprocess.run(command, input=source, capture_output=True, text=True)
    assert message in next(line for line in done.stderr.splitlines() if "error" in line)
