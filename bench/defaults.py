"""How well the default settings learn: every built-in, generated worlds of each kind, long routes.

    python bench/defaults.py build/release/qtab

The first table's last column repeats each world's first seed with all rewards multiplied by 1,000.
"""

import argparse
import csv
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path

from work import timed

SEEDS = 20
SLIPPERY = ["-o", "is_slippery=true"]
STEP_COSTS = ["-o", "reward_schedule=10,0,-1"]
GENERATED = [
    *((f"lake --size {size}", []) for size in ("8", "16", "12x40", "32", "48", "64", "64", "64")),
    *((f"lake --size {size}", SLIPPERY) for size in ("5", "8", "6x14", "10", "12", "14")),
    *((f"lake --size 16 --holes {holes}", SLIPPERY) for holes in (0.1, 0.2, 0.2, 0.2)),
    *((f"maze --size {size}", STEP_COSTS) for size in ("7", "11", "15", "9x31", "21", "25", "31")),
    *(
        (f"mdp --size {size} --outcomes {outcomes}", [])
        for size, outcomes in [
            ("5x2", 2),
            ("12x3", 3),
            ("30x4", 1),
            ("30x8", 5),
            ("60x4", 3),
            ("100x16", 2),
            ("300x4", 10),
            ("1000x4", 3),
        ]
    ),
]


def long_routes(program: str, folder: Path) -> Iterator[tuple[str, list[str]]]:
    """Each world's label and its words on a command line."""
    path = folder / "corridor.json"
    states = 2000
    last = states - 1
    moves = [
        [[[1, max(s - 1, 0), -1, False]], [[1, min(s + 1, last), -1, s == last]]]
        for s in range(states)
    ]
    path.write_text(json.dumps({"P": moves}))
    yield f"corridor of {states:,} states", [str(path)]
    mazes = [(51, []), (75, []), (101, []), (31, SLIPPERY), (51, SLIPPERY)]
    for seed, (size, slips) in enumerate(mazes, start=301):
        path = folder / "maze.txt"
        timed(program, "generate", "maze", f"--size={size}", f"--seed={seed}", f"--out={path}")
        for rewards, options in [("goal alone", []), ("step costs", STEP_COSTS)]:
            label = f"{'slippery ' * bool(slips)}maze --size {size} --seed {seed}, {rewards}"
            yield label, [str(path), *slips, *options]


def worlds(program: str, folder: Path) -> Iterator[tuple[str, list[str], float]]:
    """Each world's label, its words on a command line, and the gap that it may leave."""
    for world in json.loads(timed(program, "worlds", "--json")[0])["worlds"]:
        yield world["name"], [world["name"]], 0.01
    for name, option in [("FrozenLake-v1", "is_slippery=false"), ("Taxi-v4", "is_rainy=true")]:
        yield f"{name}, {option}", [name, "-o", option], 0.01
    for seed, (recipe, options) in enumerate(GENERATED, start=201):
        path = folder / ("world.json" if recipe.startswith("mdp") else "world.txt")
        timed(program, "generate", *recipe.split(), f"--seed={seed}", f"--out={path}")
        label = f"{'slippery ' * (options == SLIPPERY)}{recipe} --seed {seed}"
        yield label, [str(path), *options], 0.02


def scaled_gap(program: str, words: list[str], path: Path) -> float:
    world = json.loads(timed(program, "export", *words)[0])
    for row in world["P"].values():
        for outcomes in row.values():
            for outcome in outcomes:
                outcome[2] *= 1000
    path.write_text(json.dumps(world))
    return float(json.loads(timed(program, "train", str(path), "--json", "--brief")[0])["gap"])


def measure(program: str, words: list[str], within: float, folder: Path) -> list[str]:
    text, seconds = timed(program, "train", *words, "--json", "--brief")
    run = json.loads(text)
    sweep = ["sweep", *words, f"--runs={SEEDS}", f"--within={within}", "--json"]
    cell = json.loads(timed(program, *sweep)[0])["cells"][0]
    return [
        f"{run['optimal']['value']:.3g}",
        f"{run['steps'] / 1e6:.3g}",
        f"{seconds:.2f}",
        f"{round(SEEDS * (1 - cell['failed']['mean']))}",
        f"{cell['gap']['mean']:.2%}",
        f"{scaled_gap(program, words, folder / 'scaled.json'):.2%}",
    ]


def measure_return(program: str, words: list[str], folder: Path) -> list[str]:
    text, seconds = timed(program, "train", *words, "--json", "--brief")
    run = json.loads(text)
    best = run["optimal"]["return"]
    timed(program, "sweep", *words, f"--runs={SEEDS}", f"--csv={folder / 'runs.csv'}")
    with open(folder / "runs.csv", newline="") as file:
        losses = [(best - float(row["greedy_return"])) / abs(best) for row in csv.DictReader(file)]
    return [
        f"{best:.5g}",
        f"{run['steps'] / 1e6:.3g}",
        f"{seconds:.2f}",
        f"{sum(loss <= 0.02 for loss in losses)}",
        f"{max(0, *losses):.2%}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program")
    program = parser.parse_args().program
    print(
        f"| World | Optimal value | Million steps | Seconds | Seeds within, of {SEEDS} "
        "| Mean gap | Gap, rewards ×1,000 |\n|---|--:|--:|--:|--:|--:|--:|"
    )
    with tempfile.TemporaryDirectory() as folder:
        for label, words, within in worlds(program, Path(folder)):
            cells = [label, *measure(program, words, within, Path(folder))]
            print(f"| {' | '.join(cells)} |", flush=True)
        print(
            f"\n| World | Best return | Million steps | Seconds | Seeds within 2%, of {SEEDS} "
            "| Worst loss |\n|---|--:|--:|--:|--:|--:|"
        )
        for label, words in long_routes(program, Path(folder)):
            cells = [label, *measure_return(program, words, Path(folder))]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
