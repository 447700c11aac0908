import copy
import pickle
import signal
import typing
import warnings

import numpy as np
import pytest
import qtab
import scipy.sparse
from qtab import _core, settings


def table(rows):
    return np.nan_to_num(np.array(rows, dtype=float), nan=-np.inf)


@pytest.mark.parametrize(
    ("world", "keywords", "flags"),
    [
        ("FrozenLake-v1", {"alpha": 0.1, "seed": 3}, "--alpha 0.1 --seed 3"),
        ("grid3x3", {"epsilon": np.float32(0.25), "ties": "first"}, "--epsilon 0.25 --ties first"),
        ("Taxi", {"algorithm": "q-lambda", "lambda_": 0.5}, "--algorithm q-lambda --lambda 0.5"),
    ],
)
def test_a_run_equals_the_commands(command, world, keywords, flags):
    run = qtab.train(world, episodes=300, window=(101, 200), **keywords)
    printed = command(f"train {world} --episodes 300 --window 101:200 {flags}")
    assert np.array_equal(run.q, table(printed["q"]))
    assert run.policy.tolist() == [-1 if a is None else a for a in printed["policy"]]
    assert run.settings == printed["settings"]
    assert (run.episodes, run.steps, run.gap) == (300, printed["steps"], printed["gap"])
    assert run.training == qtab.Training(**printed["training"])
    assert run.greedy == qtab.Score(*printed["greedy"].values())
    assert run.optimal == qtab.Optimum(*printed["optimal"].values())
    assert [w.code for w in run.warnings] == [w["code"] for w in printed["warnings"]]
    assert np.array_equal(qtab.train(world, **run.settings).q, run.q)


def test_solving_and_judging_equal_the_commands(command):
    rainy = qtab.Model("Taxi-v4", is_rainy=True)
    solution, printed = (
        qtab.solve(rainy, gamma=0.9),
        command("solve Taxi -o is_rainy=1 --gamma 0.9"),
    )
    assert np.array_equal(solution.q, table(printed["q"]))
    assert solution.optimal.value == printed["optimal"]["value"]
    judged = qtab.evaluate(rainy, np.asfortranarray(solution.q), gamma=0.9)
    assert judged.gap == 0
    assert "optimal" in repr(judged) and "Optimal policy" in repr(solution)
    random = command("eval --random FrozenLake")["random"]
    assert qtab.evaluate("FrozenLake", None).greedy == qtab.Score(*random.values())


def test_saved_pickled_and_resumed_runs_are_whole(command):
    keywords = {"algorithm": "double-q", "epsilon_decay": 0.999}
    half = qtab.train("FrozenLake", steps=5000, **keywords)
    whole = qtab.train("FrozenLake", steps=10_000, **keywords)
    half.save("half.safetensors")
    for again in qtab.load("half.safetensors"), pickle.loads(pickle.dumps(half)), copy.copy(half):
        assert (again.greedy, again.training) == (half.greedy, half.training)
        assert np.array_equal(qtab.resume(again, steps=5000).q, whole.q)
        assert again.steps == 5000
    assert command("train --resume half.safetensors --steps 5000")["q"] == whole.q.tolist()


def test_a_table_can_be_the_first_value():
    exact = qtab.solve("Grid3x3", gamma=0.9).q
    run = qtab.train("Grid3x3", gamma=0.9, q_init=exact, episodes=5)
    np.testing.assert_allclose(run.q, exact)


def test_a_run_shows_itself(tmp_path):
    run = qtab.train("FrozenLake", episodes=2000)
    assert "Greedy policy" in repr(run) and "compiled" in repr(run)
    assert run.curve.episode[-1] == 2000 and run.visits.sum() == run.steps
    assert "<svg" in run._repr_html_()
    run.report(tmp_path / "run.html")
    assert "</html>" in (tmp_path / "run.html").read_text()


def test_warnings_point_at_the_caller_and_speak_in_keywords():
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        run = qtab.train("FrozenLake8x8", q_init=0, ties="first", episodes=20, temperature=2)
    assert [w.filename for w in caught] == [__file__] * len(run.warnings)
    assert run.warnings[-1].message.startswith("temperature has no effect")
    assert any("ties='random'" in w.message for w in run.warnings)
    assert not any("--" in w.message for w in run.warnings)


@pytest.mark.parametrize(
    ("keywords", "error", "message"),
    [
        ({"alpah": 0.1}, TypeError, "did you mean 'alpha'"),
        ({"is_slippery": False}, TypeError, "qtab.Model"),
        ({"epsilon_min": 2}, ValueError, "^epsilon_min must be a number from 0 to 1"),
        ({"alpha": [0.1, 0.2]}, ValueError, "^alpha must be"),
        ({"episodes": True}, ValueError, "^episodes must be"),
        ({"q_init": float("nan")}, ValueError, "^q_init must be"),
        ({"q_init": np.zeros((4, 16))}, ValueError, "16 states and 4 actions"),
        ({"q_init": np.full((16, 4), np.inf)}, ValueError, "state 0, action 0"),
        ({"window": (5, 1)}, ValueError, "ends before it starts"),
        ({"action_mask": True}, ValueError, "for Gymnasium environments"),
    ],
)
def test_bad_settings_are_refused(keywords, error, message):
    with pytest.raises(error, match=message):
        qtab.train("FrozenLake", **keywords)


