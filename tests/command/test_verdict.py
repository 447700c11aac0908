"""Worlds on which a true number could stand under a misleading sentence."""

import json
import re

import pytest

STEP_COSTS = "-o reward_schedule=10,0,-1"


def corridor(states):
    last = states - 1
    left = [[[1, max(s - 1, 0), -1, False]] for s in range(states)]
    return {"P": [[left[s], [[1, min(s + 1, last), -1, s == last]]] for s in range(states)]}


WORLDS = {
    "slow-or-fast.json": {
        "P": [[[[0.999, 0, 0, False], [0.001, 1, 1, True]], [[1, 1, 1, True]]], []],
        "goal_states": [1],
        "max_episode_steps": 10,
    },
    "ends-at-zero.json": {
        "P": [
            [[[1, 0, 0, True]], [[1, 0, 0, True]]],
            [[[1, 2, -1, False]], [[1, 0, -1, True]]],
            [[[1, 2, -1, False]], [[1, 1, -1, False]]],
        ]
    },
    "far-jackpot.json": {
        "P": [[[[1, 0, 1, False]]], [[[1, 1, 1e12, True]], [[1, 1, -1e12, True]]]],
        "max_episode_steps": 60,
    },
    "swings.json": {
        "P": [[[[1, 1, 1, False]]], [[[1, 0, -1, False]]]],
        "initial_state_distrib": [0.5, 0.5],
    },
    "corridor.json": corridor(2100),
    "forest.json": {
        "P": [
            [
                [
                    [0.1, 0, 4 * (age == 499), False],
                    [0.9, min(age + 1, 499), 4 * (age == 499), False],
                ],
                [[1, 0, (age > 0) + (age == 499), False]],
            ]
            for age in range(500)
        ]
    },
    "free-goal.toml": 'map = ["S..H", ".H..", "...G"]\n[tiles]\nG.reward = 0\nH.reward = -1',
    "two-exits.toml": """
        map = [".....", ".#...", ".#a#b", "S....", "xxxxx"]
        slip = { left = 0.1, right = 0.1 }
        step_reward = 2
        [tiles]
        x = { reward = -10, ends = true, on_leave = true }
        a = { reward = 1, goal = true, on_leave = true }
        b = { reward = 10, goal = true, on_leave = true }""",
    "short.txt": "SFG",
}


@pytest.fixture(autouse=True)
def _worlds(tmp_path):
    for name, world in WORLDS.items():
        (tmp_path / name).write_text(world if isinstance(world, str) else json.dumps(world))


def codes(result):
    return [warning["code"] for warning in result["warnings"]]


def prose(text):
    return " ".join(text.split())


def maze(qtab, size, seed=1):
    qtab.run(f"generate maze --size {size} --seed {seed} --out maze.txt")
    return "maze.txt"


def test_a_long_corridor_is_learned(qtab):
    run = qtab.json("train corridor.json --brief")
    assert run["greedy"]["return"] == -2100 and run["verdict"] == "optimal"


def test_a_policy_that_never_moves_is_short_though_its_gap_is_nothing(qtab):
    run = qtab.json("train corridor.json --steps 1e5 --ties first --brief")
    assert run["gap"] < 1e-6 and run["greedy"]["return"] == -8400
    assert run["verdict"] == "short" and "policy-loops" in codes(run)
    assert "which the gap does not show" in prose(qtab.text("train corridor.json --steps 1e5"))


def test_a_sweep_counts_the_runs_that_never_arrive(qtab):
    words = "sweep", maze(qtab, 51), STEP_COSTS, "--runs 4"
    cell = qtab.json(*words, "--steps 1e5")["cells"][0]
    assert cell["gap"]["mean"] < 0.2 and cell["greedy"]["success"]["mean"] == 0
    assert cell["failed"]["mean"] == 1
    assert qtab.json(*words, "--steps 1e5 --within 0.5")["cells"][0]["failed"]["mean"] == 1


@pytest.mark.parametrize("rewards", ["", STEP_COSTS])
def test_the_defaults_find_a_long_mazes_shortest_route(qtab, rewards):
    run = qtab.json("train", maze(qtab, 51), rewards, "--brief")
    assert run["greedy"]["return"] == run["optimal"]["return"] and run["greedy"]["success"] == 1
    assert run["verdict"] == "optimal" and run["warnings"] == []


