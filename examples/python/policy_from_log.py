"""A policy from a log: which offer keeps a subscriber?

The log is simulated, so the truth is known.
"""

import csv
import random

import qtab

MOODS = ["cross", "cool", "content", "keen"]
OFFERS = {"nothing": (0, 0.05), "tips": (1, 0.2), "discount": (5, 0.55)}  # Its cost and its lift.


def outcomes(mood: str, offer: str) -> list[tuple[float, str, float, bool]]:
    level, (cost, lift) = MOODS.index(mood), OFFERS[offer]
    leaves = (0.3, 0.12, 0.04, 0.02)[level]
    changes = [(lift, min(level + 1, 3)), (0.2, max(level - 1, 0)), (0.8 - lift, level)]
    stays = [((1 - leaves) * chance, MOODS[to], 10.0 - cost, False) for chance, to in changes]
    return [(leaves, "gone", -cost, True), *stays]


dice = random.Random(0)
with open("subscribers.csv", "w", newline="") as file:
    rows = csv.writer(file)
    rows.writerow(["episode", "state", "action", "reward", "next_state", "terminated"])
    for subscriber in range(3000):
        mood, gone = "content", False
        while not gone:
            (offer,) = dice.choices(list(OFFERS), weights=[8, 1, 1])
            possible = outcomes(mood, offer)
            ((_, later, paid, gone),) = dice.choices(possible, [outcome[0] for outcome in possible])
            rows.writerow([subscriber, mood, offer, round(dice.gauss(paid, 3), 2), later, gone])
            mood = later

chosen = qtab.solve("subscribers.csv", gamma=0.98)
print(chosen)

truth = qtab.Model.from_function("content", OFFERS, outcomes)
print(f"It is really worth {qtab.evaluate(truth, gamma=0.98, policy=chosen).greedy.value:.1f}.")
chosen.report("subscribers.html")
