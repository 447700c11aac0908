import ast
import graphlib
import re
import subprocess
import sys

import pytest
import qtab


def test_no_modules_import_each_other_in_a_circle(root):
    modules = {path.stem: path for path in (root / "python/qtab").glob("*.py")}
    needs = {}
    for name, path in modules.items():
        found = [n for n in ast.walk(ast.parse(path.read_text())) if isinstance(n, ast.ImportFrom)]
        needs[name] = {n.module or alias.name for n in found if n.level for alias in n.names}
    assert "compiling" in needs["model"]
    graphlib.TopologicalSorter(needs).prepare()


def test_stubtest_finds_the_native_module_as_its_stub_says(root):
    words = ["mypy.stubtest", "--concise", "--mypy-config-file=pyproject.toml"]
    done = subprocess.run(
        [sys.executable, "-m", *words, "qtab._core"], cwd=root, capture_output=True, text=True
    )
    # These hold of all that nanobind makes, and stubtest does not take `Final` for read-only.
    # An allowlist would go by name, and hide real faults.
    of_nanobind = re.compile(
        r"is not a function|metaclass differs|disjoint base|__init__ .* \*args|is read-only at"
    )
    findings = done.stdout.splitlines()
    assert findings, done.stderr
    assert [line for line in findings if not of_nanobind.search(line)] == []


def test_a_message_spells_settings_as_keywords_and_leaves_the_users_text_alone():
    with pytest.raises(qtab.InputError, match=r"^lambda_ must be .*, not '--max-steps'$"):
        qtab.train("Grid3x3", lambda_="--max-steps")


def test_a_run_a_cell_and_the_table_have_the_same_figures():
    given = {"episodes": 200, "window": (50, 150), "seed": 3}
    run, sweep = qtab.train("FrozenLake-v1", **given), qtab.sweep("FrozenLake-v1", runs=1, **given)
    row = sweep.to_pandas().iloc[0]
    assert list(row.index[-len(run.figures) :]) == list(run.figures)
    assert run.figures == {name: row[name] for name in run.figures}
    assert run.figures == {name: figure.mean for name, figure in sweep.best.figures.items()}
    assert run.figures["gap"] == run.gap > 0
