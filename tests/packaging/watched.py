"""Run a command of the tour, and write down each use that Python makes of the network or of another program.

python watched.py LOG ARGUMENTS...
"""

import os
import runpy
import sys
from pathlib import Path

WATCHED = ("socket.", "urllib.", "http.", "ftplib.", "smtplib.", "webbrowser.", "subprocess.", "os.system", "os.exec")
LOG = os.open(sys.argv.pop(1), os.O_WRONLY | os.O_APPEND | os.O_CREAT)


def note(event, arguments):
    # Asking the system for its own name sends nothing.
    if event.startswith(WATCHED) and event != "socket.gethostname":
        os.write(LOG, f"{event} {arguments}\n".encode())


sys.addaudithook(note)
exec(os.environ.get("BEFOREHAND", ""))
runpy.run_path(str(Path(__file__).parents[2] / "packaging" / "tour.py"), run_name="__main__")
