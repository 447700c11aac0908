"""What a rule's function computes with. Each use adds an operation to the rule's program."""

from __future__ import annotations

import numbers
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np

from . import _core
from ._core import InputError

_FUNCTIONS = "np.where, minimum, maximum, clip, abs, sign, sqrt, exp, log and floor"
_TRUTHS = ("less", "less_equal", "equal", "not_equal", "terminated", "truncated")


class Recorder:
    """One call of a rule's function. `line` tells where in the user's source that call now is."""

    def __init__(self, native: _core.Tracing, line: Callable[[], int]) -> None:
        self._native, self._line = native, line

    @property
    def native(self) -> _core.Tracing:
        self._native.set_line(self._line())
        return self._native

    def apply(self, name: str, *operands: object) -> Value:
        value = Value(self, self.native.apply(name, [symbol_of(operand) for operand in operands]))
        keeps = name in ("minimum", "maximum", "min", "max", "pick", "where")
        chosen_from = (
            operands[1:] if name == "where" else operands[:1] if name == "pick" else operands
        )
        value._is_truth = name in _TRUTHS or (keeps and all(map(_is_truth, chosen_from)))
        return value


def _is_truth(value: object) -> bool:
    return value._is_truth if isinstance(value, Value) else isinstance(value, bool | np.bool_)


def _on_truths(logic: np.ufunc) -> Callable[..., Any]:
    """On other numbers, NumPy's & | ^ ~ work bit by bit."""

    def apply(*operands: object) -> Any:
        if not all(map(_is_truth, operands)):
            raise InputError("in a rule, & | ^ and ~ take comparisons, each in its own brackets")
        return logic(*operands)

    return apply


def symbol_of(value: object) -> _core.Symbol:
    if isinstance(value, Value):
        return value._symbol
    if isinstance(value, np.ndarray) and value.ndim == 0:
        value = value.item()
    if isinstance(value, numbers.Real | np.bool_):
        return _core.Symbol(float(value))
    if isinstance(value, Table):
        value._refuse_whole()
    raise InputError(
        "a rule computes with numbers, a step's values and rows of its tables, "
        f"not with a {type(value).__name__}"
    )


# NumPy's functions that the engine has under the same name, and those that are made from them.
_OWN = [
    "add",
    "subtract",
    "multiply",
    "divide",
    "minimum",
    "maximum",
    "less",
    "less_equal",
    "equal",
    "not_equal",
    "negative",
    "absolute",
    "sqrt",
    "exp",
    "log",
    "floor",
    "where",
    "power",
    "max",
    "min",
    "sum",
    "mean",
    "argmax",
    "argmin",
]
_DERIVED: dict[str, Callable[..., Any]] = {
    "amax": np.max,
    "amin": np.min,
    "positive": lambda x: x,
    "copy": lambda x: x.copy(),
    "fabs": np.abs,
    "greater": lambda a, b: np.less(b, a),
    "greater_equal": lambda a, b: np.less_equal(b, a),
    "logical_not": lambda a: np.equal(a, 0),
    "logical_and": lambda a, b: np.minimum(a != 0, b != 0),
    "logical_or": lambda a, b: np.maximum(a != 0, b != 0),
    "logical_xor": lambda a, b: np.not_equal(a != 0, b != 0),
    "invert": _on_truths(np.logical_not),
    "bitwise_and": _on_truths(np.logical_and),
    "bitwise_or": _on_truths(np.logical_or),
    "bitwise_xor": _on_truths(np.logical_xor),
    "any": lambda row: np.max(row != 0),
    "all": lambda row: np.min(row != 0),
    "square": lambda x: x * x,
    "sign": lambda x: np.where(x > 0, 1, np.where(x < 0, -1, x)),
    "ceil": lambda x: -np.floor(-x),
    "floor_divide": lambda a, b: np.floor(a / b),
    "remainder": lambda a, b: a - np.floor(a / b) * b,
    "clip": lambda x, low, high: np.minimum(
        np.maximum(x, -np.inf if low is None else low), np.inf if high is None else high
    ),
    "dot": lambda a, b: np.sum(a * b),
    "matmul": lambda a, b: np.sum(a * b),
}


def _operator(name: str, reflected: bool = False) -> Callable[..., Any]:
    def method(self: Value, *others: Any, **keywords: Any) -> Value:
        return self._call(name, (*others, self) if reflected else (self, *others), keywords)

    return method


def _refusal(message: str) -> Callable[..., NoReturn]:
    def method(*_: object, **__: object) -> NoReturn:
        raise InputError(message)

    return method


