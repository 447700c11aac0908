"""Runs the commands of the docs' `sh` and `console` blocks, in order, in one folder a page.

In a `console` block, commands follow "$ ", and every other line must be in their output.
"""

import os
import re
import subprocess

import pytest
from conftest import PROGRAM, ROOT

NAMES = ["tutorial", "commands", "sweeps", "agents", "diagnosis", "algorithms", "problems"]
PAGES = [f"docs/{name}.md" for name in NAMES]


def examples(page):
    """Each script, with the lines that it must print."""
    for kind, block in re.findall(r"^```(\w*)\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        if kind == "sh":
            yield block, []
        elif kind == "console":
            for example in re.split(r"^\$ ", block.replace("\\\n", ""), flags=re.MULTILINE)[1:]:
                command, *output = example.splitlines()
                yield command, output


@pytest.mark.parametrize("page", PAGES)
def test_a_pages_commands_run_and_print_what_it_shows(page, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/qtab").symlink_to(PROGRAM)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    path = f"{tmp_path / 'scripts'}{os.pathsep}{os.environ['PATH']}"
    found = list(examples((ROOT / page).read_text(encoding="utf-8")))
    assert found
    for script, shown in found:
        done = subprocess.run(
            ["bash", "-e", "-o", "pipefail", "-c", script],
            cwd=tmp_path,
            env={**os.environ, "PATH": path},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == 0, (script, done.stderr)
        printed = [line.split() for line in (done.stdout + done.stderr).splitlines()]
        for line in filter(str.strip, shown):
            assert line.split() in printed, (script, line)


def test_the_diagnosis_page_lists_exactly_the_codes_in_the_source():
    places = ("src/diagnose/*", "src/sweep/*", "src/io/results/*.cpp")
    sources = "".join(path.read_text() for place in places for path in ROOT.glob(place))
    codes = re.findall(r'(?:advise\(|Warning\{|push_back\(\s*\{|return \{)\s*"([a-z-]+)",', sources)
    page = (ROOT / "docs/diagnosis.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `([a-z-]+)` \|", page, re.MULTILINE)) == set(codes)
