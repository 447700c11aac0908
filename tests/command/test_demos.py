import html
import json
import re
import subprocess

import pytest
from conftest import PROGRAM
from figures import assert_agrees

LISTING = subprocess.run([PROGRAM, "demo", "--json"], capture_output=True, check=True).stdout
NAMES = [demo["name"] for demo in json.loads(LISTING)["demos"]]


@pytest.mark.parametrize("name", NAMES)
def test_a_demos_figures_agree_with_the_published_ones(qtab, name):
    figures = qtab.json("demo", name, "--runs 150 --brief")["figures"]
    assert figures
    for figure in figures:
        value, published = figure["value"], figure["published"]
        assert value is not None and figure["from"] in ("book", "paper", "tutorial", "reference")
        if published is None:
            assert figure["wording"]
        elif figure["low"] is None:
            assert value == pytest.approx(published, rel=1e-3), figure["label"]
        else:
            assert_agrees({**figure, "mean": value}, published, abs(published) / 200)


def test_the_printed_commands_give_the_same_figures(qtab):
    text = qtab.text("demo windy --runs 20")
    printed = re.findall(r"^\$ qtab (.*)$", text.replace("\\\n", ""), re.MULTILINE)
    demo = qtab.json("demo windy --runs 20")
    assert [line.split() for line in printed] == [
        step["command"].split()[1:] for step in demo["commands"]
    ]
    alone = qtab.json(printed[1])["cells"]
    assert alone == demo["commands"][1]["result"]["cells"] and alone[0]["runs"] == 20
    episodes = alone[0]["episodes"]["mean"]
    assert demo["figures"][1]["value"] == episodes
    assert re.search(rf"8,000 steps +{episodes:.4g} ±[\d.]+ +160\.5 +reference", text)


@pytest.mark.parametrize("name", NAMES)
def test_a_demo_is_listed_and_fits_the_terminal(qtab, name):
    assert f"  {name} " in qtab.text("demo")
    text = qtab.text("demo", name, "--runs 3")
    assert max(map(len, text[text.index("Side by side") :].splitlines())) <= 80


@pytest.mark.parametrize("name", ["grid3x3", "lake-random", "dyna-maze"])
def test_a_report_has_the_figures_and_pictures(qtab, name):
    demo = qtab.json("demo", name, "--report demo.html")
    page = html.unescape((qtab.folder / "demo.html").read_text(encoding="utf-8"))
    assert demo["notice"] in page and "<svg" in page
    assert all(figure["label"] in page for figure in demo["figures"])


def test_mistakes_are_refused_before_anything_runs(qtab):
    assert "cliff" in qtab.refusal("demo clif")
    assert qtab.run("demo windy --runs 0", status=2).stdout == ""
    assert qtab.run("demo windy --report missing/demo.html", status=2).stdout == ""
