"""What a release computed and saved, which every later version must give again, to the bit.

To pin a release, run this with that release installed: python release.py FOLDER
"""

import hashlib
import itertools
import json
import pickle
import sys
import warnings
from pathlib import Path

import numpy as np
import qtab

ALGORITHMS = [
    "q-learning",
    "sarsa",
    "expected-sarsa",
    "double-q",
    "n-step-sarsa",
    "sarsa-lambda",
    "q-lambda",
    "monte-carlo",
    "dyna-q",
    "prioritized-sweeping",
]
# No setting is left to a default, since defaults may change.
EXPLICIT = {
    "alpha": 0.3,
    "alpha_visits": 100,
    "alpha_power": 1,
    "alpha_decay": 1,
    "alpha_min": 0,
    "gamma": 0.95,
    "exploration": "epsilon-greedy",
    "epsilon": 0.3,
    "epsilon_decay": 1,
    "epsilon_min": 0,
    "temperature": 0.7,
    "ucb_c": 1.5,
    "q_init": 0.5,
    "ties": "random",
    "n_step": 3,
    "lambda_": 0.8,
    "trace_cutoff": 1e-3,
    "planning_steps": 4,
    "priority_threshold": 1e-4,
    "steps": 3000,
    "max_steps": 40,
    "seed": 11,
}
WAYS = {
    "constant": {},
    "decaying": {"epsilon": 1, "epsilon_decay": 0.9, "epsilon_min": 0.05, "alpha_decay": 0.99},
    "linear": {"epsilon": 0.9, "epsilon_linear": 900, "epsilon_per": "step", "ties": "first"},
    "by-visits": {"alpha": None, "alpha_visits": 20},
    "softmax": {"exploration": "softmax", "alpha": None, "alpha_power": 0.7},
    "ucb": {"exploration": "ucb"},
}
WORLDS = {
    "lake": ("FrozenLake-v1", {}),
    "cliff": ("CliffWalking-v1", {}),
    "taxi": ("Taxi-v4", {"mask": True, "is_rainy": True}),
    "noisy": ("MaximizationBias", {}),
}
CSV_COLUMNS = ["episodes", "steps", "training_mean_return", "training_success"]
SAVED_AT = 350  # Steps. The recorder checks that this is inside an episode.


def digest(*arrays):
    parts = (np.ascontiguousarray(array, dtype="<f8").tobytes() for array in arrays)
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def digest_of(run):
    # Not the bits of a NaN, which differ between processors.
    curve = np.nan_to_num(list(vars(run.curve).values()), nan=-1) if hasattr(run, "curve") else []
    return digest(run.q, run.visits, [run.episodes, run.steps], curve)


def model(world):
    name, options = WORLDS[world]
    return qtab.Model(name, **options)


def settings(algorithm, way="constant", **others):
    return {**EXPLICIT, **WAYS[way], "algorithm": algorithm, **others}


def learned(algorithm, way):
    """One digest for a single run in each world, and one for a sweep."""
    runs = {
        world: digest_of(qtab.train(model(world), **settings(algorithm, way))) for world in WORLDS
    }
    rows = qtab.sweep(model("lake"), runs=20, threads=1, **settings(algorithm, way)).to_pandas()
    return {**runs, "sweep": digest(rows[CSV_COLUMNS])}


class Ring:
    """Six states in a ring, in which the allowed actions change from visit to visit."""

    def __init__(self):
        import gymnasium

        self.observation_space = gymnasium.spaces.Tuple([gymnasium.spaces.Discrete(6, start=1)])
        self.action_space = gymnasium.spaces.Discrete(3)
        self.place = self.calls = 0

    def seen(self):
        self.calls += 1
        return (self.place + 1,), {"action_mask": [int(self.calls % 5 != a) for a in range(3)]}

    def reset(self, seed=None):
        self.place = 0
        return self.seen()

    def step(self, action):
        self.place = (self.place + (1, -1, 0)[action]) % 6
        observation, info = self.seen()
        return observation, self.place / 4 - 1, self.place == 3, False, info


def drive(agent, first, last):
    """Steps `first` to `last` of an endless walk, whose masks change."""
    for step in range(first, last):
        action = agent.act(step % 5, [int(step % 7 != a) for a in range(3)])
        agent.observe(step % 5, action, action - step % 3, (step + 1) % 5, False, step % 50 == 49)
    return agent


def resumed(folder):
    """Opens everything in a release's folder, and goes on with it."""
    found = {}
    for algorithm in ALGORITHMS:
        run = qtab.load(folder / f"{algorithm}.safetensors")
        found[algorithm] = [digest_of(run), digest_of(qtab.resume(run, steps=1000))]
        agent = pickle.loads((folder / f"agent-{algorithm}.pickle").read_bytes())
        found[f"agent {algorithm}"] = [digest_of(agent), digest_of(drive(agent, SAVED_AT, 1000))]
    stepped = qtab.load(folder / "stepped.safetensors")
    found["stepped"] = [digest_of(stepped), digest_of(qtab.resume(stepped, Ring(), steps=500))]
    run, stepped, lake = pickle.loads((folder / "run-and-model.pickle").read_bytes())
    found["pickled run"] = [digest_of(run), digest_of(qtab.resume(run, episodes=50))]
    found["pickled figures"] = [
        list(vars(run.training).values()),
        [warning.code for warning in run.warnings if warning.code == "setting-unused"],
        list(vars(stepped.rollouts.return_).values()),
        [int(stepped.act((place,))) for place in (1, 2, 3)],
    ]
    found["pickled model"] = digest_of(qtab.train(lake, **settings("sarsa")))
    return found


def save_all(folder):
    for algorithm in ALGORITHMS:
        given = settings(algorithm, "decaying", steps=SAVED_AT)
        run, before = (
            qtab.train(model("lake"), **{**given, "steps": SAVED_AT - n}) for n in (0, 4)
        )
        assert run.episodes == before.episodes, f"{algorithm} is not well inside an episode"
        run.save(folder / f"{algorithm}.safetensors")
        agent = drive(qtab.Agent(5, 3, **given), 0, SAVED_AT)
        (folder / f"agent-{algorithm}.pickle").write_bytes(pickle.dumps(agent))
    stepped = qtab.train(Ring(), action_mask=True, **settings("double-q", steps=SAVED_AT))
    stepped.save(folder / "stepped.safetensors")
    first_table = np.arange(64).reshape(16, 4) / 64
    run = qtab.train(model("lake"), window=(3, 9), **settings("q-lambda", q_init=first_table))
    (folder / "run-and-model.pickle").write_bytes(pickle.dumps((run, stepped, model("lake"))))


if __name__ == "__main__":
    warnings.simplefilter("ignore", qtab.QtabWarning)
    target = Path(sys.argv[1])
    target.mkdir(parents=True)
    save_all(target)
    cases = {" ".join(case): learned(*case) for case in itertools.product(ALGORITHMS, WAYS)}
    lines = (f"{json.dumps(k)}: {json.dumps(v)}" for k, v in {**cases, **resumed(target)}.items())
    (target / "digests.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")
