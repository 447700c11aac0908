"""Users' own learning rules."""

from __future__ import annotations

import inspect
import numbers
import random
import sys
from collections.abc import Callable, Iterable
from types import FrameType
from typing import Any, overload

from . import _core
from ._core import InputError
from .symbols import Recorder, Step, Value

Update = Callable[..., object]


class Rule(str):
    """An algorithm that `@qtab.rule` made. As a string it is its name, which results go by."""

    _program: str

    def __new__(cls, program: str) -> Rule:
        defined = super().__new__(cls, _core.define_rule(program))
        defined._program = program
        return defined

    def __reduce__(self) -> tuple[Any, ...]:
        return Rule, (self._program,)

    def __repr__(self) -> str:
        return f"<qtab.Rule {self}>"


def _defaults_of(function: Update, name: str) -> list[tuple[str, float]]:
    import qtab

    parameters = list(inspect.signature(function).parameters.values())
    if not parameters:
        raise InputError(f"rule {name} must take the step as its first argument")
    calls = (qtab.train, qtab.sweep, qtab.trace, qtab.Agent)
    taken = {key for call in calls for key in inspect.signature(call).parameters}
    defaults = []
    for keyword in parameters[1:]:
        if not isinstance(keyword.default, numbers.Real):
            raise InputError(f"rule {name}: its setting {keyword.name} needs a number as default")
        if keyword.name in taken or keyword.name.endswith("_"):
            raise InputError(
                f"rule {name} cannot have a setting named {keyword.name}, which clashes with a "
                "built-in keyword; rename it"
            )
        defaults.append((keyword.name, float(keyword.default)))
    return defaults


def _program_of(
    function: Update, name: str, tables: list[str], defaults: list[tuple[str, float]]
) -> str:
    caller = sys._getframe()

    def line() -> int:
        """Of the function's own statement, even if that calls a helper."""

        frame: FrameType | None = sys._getframe()
        while frame is not None and frame.f_back is not caller:
            frame = frame.f_back
        own = frame is None or frame.f_globals.get("__package__") == __package__
        return 0 if own or frame is None else frame.f_lineno

    native = _core.Tracing(name, tables, defaults)
    recorder = Recorder(native, line)
    step = Step(recorder, tables)
    settings = {key: Value(recorder, native.setting(key)) for key, _ in defaults}
    try:
        function(step, **settings)
    except InputError as error:
        inside = error.__traceback__ and error.__traceback__.tb_next
        error.args = (f"rule {name}, line {inside.tb_lineno if inside else 0}: {error}",)
        raise
    return native.text()


def _generators() -> tuple[object, str]:
    numpy_random = sys.modules.get("numpy.random")
    return random.getstate(), "" if numpy_random is None else repr(numpy_random.get_state()[2:])


@overload
def rule(function: Update, /, *, tables: Iterable[str] = (), name: str | None = None) -> Rule: ...
@overload
def rule(*, tables: Iterable[str] = (), name: str | None = None) -> Callable[[Update], Rule]: ...
def rule(
    function: Update | None = None, /, *, tables: Iterable[str] = (), name: str | None = None
) -> Rule | Callable[[Update], Rule]:
    """Makes an algorithm of a function that updates the tables for one step, `t`.

    The function is called here, on symbols, and never during a run. Its keywords become settings.

    Args:
        tables: The names of further tables, which start like `t.q`.
        name: For results. By default it is the function's.
    """
    own_tables = [tables] if isinstance(tables, str) else list(tables)

    def define(update: Update) -> Rule:
        if not callable(update):
            raise TypeError('a rule is a function; name its tables as @qtab.rule(tables=["..."])')
        own_name = name or getattr(update, "__name__", "rule").strip("<>")
        defaults = _defaults_of(update, own_name)
        program = _program_of(update, own_name, own_tables, defaults)
        # A number from Python's or NumPy's generators would be the same at every step.
        before = _generators()
        if (
            _program_of(update, own_name, own_tables, defaults) != program
            or _generators() != before
        ):
            raise InputError(
                f"rule {own_name} draws from a generator of its own, or remembers between calls; "
                "it is not called during a run, so draw with t.uniform() and remember in tables"
            )
        return Rule(program)

    return define if function is None else define(function)
