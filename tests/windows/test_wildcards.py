"""On Windows the program expands wildcards itself, and must never judge a file other than the one that was named."""

import os
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from sigverify_gui import cli
from sigverify_gui.cli import wildcards

NAMES = ["scan1.png", "scan[1].png", "scan10.png", "scan2.png", "~$scan.png", "Smith 2.sigcase", "Smith [2].sigcase"]


@pytest.fixture
def parsed(tmp_path, monkeypatch):
    """Return a function from a command line, as Windows hands it over, to the values that its command receives."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(wildcards, "SHELL_EXPANDS", False)
    monkeypatch.setattr("click.core.os", SimpleNamespace(**vars(os) | {"name": "nt"}))
    for name in NAMES:
        Path(name).touch()
    received = {}
    for command in cli.sigverify.commands.values():
        monkeypatch.setattr(command, "callback", received.update)

    def parse(*arguments):
        monkeypatch.setattr(sys, "argv", ["sigverify", *arguments])
        assert cli.run() == 0
        return received

    return parse


@pytest.mark.parametrize("name", ["scan[1].png", "scan[2].png", "%PATH%.png", "$PATH.png", "~", "absent*.png"])
def test_a_name_stands_for_itself_whether_or_not_it_exists(parsed, name):
    assert parsed("verify", "known", name)["paths"] == (Path("known"), Path(name))


def test_a_double_click_opens_the_case_that_was_clicked(parsed):
    assert parsed("Smith [2].sigcase")["case"] == Path("Smith [2].sigcase")


@pytest.mark.parametrize(
    ("command", "parameter"),
    [
        (["verify"], "paths"),
        (["locate"], "pages"),
        (["group"], "files"),
        (["identify", "."], "questioned"),
        (["evaluate"], "corpora"),
        (["calibrate", "--out", "own"], "corpora"),
    ],
)
def test_a_star_gives_the_files_in_order(parsed, command, parameter):
    found = parsed(*command, "*.png")[parameter]
    assert [path.name for path in found] == ["scan1.png", "scan2.png", "scan10.png", "scan[1].png"]


def test_brackets_beside_a_wildcard_are_plain(parsed):
    for folder in ("box [1]", "box 1"):
        Path(folder).mkdir()
        Path(folder, "a.png").touch()
    assert parsed("locate", "box [1]/?.png")["pages"] == (Path("box [1]/a.png"),)


def test_an_option_is_never_expanded(parsed):
    values = parsed("verify", "known", "scan1.png", "--laboratory", "scan?.png", "--save", "Smith ?.sigcase")
    assert (values["laboratory"], values["save"]) == ("scan?.png", Path("Smith ?.sigcase"))


def test_a_tilde_is_the_home_folder_unless_a_folder_has_that_name(parsed):
    assert parsed("locate", "~/a.png")["pages"] == (Path.home() / "a.png",)
    Path("~").mkdir()
    Path("~/a.png").touch()
    assert parsed("locate", "~/a.png")["pages"] == (Path("~/a.png"),)
