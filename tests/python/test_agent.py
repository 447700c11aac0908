import json
import pickle
import subprocess

import numpy as np
import pytest
import qtab
from python_envs import WalledGrid


def play(agent, episodes):
    env = WalledGrid()
    for _ in range(episodes):
        state, terminated = env.reset()[0], False
        while not terminated:
            action = agent.act(state)
            following, reward, terminated, truncated, _ = env.step(action)
            agent.observe(state, action, reward, following, terminated, truncated)
            state = following
    return agent


@pytest.mark.parametrize("algorithm", ["q-learning", "sarsa", "double-q", "q-lambda", "dyna-q"])
def test_an_agent_follows_the_rules_of_train(algorithm):
    keywords = {"algorithm": algorithm, "epsilon_decay": 0.9, "seed": 4}
    agent = play(qtab.Agent(25, 4, **keywords), 20)
    assert np.array_equal(agent.q, qtab.train(WalledGrid(), episodes=20, **keywords).q)


def test_a_pickled_or_saved_agent_goes_on_the_same():
    agent = play(qtab.Agent(25, 4, algorithm="sarsa"), 5)
    agent.note = "mine"
    agent.save("agent.safetensors")
    pickled, loaded = pickle.loads(pickle.dumps(agent)), qtab.Agent.load("agent.safetensors")
    assert pickled.note == "mine"
    play(agent, 5)
    assert all(np.array_equal(play(other, 5).q, agent.q) for other in (pickled, loaded))


@pytest.mark.parametrize("algorithm", ["sarsa", "n-step-sarsa", "sarsa-lambda", "monte-carlo"])
def test_an_agent_follows_a_logged_run_to_its_table(algorithm, program):
    keywords = {"algorithm": algorithm, "alpha": 0.4, "q_init": 0, "epsilon": 0.5}
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in keywords.items()]
    words = [program, "trace", "FrozenLake-v1", *flags, "--episodes=300", "--json"]
    log = [json.loads(line) for line in subprocess.check_output(words).splitlines()]
    assert not any(row["truncated"] for row in log)
    agent = qtab.Agent(16, 4, **keywords, seed=99)
    for row, after in zip(log, [*log[1:], {"action": float("nan")}], strict=True):
        step = (row[key] for key in ("state", "action", "reward", "next_state", "terminated"))
        agent.observe(*step, False, next_action=after["action"])
    assert agent.q.any()
    assert np.array_equal(agent.q, qtab.train("FrozenLake-v1", episodes=300, **keywords).q)


def test_masks_and_numpy_scalars():
    agent = qtab.Agent(2, 2, alpha=1, gamma=0.9, epsilon=1, q_init=[[0, 0], [-5, 0]])
    assert {agent.act(np.int64(0), mask=np.array([False, True])) for _ in range(20)} == {1}
    no = np.False_
    agent.observe(np.uint8(0), np.int32(1), np.float32(-1), 1, no, no, next_mask=np.array([1.0, 0]))
    assert agent.q[0, 1] == -5.5


def test_a_reward_range_gives_an_optimistic_start():
    assert not qtab.Agent(1, 2).q.any()
    assert qtab.Agent(1, 2, gamma=0.5, reward_range=(-1, 3)).q.tolist() == [[6, 6]]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda agent: agent.act(2), "state 2 is not from 0 to 1"),
        (lambda agent: agent.act(-1), "state -1"),
        (lambda agent: agent.act(2**32), "out of range"),
        (lambda agent: agent.act((0, {})), "whole number"),
        (lambda agent: agent.act(0, [0, 2, 1]), "a 0 or a 1"),
        (lambda agent: agent.act(0, []), "empty"),
        (lambda agent: agent.observe(0, 3, 0, 0, False, False), "action 3"),
        (lambda agent: agent.observe(0, 0, np.inf, 0, False, False), "reward inf"),
        (lambda agent: qtab.Agent(0, 1), "n_states"),
    ],
)
def test_bad_calls_are_refused(call, message):
    with pytest.raises(qtab.InputError, match=message):
        call(qtab.Agent(2, 3))