def test_bad_worlds_and_files_raise_ordinary_errors(tmp_path):
    with pytest.raises(qtab.InputError, match="did you mean"):
        qtab.train("FrozenLak-v1")
    with pytest.raises(TypeError, match="not int"):
        qtab.train(3)
    for opener in qtab.train, qtab.load:
        with pytest.raises(FileNotFoundError):
            opener(tmp_path / "absent.txt")
    (tmp_path / "junk").write_text("junk")
    with pytest.raises(qtab.InputError, match="as a saved agent"):
        qtab.load("junk")


def press_ctrl_c(_share_done):
    signal.raise_signal(signal.SIGINT)


def test_ctrl_c_stops_training_and_keeps_the_work():
    with pytest.raises(KeyboardInterrupt) as caught:
        qtab.train("Taxi", steps=10**14, progress=press_ctrl_c)
    run = caught.value.run
    assert np.array_equal(run.q, qtab.train("Taxi", steps=max(run.steps, 1)).q)


def test_ctrl_c_stops_a_sweep_and_the_exact_solver():
    with pytest.raises(KeyboardInterrupt):
        qtab.sweep("Taxi", steps=10**14, progress=press_ctrl_c)
    # On a large ring, the best return over a long limit has no short cut.
    states = 20_011
    ring = scipy.sparse.eye(states, k=1) + scipy.sparse.eye(states, k=1 - states)
    endless = qtab.Model.from_arrays([ring, ring @ ring], np.random.default_rng(0).random(states))
    with pytest.raises(KeyboardInterrupt):
        qtab.solve(endless, max_steps=10**14, exact=True, progress=press_ctrl_c)


def test_long_work_shows_progress(capsys, monkeypatch):
    monkeypatch.setattr(qtab.progress, "QUIET_SECONDS", 0)
    for shown in True, False:
        with qtab.progress.Meter("Training", shown) as meter:
            meter(0.25)
        assert ("Training: 25%" in capsys.readouterr().err) == shown


def test_the_type_hints_match_the_engine():
    declared = [keyword for keyword, *_ in _core.declared_settings()]
    for hints in settings.Settings, settings.SweepSettings:
        assert list(typing.get_type_hints(hints)) == declared
    assert all(f" {keyword}: " in qtab.train.__doc__ for keyword in declared)


@pytest.mark.parametrize("q_init", [None, np.linspace(0, 1, 64).reshape(16, 4)])
def test_a_runs_settings_give_it_again_without_complaint(q_init):
    run = qtab.train("FrozenLake", steps=500, q_init=q_init)
    run.save("run.safetensors")
    again = qtab.train("FrozenLake", **qtab.load("run.safetensors").settings)
    assert np.array_equal(again.q, run.q) and again.warnings == run.warnings
    assert run.settings["lambda_"] == run.settings["lambda"]
    assert qtab.train("FrozenLake", steps=1, lambda_=0.5).warnings[-1].code == "setting-unused"


def test_minus_infinity_is_never_chosen():
    masked = qtab.solve(qtab.Model("Taxi", mask=True)).q
    assert qtab.evaluate("Taxi", masked).gap == pytest.approx(0, abs=1e-9)
    assert qtab.evaluate(qtab.Env("Taxi"), masked, step=True, eval_episodes=9).greedy.success == 1
    with pytest.raises(qtab.InputError, match="nan_to_num"):
        qtab.train("Taxi", q_init=masked)
    lake = qtab.solve("FrozenLake").q.copy()
    lake[[5, 7, 11, 12, 15]] = -np.inf
    assert np.isfinite(qtab.train("FrozenLake", q_init=lake, steps=100).q).all()
    assert np.isfinite(qtab.Agent(16, 4, q_init=lake).q).all()
    with pytest.raises(qtab.InputError, match="nan"):
        qtab.evaluate("FrozenLake", lake * np.nan)


def test_a_run_or_an_agent_stands_for_its_table():
    shares = []
    run = qtab.train("FrozenLake", gamma=0.9, steps=5000, progress=shares.append)
    agent = qtab.Agent(16, 4, gamma=0.9, q_init=run.q)
    assert shares[-1] == 1
    for learner in run, agent:
        assert qtab.evaluate("FrozenLake", learner).greedy == run.greedy
        with pytest.raises(ValueError, match="read-only"):
            learner.q[0] = 1


def test_an_unknown_name_points_to_gymnasium():
    with pytest.raises(qtab.InputError, match=r"gymnasium\.make"):
        qtab.train("Blackjack-v1")
