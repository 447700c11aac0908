import json
import os
import subprocess
import warnings
from pathlib import Path

import pytest
import qtab

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("QTAB_PROGRAM", ROOT / "build/release/qtab")).resolve()


@pytest.fixture(autouse=True)
def _short_runs_in_a_folder_of_their_own(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", qtab.QtabWarning)
        yield


@pytest.fixture
def command():
    """The JSON that the command prints for these words."""

    def run(words):
        return json.loads(subprocess.check_output([PROGRAM, *words.split(), "--json"]))

    return run


@pytest.fixture
def program():
    return PROGRAM


@pytest.fixture
def root():
    return ROOT