class Value:
    """A number, or a row with one for each allowed action, that is known only during a step."""

    __slots__ = ("_is_truth", "_recorder", "_source", "_symbol")

    def __init__(self, recorder: Recorder, symbol: _core.Symbol) -> None:
        self._recorder, self._symbol = recorder, symbol
        self._source: tuple[Table, Any] | None = None  # If it is a table's row, as it was read.
        self._is_truth = False

    def _call(self, name: str, operands: tuple[Any, ...], keywords: object = None) -> Value:
        if keywords or not (name in _OWN or name in _DERIVED):
            cause = "with keywords " if keywords else ""
            raise InputError(f"np.{name} {cause}does not work in a rule; {_FUNCTIONS} do")
        if name in _OWN:
            return self._recorder.apply(name, *operands)
        result: Value = _DERIVED[name](*operands)
        return result

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *operands: Any, **keywords: Any) -> Any:
        name = ufunc.__name__ if method == "__call__" else f"{ufunc.__name__}.{method}"
        return self._call(name, operands, keywords)

    def __array_function__(self, function: Any, _: Any, operands: Any, keywords: Any) -> Any:
        return self._call(function.__name__, operands, keywords)

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("subtract"), _operator("subtract", True)
    __mul__, __rmul__ = _operator("multiply"), _operator("multiply", True)
    __truediv__, __rtruediv__ = _operator("divide"), _operator("divide", True)
    __floordiv__, __rfloordiv__ = _operator("floor_divide"), _operator("floor_divide", True)
    __mod__, __rmod__ = _operator("remainder"), _operator("remainder", True)
    __pow__, __rpow__ = _operator("power"), _operator("power", True)
    __and__ = __rand__ = _operator("bitwise_and")
    __or__ = __ror__ = _operator("bitwise_or")
    __xor__ = __rxor__ = _operator("bitwise_xor")
    __lt__, __gt__ = _operator("less"), _operator("greater")
    __le__, __ge__ = _operator("less_equal"), _operator("greater_equal")
    __eq__, __ne__ = _operator("equal"), _operator("not_equal")
    __neg__, __pos__, __abs__ = _operator("negative"), _operator("positive"), _operator("absolute")
    __invert__ = _operator("invert")
    __matmul__ = dot = _operator("dot")
    max, min, sum, mean = (_operator(name) for name in ("max", "min", "sum", "mean"))
    argmax, argmin, clip = (_operator(name) for name in ("argmax", "argmin", "clip"))
    any, all = _operator("any"), _operator("all")

    __bool__ = _refusal(
        "if, and, or, not, min and max need a value now, but a step's is known only when it is "
        "taken; use np.where(condition, a, b), the operators & | ~, or np.minimum and np.maximum"
    )
    __float__ = __int__ = __index__ = __round__ = __array__ = _refusal(
        "a step's value or a setting cannot become a Python number, a list's index or part of an "
        f"array, since it is known only when the step is taken; use {_FUNCTIONS}"
    )
    __hash__ = __float__
    __iter__ = __len__ = _refusal(
        "a row cannot be looped over or counted, since its allowed actions differ by state; "
        "use its methods max, min, mean, sum and argmax"
    )

    def copy(self) -> Value:
        twin = Value(self._recorder, self._symbol)
        twin._is_truth = self._is_truth
        return twin

    def __getattr__(self, name: str) -> NoReturn:
        raise AttributeError(
            f"a rule's values have no {name}; a row has max, min, mean, sum, argmax and argmin"
        )

    def __getitem__(self, action: Any) -> Value:
        return self._recorder.apply("pick", self, action)

    def __setitem__(self, action: Any, value: Any) -> None:
        """As in `t.q[state][action] += error`."""
        if self._source is None:
            raise InputError("only a table's entry can be assigned to, as in t.q[state, action]")
        table, state = self._source
        table[state, action] = value
        self._symbol = table[state]._symbol

    def __repr__(self) -> str:
        return "<a value that is known only during a step; qtab.trace shows the steps>"


class Table:
    """`table[state, action]` is an entry, and `table[state]` a row."""

    def __init__(self, recorder: Recorder, name: str) -> None:
        self._recorder, self._name = recorder, name

    def _refuse_whole(self, *_: object, **__: object) -> NoReturn:
        name = f"t.{self._name}"
        raise InputError(
            f"a rule works on entries and rows, {name}[state, action] and {name}[state], "
            "and not on a whole table"
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __truediv__ = _refuse_whole
    __iter__ = __array__ = max = min = sum = mean = copy = _refuse_whole

    def _index(self, index: Any) -> list[Any]:
        parts = list(index) if isinstance(index, tuple) else [index]
        if len(parts) == 2 and isinstance(parts[1], slice) and parts[1] == slice(None):
            parts.pop()
        if any(isinstance(part, slice) or part is Ellipsis for part in parts):
            self._refuse_whole()
        return parts

    def __getitem__(self, index: Any) -> Value:
        parts = self._index(index)
        symbol = self._recorder.native.read(self._name, [symbol_of(part) for part in parts])
        value = Value(self._recorder, symbol)
        if len(parts) == 1:
            value._source = self, parts[0]
        return value

    def __setitem__(self, index: Any, value: Any) -> None:
        symbols = [symbol_of(part) for part in self._index(index)]
        self._recorder.native.write(self._name, symbols, symbol_of(value))


class Step:
    """What a rule's function is given. See docs/rules.md."""

    state: Value
    action: Value
    reward: Value
    next_state: Value
    next_action: Value
    next_policy: Value
    terminated: Value
    truncated: Value
    alpha: Value
    gamma: Value
    q: Table
    visits: Table
    _recorder: Recorder

    def __init__(self, recorder: Recorder, tables: list[str]) -> None:
        given = [name for name, kind in Step.__annotations__.items() if kind == "Value"]
        vars(self).update({name: recorder.apply(name) for name in given}, _recorder=recorder)
        vars(self).update({name: Table(recorder, name) for name in ("q", "visits", *tables)})

    def uniform(self) -> Value:
        """A new draw from 0 up to 1, from the run's own stream."""
        return self._recorder.apply("uniform")

    def __getattr__(self, name: str) -> Table:
        known = ", ".join(key for key in vars(self) if key != "_recorder")
        raise AttributeError(
            f"a step has no {name}; it has {known} and uniform(). Declare a table of your own "
            "with @qtab.rule(tables=[...]), and a setting as a keyword of the function"
        )

    __setattr__ = _refusal("a rule remembers only in entries of its tables, as in t.q[s, a] = x")
