"""A learner for the user's own loop."""

from __future__ import annotations

import os
from typing import TYPE_CHECKING, Any

from . import _core, learned
from .figures import announce, diagnoses
from .model import Path
from .run import read_run
from .settings import Settings, count_of, most_reward, split_first_table

if TYPE_CHECKING:
    from typing_extensions import Unpack


def _around(cls: type[Agent], run: _core.Run) -> Agent:
    agent = cls.__new__(cls)
    _core.Agent.__init__(agent, run)
    return agent


def _unpickled(cls: type[Agent], saved: bytes) -> Agent:
    return _around(cls, _core.parse_run(saved, "a pickle"))


class Agent(_core.Agent):
    """Learns by `act` and `observe`, with the rules and the settings of `train`.

    States and actions are numbered from 0. Budgets and the step limit are your loop's business.
    Values start at `q_init`, else optimistically if `reward_range` is given, else at 0.
    """

    q = learned.Reading(learned.q)
    policy = learned.Reading(learned.policy)
    visits = learned.Reading(learned.visits)
    settings = learned.Reading(learned.settings)
    episodes = learned.Reading(learned.episodes)
    steps = learned.Reading(learned.steps)

    def __init__(
        self,
        n_states: int,
        n_actions: int,
        *,
        reward_range: tuple[float, float] | None = None,
        **settings: Unpack[Settings],
    ) -> None:
        shape = count_of("n_states", n_states), count_of("n_actions", n_actions)
        given, table = split_first_table(settings, *shape)
        outline = _core.Outline(*shape, most_reward(reward_range), None, False, False)
        run = _core.start_run(outline, given, table)
        super().__init__(run)
        announce(diagnoses(run.unused([name for name, _ in given])))

    @classmethod
    def load(cls, path: Path) -> Agent:
        """Goes on from any saved agent or run."""
        return _around(cls, read_run(path))

    def save(self, path: Path) -> None:
        """As `Run.save`."""
        self._run.copy().save(os.fspath(path))  # Another thread may go on learning meanwhile.

    @property
    def epsilon(self) -> float:
        """Where its schedule has brought the exploration rate."""
        return self._run.epsilon

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (type(self), self._run.to_bytes()), vars(self)

    def __repr__(self) -> str:
        run = self._run
        return f"<qtab.Agent: {run.states} states, {run.actions} actions, {run.steps:,} steps>"