def test_a_small_step_size_on_a_long_route_is_named_and_the_advice_mends_it(qtab):
    words = "train", maze(qtab, 51), "--alpha-visits 100 --brief"
    run = qtab.json(*words)
    assert run["verdict"] == "short" and "alpha-too-small" in codes(run)
    assert run["warnings"][-1]["advice"] == {"alpha_visits": "auto"}
    assert qtab.json(*words, "--alpha-visits auto")["verdict"] == "optimal"


def test_a_low_discount_does_not_hide_a_failure(qtab):
    run = qtab.json("train FrozenLake-v1 --gamma 0.1")
    assert run["gap"] < 0.01 and run["greedy"]["success"] < 0.2
    assert run["verdict"] == "short" and "gamma-too-low" in codes(run)


@pytest.mark.parametrize("seed", range(4))
def test_dawdling_at_no_discount_is_short(qtab, seed):
    run = qtab.json(f"train slow-or-fast.json --gamma 1 --seed {seed}")
    assert (run["verdict"] == "short") == (run["greedy"]["success"] < 0.9)
    (qtab.folder / "slow.csv").write_text("1,0\n0,0\n")
    assert qtab.json("eval slow-or-fast.json --gamma 1 --q slow.csv")["verdict"] == "short"


def test_a_verdict_says_what_it_covers(qtab):
    run = qtab.json("train forest.json --steps 2e6 --out forest.safetensors")
    exact = qtab.json("solve forest.json")["q"]
    best = sum(row[action] == max(row) for row, action in zip(exact, run["policy"], strict=True))
    unvisited = run["agreement"]["unvisited"]
    assert run["agreement"] == {"reachable": 500, "best": best, "unvisited": unvisited}
    assert best < 100 and unvisited > 400 and run["verdict"] == "optimal"
    for command in ("show", "eval"):
        assert qtab.json(command, "forest.safetensors")["agreement"] == run["agreement"]
        assert f"from the start; best in {best} of 500 states, {unvisited} never visited" in prose(
            qtab.text(command, "forest.safetensors")
        )


def test_a_start_that_is_already_the_end_is_named(qtab):
    (warning,) = qtab.json("train ends-at-zero.json")["warnings"]
    assert warning["code"] == "start-is-end" and "initial_state_distrib" in warning["message"]
    assert qtab.json("solve ends-at-zero.json --gamma 1")["values"] == [0, -1, -2]
    assert re.search(r"^ +2 .* -2\b", qtab.text("solve ends-at-zero.json --gamma 1"), re.MULTILINE)


@pytest.mark.parametrize("gamma", [0, 0.1, 0.5, 0.9, 0.99, 1])
def test_the_optimal_policy_arrives_where_actions_tie(qtab, gamma):
    for world in (f"{maze(qtab, 41)} {STEP_COSTS}", "maze.txt", "free-goal.toml"):
        solved = qtab.json("solve", world, f"--gamma {gamma} --brief")
        assert solved["greedy"]["success"] == 1, world
        assert solved["greedy"]["return"] == solved["optimal"]["return"]
        assert "goal-not-worth-it" not in codes(solved)


def test_a_tables_ties_are_named_as_the_cause(qtab):
    qtab.run("solve short.txt --gamma 1 --csv q.csv")
    judged = qtab.json("eval short.txt --gamma 1 --q q.csv")
    assert judged["gap"] == 1 and "tied-actions" in codes(judged)
    assert judged["values"] == [0, 0, 0]


def test_solve_shows_its_own_policys_figures(qtab):
    solved = qtab.json("solve FrozenLake-v1 --gamma 0.1")
    assert solved["greedy"]["return"] == pytest.approx(0.447, abs=5e-4)
    assert solved["optimal"]["return"] == pytest.approx(0.744, abs=5e-4)
    text = prose(qtab.text("solve FrozenLake-v1 --gamma 0.1"))
    assert re.search(r"return within 100 steps 0\.44\d+ .*Another policy.* earns 0\.744", text)


