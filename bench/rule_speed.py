"""Times users' rules beside the built-in and Numba, and curves beside a plain sweep."""

import os
import statistics
import sys
import time
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numba
import numpy as np
import qtab

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "examples/python"))
from own_rules import maxmin  # isort: skip

ALPHA, GAMMA, EPSILON, LIMIT = 0.1, 0.99, 0.1, 200


def watkins(t: qtab.Step) -> None:
    here = t.state, t.action
    t.q[here] += t.alpha * (t.reward + t.gamma * t.q[t.next_state].max() - t.q[here])


def numba_loop(two_estimates: bool) -> Callable[..., None]:
    """With the settings and the rule as constants, and random ties as qtab has them."""

    @numba.njit  # type: ignore[untyped-decorator]
    def train(edges: Any, nexts: Any, rewards: Any, ends: Any, starts: Any, steps: int) -> None:
        states, actions, _ = edges.shape
        q, estimates = np.zeros((states, actions)), np.zeros((2, states, actions))
        state, age = starts[np.random.randint(len(starts))], 0
        for _ in range(steps):
            action, ties = 0, 1
            if np.random.random() < EPSILON:
                action = np.random.randint(actions)
            else:
                for other in range(1, actions):
                    if q[state, other] > q[state, action]:
                        action, ties = other, 1
                    elif q[state, other] == q[state, action]:
                        ties += 1
                        action = other if np.random.random() * ties < 1 else action
            outcome = 0
            if edges[state, action, 0] < 1:
                drawn = np.random.random()
                while edges[state, action, outcome] < drawn:
                    outcome += 1
            following, ended = nexts[state, action, outcome], ends[state, action, outcome]
            best = q[following, 0]
            for other in range(1, actions):
                best = max(best, q[following, other])
            target = rewards[state, action, outcome] + (0 if ended else GAMMA * best)
            if two_estimates:
                own = 0 if np.random.random() < 0.5 else 1
                estimates[own, state, action] += ALPHA * (target - estimates[own, state, action])
                q[state, action] = min(estimates[0, state, action], estimates[1, state, action])
            else:
                q[state, action] += ALPHA * (target - q[state, action])
            state, age = following, age + 1
            if ended or age == LIMIT:
                state, age = starts[np.random.randint(len(starts))], 0

    return train  # type: ignore[no-any-return]


def arrays_of(model: qtab.Model) -> tuple[Any, ...]:
    table = model.to_arrays()
    pairs = table["state"] * model.n_actions + table["action"]
    place = table["state"], table["action"], np.arange(len(pairs)) - np.searchsorted(pairs, pairs)
    columns = []
    for name in ("probability", "next_state", "reward", "terminated"):
        shape = model.n_states, model.n_actions, place[2].max() + 1
        columns.append(np.zeros(shape, table[name].dtype))
        columns[-1][place] = table[name]
    return columns[0].cumsum(axis=2).round(12), *columns[1:], np.flatnonzero(model.start)


def seconds(work: Callable[[], Any]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def in_turns(works: list[Callable[[], Any]]) -> list[float]:
    turns = [[seconds(work) for work in works] for _ in range(5)]
    return [statistics.median(times) for times in zip(*turns, strict=True)]


def compare_on(name: str, loops: list[Callable[..., None]]) -> None:
    model, own, runs, steps = qtab.Model(name), qtab.rule(watkins), 256, 50_000
    given: Any = {"alpha": ALPHA, "epsilon": EPSILON, "q_init": 0, "max_steps": LIMIT}
    given["progress"] = False
    sweep = partial(qtab.sweep, model, runs=runs, steps=steps, **given)
    arrays = arrays_of(model)

    def numba_sweep(loop: Callable[..., None]) -> None:
        for _ in range(runs // 8):
            loop(*arrays, steps)

    built_in, rule, numba_rule, two, numba_two, alone, numba_alone = in_turns(
        [
            sweep,
            partial(sweep, algorithm=own),
            partial(numba_sweep, loops[0]),
            partial(sweep, algorithm=maxmin),
            partial(numba_sweep, loops[1]),
            partial(qtab.train, model, algorithm=own, steps=3_000_000, **given),
            partial(loops[0], *arrays, 3_000_000),
        ]
    )
    ratios = built_in / rule, 8 * numba_rule / rule, 8 * numba_two / two, numba_alone / alone
    print(f"| {name} |", *(f"{ratio:.2f}x |" for ratio in ratios), flush=True)


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    first = seconds(lambda: qtab.train("Grid3x3", algorithm=qtab.rule(watkins), steps=1))
    print(f"From the decorator to a run of one step: {1e3 * first:.1f} ms")
    print("| World | Over the built-in | Over Numba | Maxmin, over Numba | One run, over Numba |")
    compiled = [numba_loop(False), numba_loop(True)]
    for world in ("FrozenLake-v1", "FrozenLake8x8-v1", "CliffWalking-v1", "Taxi-v4"):
        compare_on(world, compiled)
    for episodes in (500, 2000):
        cliff = partial(qtab.sweep, "CliffWalking-v1", runs=1000, episodes=episodes, alpha=0.5)
        plain, curved = in_turns([cliff, partial(cliff, checkpoints=50)])
        print(f"Curves of {episodes} episodes take {curved / plain:.2f}x the time")
