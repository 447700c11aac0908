"""Small generated worlds as dense arrays, and a judge that shares no code with qtab."""

from dataclasses import dataclass

import numpy as np
import qtab

MOVES = [(0, -1), (1, 0), (0, 1), (-1, 0)]


@dataclass
class Dense:
    chances: np.ndarray  # [action, state, next]
    rewards: np.ndarray  # The same.
    ends: np.ndarray  # Flags by state.
    goals: np.ndarray | None
    limit: int

    def model(self):
        given = {"terminal": self.ends, "goals": self.goals, "max_steps": self.limit}
        return qtab.Model.from_arrays(self.chances, self.rewards, **given)

    def backup(self, values, gamma, rewards):
        return (self.chances * (rewards + gamma * values * ~self.ends)).sum(axis=2).T

    def values(self, policy, gamma, rewards):
        """`policy` has a probability for each state and action."""
        onward = np.einsum("sa,asn->sn", policy, self.chances) * ~self.ends
        paid = (policy * self.backup(0, 0, rewards)).sum(axis=1)
        return np.linalg.solve(np.eye(len(paid)) - gamma * onward, paid)

    def within_limit(self, policy, rewards):
        onward = np.einsum("sa,asn->sn", policy, self.chances) * ~self.ends
        paid = (policy * self.backup(0, 0, rewards)).sum(axis=1)
        step = np.block([[onward, paid[:, None]], [np.zeros(len(paid)), 1]])
        return np.linalg.matrix_power(step, self.limit)[0, -1]

    def best(self, gamma, rewards, allowed, tolerance):
        """By policy iteration: the allowed actions that are best, and the values."""
        actions = allowed.argmax(axis=1)
        for _ in range(200):
            values = self.values(self.as_chances(actions), gamma, rewards)
            q = np.where(allowed, self.backup(values, gamma, rewards), -np.inf)
            tied = q >= (top := q.max(axis=1, keepdims=True)) - tolerance * abs(top) - 1e-300
            held = tied[np.arange(len(actions)), actions]
            if held.all():
                break
            actions = np.where(held, actions, q.argmax(axis=1))
        return tied, values

    def as_chances(self, actions):
        return np.eye(len(self.chances))[actions]

    def shortfall(self, actions, gamma):
        """The largest of the three shortfalls, each as a multiple of what is allowed."""
        gamma, patient = min(gamma, 1 - 1e-9), 1 - 1e-6
        everything = np.ones(self.chances.shape[1::-1], bool)
        tied, _ = self.best(gamma, self.rewards, everything, 1e-11 if gamma < 0.9999 else 1e-7)
        if self.goals is not None:
            tied, _ = self.best(1 - 1e-9, self.goals * 1.0, tied, 1e-6)
        optimal = self.as_chances(self.best(patient, -1.0, tied, 1e-9)[0].argmax(axis=1))
        own, random = self.as_chances(actions), everything / len(self.chances)
        prize = max(self.rewards[self.chances > 0].max(), 0)

        def missed(figure):
            best = figure(optimal)
            scale = abs(best) if abs(best) > prize / 20 else max(abs(best), best - figure(random))
            return 0 if best - figure(own) < 1e-7 * scale + 1e-12 else (best - figure(own)) / scale

        gap = missed(lambda policy: self.values(policy, gamma, self.rewards)[0])
        found = [gap / 0.01, missed(lambda policy: self.within_limit(policy, self.rewards)) / 0.1]
        if self.goals is not None:
            best, ours = (self.within_limit(policy, self.goals * 1.0) for policy in (optimal, own))
            found.append((best - ours) / max(best / 10, 0.01))
        return max(found)


def grid(tiles, slip, pay):
    """`tiles` is an array of letters, with the start at the top left."""
    rows, columns = tiles.shape
    chances = np.zeros((4, tiles.size, tiles.size))
    for state, action in np.ndindex(tiles.size, 4):
        for turn, chance in (0, 1 - 2 * slip), (1, slip), (-1, slip):
            row, column = np.add(divmod(state, columns), MOVES[(action + turn) % 4])
            free = 0 <= row < rows and 0 <= column < columns and tiles[row, column] != "#"
            chances[action, state, row * columns + column if free else state] += chance
    flat = tiles.ravel()
    entering = np.select([flat == "G", flat == "H"], pay[:2], pay[2])
    return chances, np.broadcast_to(entering, chances.shape).copy(), np.isin(flat, ["G", "H"])


def maze(random, side):
    tiles = np.full((side, side), "#")
    tiles[0, 0], trail = ".", [(0, 0)]
    while trail:
        ways = [np.add(trail[-1], np.multiply(move, 2)) for move in MOVES]
        ways = [tuple(way) for way in ways if 0 <= min(way) <= max(way) < side]
        if ways := [way for way in ways if tiles[way] == "#"]:
            way = ways[random.integers(len(ways))]
            tiles[way] = tiles[tuple(np.add(way, trail[-1]) // 2)] = "."
            trail.append(way)
        else:
            trail.pop()
    return tiles


def lake(random, side):
    tiles = np.where(random.random((side, side)) < 0.15, "H", ".")
    tiles[0], tiles[:, -1] = ".", "."  # So that there is a way across.
    return tiles


def generated_world(random):
    kind = random.choice(["lake", "maze", "corridor", "mdp"])
    if kind == "mdp":
        states, actions = random.integers(3, 12), random.integers(2, 4)
        chances = random.random((actions, states, states)) ** 8
        chances[chances < np.sort(chances)[..., -3:-2]] = 0
        rewards = random.normal(random.choice([-1, 0, 1]), 1, chances.shape)
        ends = (np.arange(states) == states - 1) & (random.random() < 0.5)
        return Dense(chances / chances.sum(axis=2, keepdims=True), rewards, ends, None, 200)
    if kind == "corridor":
        tiles = np.full((1, random.integers(5, 70)), ".")
    else:
        tiles = lake(random, random.integers(3, 6)) if kind == "lake" else maze(random, 7)
    tiles[-1, -1] = "G"
    slip = random.choice([0, 0, 0.1, 1 / 3]) if tiles.size < 30 else 0
    pay = [(1, 0, 0), (10, -20, -1), (0, -100, -1), (0, -1, 0), (5, -5, -0.04)][random.integers(5)]
    chances, rewards, ends = grid(tiles, slip, pay)
    goals = (tiles.ravel() == "G") if random.random() < 0.7 else None
    return Dense(chances, rewards, ends, goals, 1000)
