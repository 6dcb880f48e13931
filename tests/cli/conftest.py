import json
from dataclasses import dataclass

import pytest

from sigverify_gui.cli import run


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def lines(self):
        return [json.loads(line, parse_constant=pytest.fail) for line in self.out.splitlines()]

    @property
    def refusal(self):
        """The one line that a call which could not run must print, and nothing else."""
        assert (self.status, self.out) == (2, "")
        (line,) = self.err.splitlines()
        return line


@pytest.fixture
def sigverify(capsys, tmp_path, monkeypatch):
    """Run the command in an empty working folder. An error that would print a traceback fails the test."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: Outcome(run([str(one) for one in arguments]), *capsys.readouterr())
