import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
PROGRAM = Path(os.environ.get("QTAB_PROGRAM", ROOT / "build/release/qtab")).resolve()


class Command:
    """Runs qtab in a test's own folder. Arguments are paths, or text that is split at spaces."""

    program = PROGRAM

    def __init__(self, folder):
        self.folder = folder

    def words(self, *arguments):
        split = (a.split() if isinstance(a, str) else [str(a)] for a in arguments)
        return [str(self.program), *(word for words in split for word in words)]

    def run(self, *arguments, status=0, **options):
        done = subprocess.run(
            self.words(*arguments), capture_output=True, text=True, cwd=self.folder, **options
        )
        assert done.returncode == status, done.stderr
        return done

    def text(self, *arguments):
        return self.run(*arguments).stdout

    def json(self, *arguments):
        return json.loads(self.text(*arguments, "--json"))

    def lines(self, *arguments):
        return [json.loads(line) for line in self.text(*arguments, "--json").splitlines()]

    def refusal(self, *arguments):
        """The one line that bad input gets."""
        (line,) = self.run(*arguments, status=2).stderr.splitlines()
        return line


@pytest.fixture
def qtab(tmp_path):
    return Command(tmp_path)
