"""What qtab adds to Gymnasium: its worlds as environments, and bins for continuous observations."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._core import InputError, World
from .arrays import whole_numbers
from .model import Model, Path

try:
    import gymnasium
except ImportError as error:
    raise ImportError("this needs Gymnasium: pip install 'qtab[gymnasium]'") from error


class Env(gymnasium.Env[Any, Any]):
    """Any qtab world as a Gymnasium environment, with the world's step limit.

    `info["action_mask"]` says which actions are allowed. Any other leaves the agent where it is,
    and pays the world's lowest reward if that is below 0. Where the world names goals,
    `info["is_success"]` says whether the step reached one.
    """

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012

    def __init__(self, world: Model | Path, render_mode: str | None = None, **options: Any) -> None:
        if render_mode not in (None, "ansi"):
            raise InputError(f"render_mode must be None or 'ansi', not {render_mode!r}")
        if isinstance(world, Model) and options:
            raise TypeError(f"a Model takes no further options: {[*options]}")
        self._model = world if isinstance(world, Model) else Model(world, **options)
        self.render_mode = render_mode
        self.observation_space = gymnasium.spaces.Discrete(self.model.n_states)
        self.action_space = gymnasium.spaces.Discrete(self.model.n_actions)
        self.initial_state_distrib = self.model.start
        self._starts = np.flatnonzero(self.initial_state_distrib)
        self._start_sums = np.cumsum(self.initial_state_distrib[self._starts]).tolist()
        self._masks = self.model._world.allowed()
        self._penalty = min(self.model._world.lowest_reward(), 0.0)
        self._state: int | None = None
        self._steps = 0
        # The spec lets Gymnasium's tools make more of these.
        self.spec = gymnasium.envs.registration.EnvSpec(
            "qtab/World-v0", entry_point="qtab.environments:Env", kwargs={"world": self.model}
        )

    @property
    def model(self) -> Model:
        return self._model

    @property
    def _qtab_world(self) -> World:
        """By this the modules that `Model` imports know an `Env`, without importing it."""
        return self._model._world

    @property
    def restricts_actions(self) -> bool:
        """Whether any state allows some actions but not all."""
        return bool(np.any(self._masks.any(axis=1) & ~self._masks.all(axis=1)))

    @cached_property
    def P(self) -> dict[int, dict[int, list[tuple[float, int, float, bool]]]]:
        """A copy of the allowed moves in Gymnasium's shape, for planners that read one."""
        return {
            state: {
                int(a): [o[:4] for o in self.model._world.outcomes(state, int(a))]
                for a in np.flatnonzero(mask)
            }
            for state, mask in enumerate(self._masks)
        }

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = int(self._starts[self._draw(self._start_sums)])
        self._steps = 0
        return self._state, {"action_mask": self._masks[self._state].copy()}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if self._state is None:
            raise gymnasium.error.ResetNeeded("call reset before step")
        if not 0 <= action < len(self._masks[0]):
            raise InputError(f"action {action} is not in {self.action_space}")
        world = self.model._world
        stay = (1.0, self._state, self._penalty, False, False, 0.0)
        outcomes = world.outcomes(self._state, int(action)) or [stay]
        drawn = outcomes[self._draw(list(accumulate(outcome[0] for outcome in outcomes)))]
        _, self._state, reward, terminated, goal, noise = drawn
        if noise:
            reward += noise * self.np_random.standard_normal()
        self._steps += 1
        info: dict[str, Any] = {"action_mask": self._masks[self._state].copy()}
        if world.names_goals:
            info["is_success"] = goal
        return self._state, reward, terminated, self._steps >= world.step_limit, info

    def render(self) -> Any:
        if self.render_mode is None or self._state is None:
            return None
        return self.model._world.frame(self._state)

    def _draw(self, sums: Sequence[float]) -> int:
        return bisect_right(sums, self.np_random.random(), hi=len(sums) - 1)


class Discretize(
    gymnasium.ObservationWrapper[NDArray[np.int64], Any, Any],
    gymnasium.utils.RecordConstructorArgs,
):
    """Cuts each dimension of a Box observation into equal bins, which gives a MultiDiscrete.

    `bins`, `low` and `high` are one number or one a dimension. The bounds default to the Box's
    own, and values beyond them fall into the end bins.
    """

    def __init__(
        self,
        env: gymnasium.Env[Any, Any],
        bins: ArrayLike,
        low: ArrayLike | None = None,
        high: ArrayLike | None = None,
    ) -> None:
        gymnasium.utils.RecordConstructorArgs.__init__(self, bins=bins, low=low, high=high)
        gymnasium.ObservationWrapper.__init__(self, env)
        box = env.observation_space
        if not isinstance(box, gymnasium.spaces.Box):
            raise InputError(f"only a Box can be cut into bins, not {box}")

        def each(name: str, values: ArrayLike) -> list[Any]:
            if np.ndim(values) > 0 and np.size(values) != box.low.size:
                raise InputError(f"{name} needs one number, or {box.low.size}")
            return list(np.broadcast_to(np.ravel(values), box.low.size).tolist())

        counts = each("bins", whole_numbers("bins", bins))
        lows = each("low", box.low if low is None else low)
        highs = each("high", box.high if high is None else high)
        self.edges: list[list[float]] = []
        for dimension, (count, least, most) in enumerate(zip(counts, lows, highs, strict=True)):
            if count < 1:
                raise InputError(f"bins must be at least 1, not {count}")
            # Some environments write the largest float32 for "unbounded".
            if count > 1 and not -1e30 < least < most < 1e30:
                raise InputError(
                    f"dimension {dimension} runs from {least} to {most}; give low and high that "
                    "cover its usual values"
                )
            self.edges.append([least + (most - least) * i / count for i in range(1, count)])
        self.observation_space = gymnasium.spaces.MultiDiscrete(counts)

    def observation(self, observation: Any) -> NDArray[np.int64]:
        """The bin of each dimension."""
        values = np.asarray(observation).ravel().tolist()
        return np.array(list(map(bisect_right, self.edges, values)), dtype=np.int64)
