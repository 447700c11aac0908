"""Finite Markov decision processes, in the engine's own form."""

from __future__ import annotations

import os
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core, arrays
from .figures import Floats, warn
from .settings import options_of

Path = str | os.PathLike[str]


class _Move(NamedTuple):
    probability: float
    next_state: int
    reward: float
    terminated: bool


class Outcome(_Move):
    """Gymnasium's four items, with two more attributes that are not among them."""

    goal: bool = False
    reward_noise: float = 0.0
    """The standard deviation of the normal noise that is added to `reward`."""

    @classmethod
    def _of(cls, native: tuple[float, int, float, bool, bool, float]) -> Outcome:
        outcome = cls(*native[:4])
        outcome.goal, outcome.reward_noise = native[4:]
        return outcome

    def __repr__(self) -> str:
        plain = super().__repr__()
        return f"{plain[:-1]}, reward_noise={self.reward_noise})" if self.reward_noise else plain


class Model:
    """A world with a known table: it trains at native speed, and is judged exactly.

    `Model("FrozenLake-v1", is_slippery=False)` opens a built-in or a file, with its options.
    """

    _world: _core.World
    _spaces: str

    def __init__(self, name_or_path: Path, /, **options: Any) -> None:
        name = os.fspath(name_or_path)
        if "." in name or os.sep in name:
            os.stat(name)  # Raises FileNotFoundError, as Python programs expect.
        self._world = _core.open_world(name, options_of(options))
        self._spaces = ""

    @classmethod
    def _of(cls, world: _core.World, spaces: str = "") -> Model:
        model = cls.__new__(cls)
        model._world, model._spaces = world, spaces
        return model

    @classmethod
    def from_arrays(
        cls,
        transitions: Any,
        rewards: Any,
        *,
        start: ArrayLike | None = None,
        terminal: arrays.States = (),
        goals: arrays.States | None = None,
        max_steps: int | None = None,
    ) -> Model:
        """From dense or SciPy sparse arrays, in pymdptoolbox's layout.

        Args:
            transitions: [action][state][next state]. A row of zeros is an action not allowed.
            rewards: [state], [state][action] or [action][state][next state]. The first two are
                paid on acting in the state, so they must be 0 where episodes end.
            start: A state, or a probability for each. The default is state 0.
            terminal: The states whose entry ends an episode, listed or as a flag for each state.
            goals: Those whose entry ends it in success.
            max_steps: The world's own step limit.
        """
        return cls._of(
            arrays.world_from_matrices(transitions, rewards, start, terminal, goals, max_steps)
        )

    @classmethod
    def from_transitions(
        cls,
        log: Any = None,
        /,
        *,
        n_states: int | None = None,
        n_actions: int | None = None,
        start: ArrayLike | None = None,
        max_steps: int | None = None,
        **columns: ArrayLike,
    ) -> Model:
        """The likeliest model of logged steps. An action never seen in a state is not allowed.

        The columns come in a DataFrame, in a dict or as keywords: `state`, `action`, `reward`,
        `next_state`, `terminated` and, if there is one, `truncated`. Without `start`, episodes
        start as the log's do: in each row that does not follow on from the row before.
        """
        if unknown := [name for name in columns if name not in (*arrays.LOG_COLUMNS, "truncated")]:
            raise TypeError(f"from_transitions() got an unexpected keyword argument {unknown[0]!r}")
        if log is not None and columns:
            raise TypeError(f"the columns come in the log or as keywords, not both: {[*columns]}")
        source = columns if log is None else log
        world, dead_ends = arrays.world_from_log(source, n_states, n_actions, start, max_steps)
        if dead_ends:
            warn(
                f"the log enters {dead_ends} state(s) in which it never acts; "
                "episodes end there, with no further reward"
            )
        return cls._of(world)

    @classmethod
    def from_gymnasium(cls, env: Any, *, start: ArrayLike | None = None) -> Model:
        """From `env.unwrapped.P`, on your word that the environment steps by it.

        The step limit is the least of its `TimeLimit` wrappers. `start` is a row of the table or
        a probability for each; without it, `initial_state_distrib`, or the one state that `reset`
        always gives.
        """
        from . import compiling, wrappers  # They need Gymnasium, which is optional.

        model = cls._of(*compiling.compile_table(env, start=start))
        if difference := next(wrappers.known_differences(env), None):
            warn(f"the model may differ from the environment: {difference}")
        return model

    @property
    def name(self) -> str:
        return self._world.name

    @property
    def n_states(self) -> int:
        return self._world.states

    @property
    def n_actions(self) -> int:
        return self._world.actions

    @property
    def max_steps(self) -> int:
        """The world's own step limit, else a generous one for its size."""
        return self._world.step_limit

    @property
    def start(self) -> Floats:
        """Each state's probability of starting an episode."""
        return self._world.starts()

    @property
    def allowed(self) -> arrays.Flags:
        """[state][action]."""
        return self._world.allowed().astype(np.bool_)

    def outcomes(self, state: int, action: int) -> list[Outcome]:
        """Each as (probability, next state, reward, terminated). Empty if it is not allowed."""
        return [Outcome._of(outcome) for outcome in self._world.outcomes(state, action)]

    def save(self, path: Path) -> None:
        """Writes a JSON world, which the command opens too if its name ends in `.json`."""
        _core.write_file(os.fspath(path), self._world.to_json())

    def __getstate__(self) -> tuple[bytes, str]:
        return self._world.to_bytes(), self._spaces

    def __setstate__(self, state: tuple[bytes, str]) -> None:
        self._world, self._spaces = _core.parse_world(state[0]), state[1]

    def __repr__(self) -> str:
        return f"<qtab.Model {self.name}: {self.n_states} states, {self.n_actions} actions>"
