"""Stepped worlds under the default settings, which open with a survey."""

import pickle

import gymnasium
import pytest
import qtab

TILES = "\n[tiles]\nG.reward = 10\nc = { reward = 1, ends = true }"


@pytest.fixture
def trap(tmp_path):
    """A small reward one step away hides a large one at the far end."""

    def make(rows, options=""):
        (tmp_path / "trap.toml").write_text(f"map = {rows}\n{options}{TILES}")
        return qtab.Model("trap.toml")

    return make


@pytest.mark.parametrize(
    "rows, options",
    [
        (["cS.......G"], ""),
        (["cS" + "." * 60 + "G"], ""),
        (["cS" + "." * 20 + "G", "c" * 23], ""),
        (["cS....", *["......"] * 4, ".....G"], "slip = { left = 0.1, right = 0.1 }"),
    ],
)
def test_a_near_reward_does_not_hide_a_far_one(trap, rows, options):
    world = trap(rows, options)
    best = qtab.solve(world).optimal.value
    assert best > 4
    for seed in range(2):
        run = qtab.train(qtab.Env(world), step=True, seed=seed)
        assert run.path == "stepped" and qtab.evaluate(world, run.q).greedy.value > 0.95 * best


def test_a_near_reward_does_not_hide_one_beyond_a_risky_bridge(tmp_path):
    rows = ["H" * 12, "cS.........G", "H" * 12]
    slip = "slip = { left = 0.1, right = 0.1 }"
    (tmp_path / "bridge.toml").write_text(f"map = {rows}\n{slip}{TILES.replace('10', '100')}")
    assert qtab.sweep("bridge.toml", runs=16, steps=1e6).cells[0].failed.mean == 0
    for seed in range(3):
        run = qtab.train(qtab.Env("bridge.toml"), step=True, seed=seed)
        assert qtab.evaluate("bridge.toml", run.q).gap < 0.05


def test_a_true_reward_range_does_no_harm():
    lake = gymnasium.make("FrozenLake8x8-v1", is_slippery=False)
    for hint in (None, (0, 1), (-50, 50)):
        assert qtab.train(lake, step=True, steps=100_000, reward_range=hint).greedy.return_ == 1


def test_the_settings_repeat_a_surveyed_run(trap):
    env = qtab.Env(trap(["cS.......G"]))
    run = qtab.train(env, step=True, steps=20_000)
    assert run.settings["q_init"] is None and run.settings["alpha_visits"] is None
    assert (qtab.train(env, step=True, **run.settings).q == run.q).all()


def test_a_given_first_value_or_step_size_means_no_survey(trap):
    env = qtab.Env(trap(["cS.......G"]))
    for given in ({"q_init": 0}, {"alpha": 0.5}):
        run = qtab.train(env, step=True, steps=20_000, **given)
        assert run.settings["q_init"] == 0 and run.greedy.return_ == 1


def test_a_saved_run_keeps_what_its_survey_found(trap):
    env = qtab.Env(trap(["cS.......G"]))
    run = qtab.train(env, step=True, steps=20_000)
    run.save("run.safetensors")
    copies = run, qtab.load("run.safetensors"), pickle.loads(pickle.dumps(run))
    longer = [qtab.resume(copy, env, steps=50) for copy in copies]
    for other in longer:
        assert (other.q == longer[0].q).all() and other.visits.sum() == run.visits.sum() + 50


def test_a_run_cut_short_in_its_survey_can_be_finished(trap):
    class Faulty(gymnasium.Wrapper):
        steps = 0

        def step(self, action):
            self.steps += 1
            if self.steps == 30:
                raise OSError("the simulator fell over")
            return self.env.step(action)

    env = Faulty(qtab.Env(trap(["cS.......G"])))
    with pytest.raises(OSError) as caught:
        qtab.train(env)
    assert caught.value.run.steps == 29
    assert qtab.resume(caught.value.run, env).greedy.return_ == 10
