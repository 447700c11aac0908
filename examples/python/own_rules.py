"""Three published variants of Q-learning, each written as a rule, beside the built-in one."""

import numpy as np
import qtab


@qtab.rule(tables=["first", "second"])
def maxmin(t: qtab.Step) -> None:
    """Two estimates, and the lower counts (Lan, Pan, Fyshe and White, 2020)."""
    here = t.state, t.action
    target = t.reward + t.gamma * t.q[t.next_state].max()
    heads = t.uniform() < 0.5
    first, second = t.first[here], t.second[here]
    first += heads * t.alpha * (target - first)
    second += ~heads * t.alpha * (target - second)
    t.first[here], t.second[here] = first, second
    t.q[here] = np.minimum(first, second)


@qtab.rule(tables=["previous"])
def speedy(t: qtab.Step) -> None:
    """Adds the change in its target at nearly full weight (Azar and others, 2011)."""
    here = t.state, t.action
    step_size = 1 / (1 + t.visits[here])
    old = t.reward + t.gamma * t.previous[t.next_state].max()
    new = t.reward + t.gamma * t.q[t.next_state].max()
    # The paper updates all pairs at once. Here a change that was passed on twice would grow.
    t.previous[t.next_state] = t.q[t.next_state]
    t.previous[here] = t.q[here]
    t.q[here] += step_size * (old - t.q[here]) + (1 - step_size) * (new - old)


@qtab.rule
def count_bonus(t: qtab.Step, beta: float = 0.1) -> None:
    """Pays itself for trying what it has seldom tried (Strehl and Littman, 2008)."""
    here = t.state, t.action
    bonus = beta / np.sqrt(t.visits[here] + 1)
    t.q[here] += t.alpha * (t.reward + bonus + t.gamma * t.q[t.next_state].max() - t.q[here])


if __name__ == "__main__":
    rules = ["q-learning", maxmin, speedy, count_bonus]
    print(qtab.sweep("Garnet", algorithm=rules, gamma=0.9, q_init=0, steps=50_000, checkpoints=25))
