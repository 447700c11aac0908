"""Whatever the user gave as a world, sorted into one that is compiled and one that is stepped."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from . import _core
from ._core import InputError
from .figures import Diagnosis, Floats, diagnoses, warn
from .labels import Keys, Labels
from .model import Model
from .policies import table_array
from .progress import Progress, wait_for
from .settings import count_of, most_reward, varied_options
from .spaces import Spaces, describe
from .terms import Terms

if TYPE_CHECKING:
    import gymnasium

World: TypeAlias = "str | os.PathLike[str] | Model | gymnasium.Env[Any, Any]"
Varied: TypeAlias = Mapping[str, Iterable[Any]]


class Limited:
    env_limit: int | None

    def limited(self, name: str, text: str) -> str:
        """A setting's value, but no step limit beyond the one that the environment enforces."""
        if name != "max_steps" or text == "auto" or self.env_limit is None:
            return text
        if count_of(name, text) <= self.env_limit:
            return text
        warn(
            f"max_steps={text} has no effect: the environment ends its episodes after "
            f"{self.env_limit} steps (see max_episode_steps of gymnasium.make)"
        )
        return str(self.env_limit)


@dataclass
class Compiled(Limited):
    path = "compiled"
    model: Model
    reason: str = "the world has a table"
    env_limit: int | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.model.n_states, self.model.n_actions

    def outline(self, reward_range: tuple[float, float] | None) -> _core.Outline:
        """The model's own reward bounds are exact, so `reward_range` adds nothing."""
        return self.model._world.outline()

    def in_own_order(self, table: Any) -> tuple[Any, list[Diagnosis]]:
        """A DataFrame's columns by what their labels mean, and a warning if that is unclear."""
        terms = self.model._terms
        by_label = (
            hasattr(table, "columns")
            and terms.labelled
            and all(
                space.find(label) is not None
                for space, axis in ((terms.states, table.index), (terms.actions, table.columns))
                for label in axis
            )
        )
        if by_label or isinstance(table, Mapping):
            return table_array(terms, table), []
        labels = [str(label) for label in getattr(table, "columns", ())]
        if len(labels) != self.model.n_actions:
            return table, []
        if (columns := self.model._world.match_actions(labels)) is None:
            return table, diagnoses(self.model._world.header_unmatched(labels))
        return np.asarray(table)[:, columns], []

    def for_learning(self, caution: float | None, progress: Progress) -> Compiled:
        """A log's world with only the actions that caution leaves; any other as it is."""
        model = self.model
        if caution is None and not model._world.has_log:
            return self
        world = wait_for(
            "Weighing the log", progress is True, partial(_core.cautious, model._world, caution)
        )
        return replace(self, model=Model._of(world, model._spaces, model._terms))

    def varied(self, vary: Varied | None) -> list[Compiled]:
        """The same built-in or file, with every combination of those options."""
        if not vary:
            return [self]
        if self.reason != Compiled.reason or not self.model._world.opens_by_name():
            raise InputError("vary is for a built-in or a file; make other worlds, and list them")
        worlds = _core.varied(self.model._world, varied_options(vary))
        return [Compiled(Model._of(world)) for world in worlds]

    def renumbered(self, table: Floats, learned_in: Spaces) -> Floats:
        """A table of this shape, from spaces whose dicts may have their keys in another order."""
        own = Spaces.parse(self.model._spaces, *self.shape)
        rows = own.observations.numbers_like(learned_in.observations)
        moved = np.empty_like(table)
        moved[np.ix_(rows, own.actions.numbers_like(learned_in.actions))] = table
        return moved