def test_a_policy_is_said_to_arrive_only_if_it_does(qtab):
    (qtab.folder / "wide.txt").write_text("SG\nFF\nFF")
    (qtab.folder / "detour.csv").write_text("0,1,0,0\n0,0,0,0\n0,0,1,0\n0,0,0,1\n0,0,0,0\n0,0,0,0")
    assert "It arrives, but later." in prose(qtab.text("eval wide.txt --q detour.csv"))
    text = prose(qtab.text("train two-exits.toml --gamma 0.9 --steps 1e6"))
    assert "Verdict: short" in text and "arrives" not in text


def test_a_policy_cut_off_by_the_step_limit_is_not_said_to_be_late(qtab):
    text = prose(qtab.text("train CliffWalking-v1 --max-steps 10"))
    assert "neither it nor the optimal policy reaches a goal" in text and "later" not in text


def test_a_step_limit_that_cuts_off_the_optimal_route_is_named(qtab):
    far = 'map = "GS............T"\n[tiles]\nT = { reward = 100, goal = true }'
    (qtab.folder / "far.toml").write_text(far)
    (qtab.folder / "row.json").write_text(json.dumps(corridor(50)))
    for world in ("far.toml --max-steps 5", "row.json --max-steps 20"):
        assert codes(qtab.json("solve", world)) == ["step-limit-too-short"]
        advice = qtab.json("train", world)["warnings"][-1]["advice"]
        assert list(advice) == ["max_steps"]
        assert qtab.json("train", world, "--max-steps", advice["max_steps"])["verdict"] == "optimal"


def test_a_route_says_that_there_are_other_starts(qtab):
    (qtab.folder / "two.txt").write_text("S#..G\n##...\nS....")
    assert "from 1 of 2 starts" in qtab.text("solve two.txt")


def test_a_route_follows_the_arrows(qtab):
    assert qtab.json("solve two-exits.toml --gamma 0.9")["greedy"]["success"] < 0.02
    route = prose(qtab.text("solve two-exits.toml --gamma 0.9").split("oute")[1].split("\n\n")[0])
    assert "goal in" not in route and "%" in route


@pytest.mark.parametrize(
    "words", ["trace FrozenLake-v1 --episodes 5", "play --random FrozenLake-v1"]
)
def test_a_move_that_slipped_says_so(qtab, words):
    steps = {"left": (0, -1), "down": (1, 0), "right": (0, 1), "up": (-1, 0)}
    moves = re.findall(r"\((\d),(\d)\): (\w+)(.*)\((\d),(\d)\)(.*)", qtab.text(words, "--seed 3"))
    slips = []
    for row, column, action, before, to_row, to_column, after in moves:
        meant = [
            min(max(int(x) + d, 0), 3) for x, d in zip((row, column), steps[action], strict=True)
        ]
        slips.append(meant != [int(to_row), int(to_column)])
        assert ("slipped" in before + after) == slips[-1]
    assert set(slips) == {True, False}


def test_level_cells_get_no_winner(qtab):
    words = "sweep FrozenLake-v1 --alpha 0.1,0.1001 --epsilon 0.1,0.1001 --episodes 500 --runs 40"
    assert "All 4 cells are level" in qtab.text(words, "--report page.html")
    assert "No clear winner: all 4 cells" in (qtab.folder / "page.html").read_text(encoding="utf-8")


def test_few_runs_give_rough_intervals(qtab):
    for runs in (29, 30):
        words = f"sweep Grid3x3 --episodes 5 --runs {runs}"
        assert qtab.json(words)["rough_intervals"] == (runs < 30)
        assert ("intervals are rough" in prose(qtab.text(words))) == (runs < 30)


def test_sarsa_on_the_cliff_is_short_by_design(qtab):
    run = qtab.json("train CliffWalking-v1 --algorithm sarsa")
    assert run["verdict"] == "short" and codes(run) == ["on-policy"]
    assert "By design" in run["warnings"][0]["message"] and "safer" in run["warnings"][0]["message"]
    done = qtab.run("sweep CliffWalking-v1 --algorithm sarsa --alpha 0.5 --episodes 500 --runs 200")
    assert "safer policy" in prose(done.stderr)
    assert "null" not in done.stdout and "failed" not in done.stdout


def test_an_unreachable_jackpot_does_not_blur_the_best_return(qtab):
    assert qtab.json("solve far-jackpot.json")["optimal"]["return"] == 60


def test_swings_that_cancel_have_a_value(qtab):
    assert qtab.json("solve swings.json --gamma 1")["optimal"]["value"] == 0
