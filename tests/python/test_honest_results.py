"""Intervals that cover, recipes that run, and starts that are not invented."""

import html
import re

import gymnasium
import numpy as np
import pandas as pd
import pytest
import qtab

FIGURES = ["greedy_value", "greedy_success", "training_success", "gap"]


@pytest.mark.parametrize("runs", [50, 100])
@pytest.mark.parametrize(
    "settings",
    [
        {"episodes": 300},
        {"episodes": 200, "alpha": 0.5, "q_init": 0},
        {"episodes": 2000, "alpha": 0.1},
    ],
)
def test_intervals_cover_the_lakes_skewed_figures(runs, settings):
    sweeps = 600
    seeds = [runs * i for i in range(sweeps)]
    cells = qtab.sweep("FrozenLake-v1", seed=seeds, runs=runs, **settings).cells
    for name in FIGURES:
        estimates = [cell.figures[name] for cell in cells]
        truth = np.mean([estimate.mean for estimate in estimates])
        covered = np.mean([estimate.low <= truth <= estimate.high for estimate in estimates])
        assert 0.93 <= covered < 0.99, name


def recipe_on(page):
    (call,) = re.findall(r'<pre class="command">(.*?)</pre>', page, re.DOTALL)
    return html.unescape(call)


@pytest.mark.parametrize("stepped", [False, True])
def test_a_result_that_no_command_can_repeat_offers_a_call_that_does(tmp_path, stepped):
    forest = qtab.Model.from_arrays([[[0.1, 0.9], [0.1, 0.9]], [[1, 0], [1, 0]]], [[0, 0], [4, 2]])
    world = gymnasium.make("Blackjack-v1") if stepped else forest
    run = qtab.train(world, steps=3000, algorithm="q-lambda", lambda_=0.5, seed=4)
    run.report("run.html")
    page = (tmp_path / "run.html").read_text(encoding="utf-8")
    assert "qtab train" not in page
    assert (eval(recipe_on(page), {"qtab": qtab, "world": world}).q == run.q).all()


def test_a_log_out_of_order_does_not_invent_starts():
    lake, rows = gymnasium.make("FrozenLake8x8-v1", max_episode_steps=20), []
    for seed in range(200):
        state, ended = lake.reset(seed=seed)[0], False
        lake.action_space.seed(seed)
        while not ended:
            action = lake.action_space.sample()
            following, reward, terminated, truncated, _ = lake.step(action)
            rows.append((state, action, reward - 1, following, terminated))
            state, ended = following, terminated or truncated
    log = pd.DataFrame(rows, columns=["state", "action", "reward", "next_state", "terminated"])
    truth = qtab.solve(qtab.Model.from_transitions(log, start=0)).optimal.value
    assert qtab.solve(qtab.Model.from_transitions(log)).optimal.value == truth
    for mixed in (
        log.sample(frac=1, random_state=0),
        log.drop_duplicates(),
        log.sort_values("state"),
    ):
        with pytest.raises(qtab.InputError, match="Give start"):
            qtab.Model.from_transitions(mixed)
