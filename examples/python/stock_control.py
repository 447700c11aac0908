"""Stock control, from a function.

Each day a shop sees its stock and what is on its way, and orders. An order takes a day to arrive,
and demand that cannot be met is lost.
"""

import math
from collections.abc import Iterator

import qtab

SHELF = 24
ORDERS = range(0, 17, 4)
PRICE, UNIT_COST, DELIVERY, HOLDING = 5.0, 2.0, 6.0, 0.2

POISSON = [4**demand / math.factorial(demand) for demand in range(13)]
DEMAND = [weight / sum(POISSON) for weight in POISSON]

Stock = tuple[int, int]


def outcomes(state: Stock, order: int) -> Iterator[tuple[float, Stock, float, bool]]:
    stock, coming = state
    bill = UNIT_COST * order + DELIVERY * (order > 0)
    for demand, chance in enumerate(DEMAND):
        sold = min(stock, demand)
        profit = PRICE * sold - HOLDING * (stock - sold) - bill
        yield chance, (min(stock - sold + coming, SHELF), order), profit, False


shop = qtab.Model.from_function((0, 0), ORDERS, outcomes)
best = qtab.solve(shop, average=True)
print(f"The best ordering earns {best.gain:.3f} a day.")
print(f"With 3 in stock and nothing coming, order {best.act((3, 0))}.")

habit = qtab.evaluate(shop, policy=lambda state: 8 if sum(state) < 8 else 0, average=True)
print(f"Ordering 8 whenever under 8 are left earns {habit.gain:.3f}, or {habit.gap:.1%} less.")
best.report("stock.html")
