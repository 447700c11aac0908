"""What a `Run` and an `Agent` both tell. A native class can have no second base to hold these."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, Generic, Protocol, TypeVar

from numpy.typing import NDArray

from . import _core
from .figures import Floats, Policy
from .rules import Rule
from .settings import SettingValues

Value = TypeVar("Value")


class Learner(Protocol):
    @property
    def _run(self) -> _core.Run: ...


class Reading(property, Generic[Value]):
    """A property made from a function outside its class, whose type a checker can still see."""

    if TYPE_CHECKING:

        def __init__(self, read: Callable[[Learner], Value]) -> None: ...
        def __get__(self, learner: Any, owner: type | None = None, /) -> Value: ...  # type: ignore[override]


def _frozen(array: NDArray[Any]) -> NDArray[Any]:
    array.flags.writeable = False
    return array


def q(self: Learner) -> Floats:
    """A read-only copy of the table, [state][action], with -inf where an action is not allowed."""
    return _frozen(self._run.q())


def policy(self: Learner) -> Policy:
    """Each state's lowest-numbered best allowed action, or -1 if it allows none."""
    return _frozen(self._run.policy())


def visits(self: Learner) -> Floats:
    """How often each pair was updated from a real step."""
    return _frozen(self._run.visits())


def settings(self: Learner) -> SettingValues:
    """Every setting in effect, as keywords. `q_init` is the first table, if it began from one."""
    values = SettingValues(self._run.settings())
    if "\n" in values["algorithm"]:  # It is the program of a user's rule.
        values["algorithm"] = Rule(values["algorithm"])
    if (table := self._run.first_table()) is not None:
        values["q_init"] = table
    return values


def episodes(self: Learner) -> int:
    return self._run.episodes


def steps(self: Learner) -> int:
    return self._run.steps
