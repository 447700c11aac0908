"""Logs of worlds whose truth is known."""

import numpy as np
import qtab


def garnet(random, states, actions, noise, mean=1.0, ending=0.0):
    pairs = np.repeat(np.arange(states * actions), 4)
    chances = random.dirichlet(np.ones(3), states * actions) * (1 - ending)
    return qtab.Model.from_arrays(
        state=pairs // actions,
        action=pairs % actions,
        next_state=random.integers(states, size=pairs.size),
        probability=np.column_stack([chances, np.full(len(chances), ending)]).ravel(),
        reward=(mean - 0.5 + random.random(states * actions))[pairs],
        terminated=np.arange(pairs.size) % 4 == 3,
        reward_noise=np.full(pairs.size, noise),
    )


def queue(random):
    arrive = random.uniform(0.25, 0.4)

    def serve(waiting, effort):
        rate, cost = (0.2, 0.4, 0.6)[effort], waiting / 2 + (0, 1, 3)[effort]
        moves = (
            (arrive, min(waiting + 1, 15)),
            (rate, max(waiting - 1, 0)),
            (1 - arrive - rate, waiting),
        )
        return [(chance, following, -cost, False) for chance, following in moves]

    return qtab.Model(
        {state: {effort: serve(state, effort) for effort in range(3)} for state in range(16)}
    )


WORLDS = {
    "small and noisy": lambda random: garnet(random, 10, 3, 1),
    "large and noisy": lambda random: garnet(random, 200, 5, 2),
    "ending": lambda random: garnet(random, 40, 4, 0.5, ending=0.1),
    "costly": lambda random: garnet(random, 50, 4, 0.2, mean=-1, ending=0.02),
    "queue": queue,
    "lake": lambda _: qtab.Model("FrozenLake-v1"),
    "cliff": lambda _: qtab.Model("CliffWalking-v1"),
}


def logging_policy(model, gamma, epsilon):
    best = np.eye(model.n_actions)[qtab.solve(model, gamma, max_steps=1).policy]
    return (1 - epsilon) * best + epsilon / model.n_actions


def write_log(model, policy, rows, random, length=100):
    """Several agents take turns, and each starts anew after `length` steps."""
    table = model.to_arrays()
    pairs = table["state"] * model.n_actions + table["action"]
    edges = np.cumsum(policy.ravel()[pairs] * table["probability"])
    agents = max(rows // 200, 1)
    start = int(model.start.argmax())
    state, age, episode = np.full(agents, start), np.zeros(agents), np.arange(agents)
    drawn, episodes = [], []
    for _ in range(rows // agents):
        picks = np.minimum(np.searchsorted(edges, state + random.random(agents)), len(edges) - 1)
        drawn.append(picks)
        episodes.append(episode)
        over = table["terminated"][picks] | (age + 1 >= length)
        state = np.where(over, start, table["next_state"][picks])
        age, episode = np.where(over, 0, age + 1), episode + agents * over
    log = {
        name: table[name][np.ravel(drawn)]
        for name in ("state", "action", "reward", "next_state", "terminated")
    }
    log["reward"] += table["reward_noise"][np.ravel(drawn)] * random.normal(size=len(log["reward"]))
    return log | {"episode": np.ravel(episodes)}


def trial(name, rows, epsilon, gamma, seed):
    """The true values of the chosen, the logging and the optimal policy, and the solution."""
    random = np.random.default_rng(seed)
    truth = WORLDS[name](random)
    behind = logging_policy(truth, gamma, epsilon)
    log = write_log(truth, behind, rows, random)
    model = qtab.Model.from_transitions(log, n_states=truth.n_states, n_actions=truth.n_actions)
    best = qtab.solve(model, gamma, max_steps=1)
    # Where the log says nothing, it acts at random.
    chosen = np.where(
        best.policy[:, None] < 0, 1 / truth.n_actions, np.eye(truth.n_actions)[best.policy]
    )
    own, logged = (
        qtab.evaluate(truth, None, gamma, policy=p, max_steps=1) for p in (chosen, behind)
    )
    return own.greedy.value, logged.greedy.value, own.optimal.value, best
