import re
import runpy
import subprocess
import sys

import pytest
import qtab


@pytest.mark.parametrize("page", ["python", "problems", "rules"])
def test_the_examples_in_the_docs_run(root, page):
    blocks = re.findall(r"```python\n(.*?)```", (root / f"docs/{page}.md").read_text(), re.DOTALL)
    assert len(blocks) > 2
    exec("\n".join(blocks), {})


def test_the_example_programs_find_what_they_say(root):
    def run(name):
        return runpy.run_path(root / f"examples/python/{name}.py")

    stock = run("stock_control")
    assert stock["best"].gain > stock["habit"].gain > 0 and stock["best"].act((24, 16)) == 0
    machine = run("machine_replacement")
    assert machine["last"] == 21 and machine["blind"].verdict == "short"
    log = run("policy_from_log")
    chosen, worth = log["chosen"], qtab.evaluate(log["truth"], gamma=0.98, policy=log["chosen"])
    assert chosen.logged.high < chosen.estimate.low < worth.greedy.value < chosen.estimate.high


def test_the_example_rules_learn_and_maxmin_is_less_biased(root):
    rules = runpy.run_path(root / "examples/python/own_rules.py")
    for name in ("maxmin", "speedy", "count_bonus"):
        assert qtab.train("Garnet", algorithm=rules[name], gamma=0.8, epsilon=1).gap < 0.01
    given = {"alpha": 0.1, "epsilon": 1, "q_init": 0, "episodes": 2000, "checkpoints": 1}
    curves = qtab.sweep("MaximizationBias", algorithm=["q-learning", rules["maxmin"]], **given)
    bias = curves.curves().groupby("algorithm").start_bias.mean()
    assert bias["maxmin"] < bias["q-learning"] - 0.05


def test_numpy_is_the_only_requirement():
    absent = "import sys; sys.modules.update(gymnasium=None, pandas=None, distributed=None)"
    use = "import qtab; qtab.train('Grid3x3').act(0); qtab.sweep('Grid3x3', runs=2)"
    done = subprocess.run([sys.executable, "-c", f"{absent}; {use}"], capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")
