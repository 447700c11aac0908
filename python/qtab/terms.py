"""Results in the user's own terms: by label, or by an environment's observations and actions."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._core import InputError
from .figures import Floats, Policy
from .labels import Labels
from .spaces import Space, Spaces

if TYPE_CHECKING:
    import pandas


@dataclass(frozen=True)
class Terms:
    states: Space | Labels
    actions: Space | Labels
    named: Terms | None = None
    """For a world that has names as well as numbers: a question by name is answered by name."""

    @classmethod
    def of(
        cls,
        world: _core.World,
        spaces: str = "",
        states: list[Any] | None = None,
        actions: list[Any] | None = None,
    ) -> Terms:
        """`states` and `actions` are the labels themselves, where they are still at hand."""
        plain = Spaces.parse(spaces, world.states, world.actions)
        if not world.labelled:
            named = None
            if world.names_states and not world.has_map:
                names = (
                    Labels("action", world.action_names()) if world.names_actions else plain.actions
                )
                named = cls(Labels("state", world.state_names()), names)
            return cls(plain.observations, plain.actions, named)
        return cls(
            Labels("state", states, world.state_names)
            if world.names_states
            else plain.observations,
            Labels("action", actions, world.action_names) if world.names_actions else plain.actions,
        )

    @property
    def shown(self) -> Terms:
        return self.named or self

    @property
    def labelled(self) -> bool:
        return isinstance(self.states, Labels) or isinstance(self.actions, Labels)

    def like(self, label: object) -> Terms:
        return self.shown if isinstance(label, str) else self

    def row_of(self, state: Any) -> int:
        return self.like(state).states.number_of(state)

    def column_of(self, action: Any) -> int:
        return self.like(action).actions.number_of(action)

    def action_in(self, policy: Policy, state: Any) -> Any:
        if (column := int(policy[self.row_of(state)])) < 0:
            raise InputError(f"the policy has no action in state {state!r}")
        return self.like(state).actions.value_of(column)

    def frame(self, policy: Policy | None, figures: Mapping[str, Floats]) -> pandas.DataFrame:
        """A row for each state or, where the arrays are [step][state], for each step and state."""
        import pandas

        def column(space: Space | Labels, numbers: NDArray[Any]) -> pandas.Series[Any]:
            labels = np.fromiter([*space.labels, None], dtype=object)[numbers.ravel()]
            series = pandas.Series(labels, dtype=object)
            return series if series.isna().any() else series.infer_objects()

        shape = next(iter(figures.values())).shape
        places = np.indices(shape)
        columns: dict[str, Any] = {"step": places[0].ravel()} if len(shape) == 2 else {}
        columns["state"] = column(self.shown.states, places[-1])
        if policy is not None:
            columns["action"] = column(self.shown.actions, np.broadcast_to(policy, shape))
        return pandas.DataFrame(columns | {name: array.ravel() for name, array in figures.items()})