class Stepped(Limited):
    path = "stepped"

    def __init__(
        self,
        env: Any,
        reason: str,
        action_mask: bool,
        like: Spaces | None = None,
        keys: Keys | None = None,
    ) -> None:
        """With `like`, rows and columns follow the order of its dicts' keys."""
        from .wrappers import step_limit

        self.reason = reason
        self.keys = keys
        if keys is None:
            own = Spaces.of(env, action_mask)
        else:
            own = Spaces.keyed_for(
                describe(env.action_space, "action"), max(len(keys.labels), 1), action_mask
            )
        self.spaces = own if like is None else own.ordered_like(like)
        self.shape = self.spaces.shape
        self.env_limit = step_limit(env)
        actions = self.spaces.actions
        self.simulator = _core.Simulator(
            env,
            self.spaces.observations.description,
            [actions.value_of(column) for column in range(actions.size)],
            actions.copier(),
            bool(action_mask),
            []
            if actions.description == own.actions.description
            else own.actions.numbers_like(actions).tolist(),
        )

        if keys is not None:
            self.simulator.use_key(keys.key, keys.labels, keys.recall)

    def terms(self, states: int) -> Terms:
        """Of a table that has this many rows. Rollouts may have met further keys."""
        rows = (
            self.spaces.observations
            if self.keys is None
            else Labels("state", self.keys.labels[:states])
        )
        return Terms(rows, self.spaces.actions)

    def state_names(self) -> list[str]:
        return [] if self.keys is None else _core.names_of(self.keys.labels)

    def describe_in(self, run: _core.Run) -> None:
        """Notes in a run what its rows and columns stand for."""
        spaces = self.spaces
        if self.keys is not None:
            spaces = Spaces.keyed_for(spaces.actions.description, run.states, spaces.masked)
            run.name_states(self.keys.labels[: run.states])
        run.spaces = spaces.text

    def for_learning(self, caution: float | None, progress: Progress) -> Stepped:
        if caution:
            raise InputError("caution is for a world that is estimated from a log")
        return self

    def in_own_order(self, table: Any) -> tuple[Any, list[Diagnosis]]:
        """An environment's actions have no names to match."""
        by_state = isinstance(table, Mapping) and self.keys is None
        return table_array(self.terms(self.shape[0]), table) if by_state else table, []

    def outline(self, reward_range: tuple[float, float] | None = None) -> _core.Outline:
        # Optimism for a reward at every step would take far too long to wear off in most worlds.
        return _core.Outline(
            *self.shape, most_reward(reward_range), self.env_limit, True, self.keys is not None
        )


def _named_model(name: str | os.PathLike[str]) -> Model:
    try:
        return Model(name)
    except InputError as error:
        if os.path.exists(name):
            raise
        raise InputError(
            f"{error}\nFor another of Gymnasium's environments, pass gymnasium.make({name!r})"
        ) from None


def is_env(world: object) -> bool:
    parts = ("reset", "step", "observation_space", "action_space")
    return not isinstance(world, type) and all(hasattr(world, part) for part in parts)


def open_world(
    world: World,
    action_mask: bool = False,
    step: bool = False,
    like: Spaces | None = None,
    keys: Keys | None = None,
) -> Compiled | Stepped:
    if isinstance(world, str | os.PathLike | Model):
        if step or action_mask or keys:
            raise InputError(
                "step, key and action_mask are for Gymnasium environments; a qtab world has its "
                "own masks, such as qtab.Model('Taxi-v4', mask=True)"
            )
        return Compiled(world if isinstance(world, Model) else _named_model(world))
    if not is_env(world):
        raise TypeError(
            "a world is a name, a path, a qtab.Model or a Gymnasium environment, "
            f"not {type(world).__name__}"
        )
    if hasattr(world, "num_envs"):
        raise InputError("qtab steps one environment, not a vector of them; use gymnasium.make")
    from . import compiling, inspection, wrappers

    reason = (
        "key asks for it"
        if keys
        else "step=True asks for it"
        if step
        else inspection.doubt(world, action_mask)
    )
    if reason is None:
        try:
            model = Model._of(*compiling.compile_table(world, action_mask))
            return Compiled(model, "it is known to step by its table", wrappers.step_limit(world))
        except InputError as error:
            reason = f"its table is not a valid model ({error})"
    return Stepped(world, reason, action_mask, like, keys)
