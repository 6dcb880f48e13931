"""No command opens a network connection.

An audit hook sees what Python does. Where strace is installed it watches too, and sees what Qt and Typst do.
"""

import os
import re
import runpy
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from sigverify_gui.cli import run, sigverify

TOUR = runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "tour.py"))
STRACE = shutil.which("strace")


def watch(folder, arguments, **variables):
    """Return the finished command, what the hook saw, and each internet socket that the system saw it make."""
    log, trace = folder / "audit.log", folder / "strace.log"
    log.write_text("")
    trace.write_text("")
    command = [sys.executable, Path(__file__).with_name("watched.py"), log, *arguments]
    tracing = [STRACE, "--follow-forks", "--seccomp-bpf", "--trace=socket", "--output", trace] if STRACE else []
    variables = os.environ | {"QT_QPA_PLATFORM": "offscreen"} | variables
    done = subprocess.run([*tracing, *command], cwd=folder, env=variables, capture_output=True, text=True, timeout=900)
    return done, log.read_text().splitlines(), re.findall(r"socket\((?!AF_UNIX).*", trace.read_text())


@pytest.fixture(scope="module")
def inputs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tour")
    TOUR["write_inputs"](folder)
    return folder


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()


def test_the_tour_has_every_command_that_help_lists(capsys):
    run(["--help"])
    listed = re.findall(r"^  (\S+)", capsys.readouterr().out.split("Commands:")[1], re.MULTILINE)
    assert {arguments[0] for arguments in TOUR["COMMANDS"]} == set(listed) == set(sigverify.commands) - {"open"}


@pytest.mark.slow
def test_no_command_uses_the_network(inputs):
    for arguments in TOUR["COMMANDS"]:
        done, in_python, native = watch(inputs, arguments)
        assert (arguments, done.returncode, in_python, native) == (arguments, 0, [], []), done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize("arguments", TOUR["WINDOWS"], ids=str)
def test_no_window_uses_the_network(arguments, saved_case, tmp_path):
    shutil.copy(saved_case, tmp_path / "case.sigcase")
    done, in_python, native = watch(tmp_path, arguments)
    assert (done.returncode, in_python, native) == (0, [], []), done.stderr
    assert (int(done.stdout.split()[0]) > 0) == bool(arguments)


def test_a_connection_from_python_is_seen(listener, tmp_path):
    connect = f"import socket; socket.socket().connect({listener})"
    _, in_python, native = watch(tmp_path, ["--version"], BEFOREHAND=connect)
    assert any(line.startswith("socket.connect") and str(listener) in line for line in in_python)
    assert native or not STRACE


@pytest.mark.skipif(not STRACE, reason="strace is not installed")
def test_a_connection_from_qt_is_seen(listener, tmp_path):
    connect = f"from PySide6.QtNetwork import QTcpSocket; it = QTcpSocket(); it.connectToHost{listener}"
    _, in_python, native = watch(tmp_path, ["--version"], BEFOREHAND=f"{connect}; assert it.waitForConnected()")
    assert not in_python and any("AF_INET" in line for line in native)
