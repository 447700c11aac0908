"""Tabular reinforcement learning, judged against the exact optimum.

A world is a built-in's name, a file's path, a `Model` or a Gymnasium environment.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from . import _core
from ._core import InputError
from .agent import Agent
from .answers import Evaluation, Solution
from .figures import (
    Agreement,
    Curve,
    Diagnosis,
    Estimate,
    Optimum,
    QtabWarning,
    Rollouts,
    Score,
    Training,
)
from .judging import evaluate, solve
from .model import Model, Outcome
from .rules import Rule, rule
from .run import Run, load
from .sweeping import Cell, Sweep, sweep
from .symbols import Step
from .tracing import Trace, trace
from .training import resume, train

if TYPE_CHECKING:
    from .environments import Discretize as Discretize
    from .environments import Env as Env

__version__ = _core.version
__all__ = [
    "Agent",
    "Agreement",
    "Cell",
    "Curve",
    "Diagnosis",
    "Estimate",
    "Evaluation",
    "InputError",
    "Model",
    "Optimum",
    "Outcome",
    "QtabWarning",
    "Rollouts",
    "Rule",
    "Run",
    "Score",
    "Solution",
    "Step",
    "Sweep",
    "Trace",
    "Training",
    "evaluate",
    "load",
    "resume",
    "rule",
    "solve",
    "sweep",
    "trace",
    "train",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # These need Gymnasium, which is optional and slow to import.
        if name in ("Discretize", "Env"):
            from . import environments

            return getattr(environments, name)
        raise AttributeError(f"module 'qtab' has no attribute {name!r}")
