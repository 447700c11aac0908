"""Machine replacement to a deadline. A contract has 24 months to run, and the machine wears."""

import qtab

MONTHS = 24
BROKEN = 6  # Wear runs from 0 to this.
EARNINGS = [100, 96, 88, 76, 60, 40, 0]


def outcomes(wear: int, action: str) -> list[tuple[float, int, float, bool]]:
    cost = {"run": 0, "service": 45, "replace": 210}[action]
    wear = {"run": wear, "service": max(wear - 1, 1), "replace": 0}[action]
    worn = [(0.55, wear), (0.4, min(wear + 1, BROKEN)), (0.05, BROKEN)]
    return [(chance, later, EARNINGS[wear] - cost, False) for chance, later in worn]


def actions(wear: int) -> list[str]:
    return ["run", "service", "replace"] if 1 < wear < BROKEN else ["run", "replace"]


machine = qtab.Model.from_function(0, actions, outcomes)
plan = qtab.solve(machine, horizon=MONTHS)
print(plan)
last = max(month for month in range(MONTHS) if plan.act(BROKEN, month) == "replace")
print(f"A broken machine is worth replacing up to month {last}.")

steady = qtab.solve(machine, average=True)
blind = qtab.evaluate(machine, policy=steady, horizon=MONTHS)
print(f"A policy that ignores the deadline earns {blind.gap:.1%} less.")
plan.report("machine.html")
