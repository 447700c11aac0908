"""Finite Markov decision processes, in the engine's own form."""

from __future__ import annotations

import os
from collections.abc import Callable, Hashable, Iterable, Mapping
from functools import cached_property
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from . import _core, arrays, logs
from ._core import InputError
from .figures import Floats, warn
from .labels import name_of
from .settings import count_of, options_of
from .terms import Terms

Path = str | os.PathLike[str]

_LOG_COLUMNS = ("state", "action", "reward", "next_state", "terminated", "truncated", "episode")


class _Move(NamedTuple):
    probability: float
    next_state: Any
    reward: float
    terminated: bool


class Outcome(_Move):
    """Gymnasium's four items, with two more attributes that are not among them."""

    goal: bool = False
    reward_noise: float = 0.0
    """The standard deviation of the normal noise that is added to `reward`."""

    @classmethod
    def _of(cls, native: tuple[float, Any, float, bool, bool, float]) -> Outcome:
        outcome = cls(*native[:4])
        outcome.goal, outcome.reward_noise = native[4:]
        return outcome

    def __repr__(self) -> str:
        plain = super().__repr__()
        return f"{plain[:-1]}, reward_noise={self.reward_noise})" if self.reward_noise else plain


class Model:
    """A world with a known table: it trains at native speed, and is judged exactly.

    `Model("FrozenLake-v1", is_slippery=False)` opens a built-in or a file, with its options.
    `Model(P)` takes Gymnasium's dict, whose keys may be labels, with `start` and `max_steps`.
    """

    _world: _core.World
    _spaces: str

    def __init__(self, world: Path | Mapping[Any, Any] | list[Any], /, **options: Any) -> None:
        self._spaces = ""
        if isinstance(world, Mapping | list):
            vars(self).update(vars(self._from_table(world, **options)))
            return
        name = os.fspath(world)
        if "." in name or os.sep in name:
            os.stat(name)  # Raises FileNotFoundError, as Python programs expect.
        if "start" in options:
            options["start"] = name_of(options["start"]).strip("'")
        self._world = _core.open_world(name, options_of(options))

    @classmethod
    def _of(cls, world: _core.World, spaces: str = "", terms: Terms | None = None) -> Model:
        model = cls.__new__(cls)
        model._world, model._spaces = world, spaces
        if terms is not None:
            model._terms = terms
        return model

    @classmethod
    def _labelled(cls, world: _core.World, states: list[Any], actions: list[Any]) -> Model:
        return cls._of(world, "", Terms.of(world, "", states, actions))

    @cached_property
    def _terms(self) -> Terms:
        return Terms.of(self._world, self._spaces)

    @classmethod
    def _explored(
        cls,
        name: str,
        start: Any,
        states: list[Any],
        actions: list[Any],
        functions: tuple[Callable[[Any], Any] | None, Callable[[Any, Any], Any]],
        max_steps: int | None,
        max_states: int,
    ) -> Model:
        """`states` and `actions` are those that come first, whether or not they can be reached."""
        starts = (
            start
            if isinstance(start, Mapping)
            else {start: 1}
            if isinstance(start, Hashable)
            else {}
        )
        if not starts:
            raise InputError(
                f"start must be a hashable state, or a dict of their probabilities, not {start!r}"
            )
        numbers = _core.number_labels(list(starts), states)
        shares = np.zeros(len(states))
        shares[numbers] = list(starts.values())
        frame = arrays.frame(len(states), 1, shares, max_steps, False)
        world = _core.world_from_function(name, frame, states, actions, *functions, max_states)
        return cls._labelled(world, states, actions)

    @classmethod
    def _from_table(cls, table: Any, *, start: Any = None, max_steps: int | None = None) -> Model:
        def by_key(items: Any) -> Mapping[Any, Any]:
            return items if isinstance(items, Mapping) else dict(enumerate(items))

        def in_order(keys: Iterable[Any]) -> list[Any]:
            unique = list(dict.fromkeys(keys))
            return sorted(unique) if all(isinstance(key, Integral) for key in unique) else unique

        try:
            rows = {state: by_key(row or {}) for state, row in by_key(table).items()}
        except TypeError:
            raise InputError(
                "P[state][action] must list (probability, next_state, reward, terminated)"
            ) from None
        states, actions = (
            in_order(rows),
            in_order(action for row in rows.values() for action in row),
        )
        if not actions:
            raise InputError("a world needs a state and an action")
        if isinstance(start, list | np.ndarray):
            start = dict(zip(states, start, strict=True))
        functions = (
            lambda state: rows.get(state, ()),
            lambda state, action: rows[state][action] or (),
        )
        return cls._explored(
            "P",
            states[0] if start is None else start,
            states,
            actions,
            functions,
            max_steps,
            _core.max_states,
        )

    @classmethod
    def from_function(
        cls,
        start: Any,
        actions: Iterable[Hashable] | Callable[[Any], Iterable[Hashable]],
        outcomes: Callable[[Any, Any], Iterable[tuple[float, Hashable, float, bool]]],
        *,
        max_steps: int | None = None,
        max_states: int = 2_000_000,
    ) -> Model:
        """Finds the states that can be reached. They and the actions are any hashable values.

        Args:
            start: A state, or {state: probability}.
            actions: A list, or a function from a state to its list. A state with none ends the
                episode.
            outcomes: From a state and an action to (probability, next_state, reward, terminated)
                for each thing that can follow. With none, the action is not allowed.
            max_steps: The world's own step limit.
            max_states: It stops with an error past this many states, or 50 times as many outcomes.
        """
        listed = isinstance(actions, Iterable)
        if isinstance(actions, str | bytes) or not (listed or callable(actions)):
            raise InputError(
                f"actions must be a list, or a function that gives one, not {actions!r}"
            )
        labels: list[Any] = []
        _core.number_labels(list(actions) if isinstance(actions, Iterable) else [], labels)
        functions: Any = None if listed else actions, outcomes
        limit = count_of("max_states", max_states)
        return cls._explored("function", start, [], labels, functions, max_steps, limit)

    @classmethod
    def from_arrays(
        cls,
        transitions: Any = None,
        rewards: Any = None,
        *,
        start: ArrayLike | None = None,
        terminal: arrays.States = (),
        goals: arrays.States | None = None,
        max_steps: int | None = None,
        **columns: Any,
    ) -> Model:
        """From dense or SciPy sparse arrays, in pymdptoolbox's layout.

        Args:
            transitions: [action][state][next state]. A row of zeros is an action not allowed.
            rewards: [state], [state][action] or [action][state][next state]. The first two are
                paid on acting in the state, so they must be 0 where episodes end. -inf marks an
                action that is not allowed.
            start: A state, or a probability for each. The default is state 0.
            terminal: The states whose entry ends an episode, listed or as a flag for each state.
            goals: Those whose entry ends it in success.
            max_steps: The world's own step limit.
            columns: In place of the first two, what `to_arrays` gives.
        """
        known = (
            ()
            if transitions is not None
            else (*arrays.OUTCOME_COLUMNS, "states", "actions", "logged_steps")
        )
        if unknown := [name for name in columns if name not in known]:
            raise TypeError(f"from_arrays() got an unexpected keyword argument {unknown[0]!r}")
        if transitions is None or rewards is None:
            world = arrays.world_from_outcomes(columns, start, max_steps)
            labels = list(columns.get("states", ())), list(columns.get("actions", ()))
            world.label(*labels)
            world.logged_steps = count_of("logged_steps", columns.get("logged_steps", 0), 0)
            return cls._labelled(world, *labels)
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
        start: Any = None,
        max_steps: int | None = None,
        **columns: Any,
    ) -> Model:
        """The likeliest model of logged steps. An action never seen in a state is not allowed.

        The columns come in a DataFrame, in a dict or as keywords: `state`, `action`, `reward`,
        `next_state` and, if there are such, `terminated`, `truncated` and `episode`. States and
        actions are numbers or labels. Without `start`, episodes start as the log's do.
        """
        if unknown := [name for name in columns if name not in _LOG_COLUMNS]:
            raise TypeError(f"from_transitions() got an unexpected keyword argument {unknown[0]!r}")
        if log is not None and columns:
            raise TypeError(f"the columns come in the log or as keywords, not both: {[*columns]}")
        source = columns if log is None else log
        world, states, actions, dead_ends = logs.world_from_log(
            source, n_states, n_actions, start, max_steps
        )
        if dead_ends:
            warn(
                f"the log enters {dead_ends} state(s) in which it never acts; "
                "episodes end there, with no further reward"
            )
        return cls._labelled(world, states, actions)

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

    @property
    def states(self) -> list[Any]:
        """The labels, by number; the numbers themselves where the world has none."""
        return list(self._terms.shown.states.labels)

    @property
    def actions(self) -> list[Any]:
        return list(self._terms.shown.actions.labels)

    @property
    def reachable(self) -> arrays.Flags:
        """For each state, whether some policy can come to act in it."""
        return self._world.reachable().astype(np.bool_)

    @property
    def counts(self) -> arrays.Numbers | None:
        """How often the log tried each pair, [state][action]. None unless it comes from a log."""
        counts = self._world.counts()
        return None if counts is None else counts.astype(np.int64)

    def outcomes(self, state: Any, action: Any) -> list[Outcome]:
        """Each as (probability, next state, reward, terminated). Empty if it is not allowed.

        In a world that has labels, states and actions go by those.
        """
        terms = self._terms.like(state)
        if not terms.labelled:
            return [Outcome._of(outcome) for outcome in self._world.outcomes(state, action)]
        found = self._world.outcomes(terms.row_of(state), self._terms.column_of(action))
        return [Outcome._of((o[0], terms.states.value_of(o[1]), *o[2:])) for o in found]

    def to_arrays(self) -> dict[str, Any]:
        """The whole model, as keywords that `from_arrays` takes.

        `state`, `action`, `next_state`, `probability`, `reward`, `terminated`, `goal` and
        `reward_noise` have an entry for each outcome, by number. The rest are `start`, `max_steps`
        (None unless the world has its own), `states` and `actions`. Of a log it keeps only the
        estimate, and the number of `logged_steps`.
        """
        kinds = [np.int64] * 3 + [np.float64] * 2 + [np.bool_] * 2 + [np.float64]
        rows = zip(arrays.OUTCOME_COLUMNS, self._world.outcome_rows().T, kinds, strict=True)
        return (
            {name: column.astype(kind) for name, column, kind in rows}
            | {
                "start": self.start,
                "max_steps": self._world.own_step_limit,
                "states": self.states,
                "actions": self.actions,
            }
            | ({"logged_steps": steps} if (steps := self._world.logged_steps) else {})
        )

    def save(self, path: Path) -> None:
        """Writes a JSON world, which the command opens too if its name ends in `.json`."""
        _core.write_file(os.fspath(path), self._world.to_json())

    def __getstate__(self) -> tuple[bytes, str]:
        return self._world.to_bytes(), self._spaces

    def __setstate__(self, state: tuple[bytes, str]) -> None:
        self._world, self._spaces = _core.parse_world(state[0]), state[1]

    def __repr__(self) -> str:
        return f"<qtab.Model {self.name}: {self.n_states} states, {self.n_actions} actions>"
