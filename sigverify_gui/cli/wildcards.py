"""Wildcards in the names of files, on Windows, where no shell expands them."""

import glob
import os
import sys
from typing import Any

import click

SHELL_EXPANDS = sys.platform != "win32"


def matching(name: str) -> list[str]:
    """Return the files that a name stands for, in order, or else the name itself.

    Only `*` and `?` are wildcards, as in Windows, which allows neither in a name. Brackets are plain characters.
    """
    if os.path.lexists(name):
        return [name]
    name = os.path.expanduser(name) if name[:2] in ("~/", "~\\") else name  # noqa: PTH111
    if "*" not in name and "?" not in name:
        return [name]
    from sigverify_gui.imaging.files.source import is_working_file, natural_order

    drive, rest = os.path.splitdrive(name)
    found = glob.glob(drive + rest.replace("[", "[[]"), recursive=True)  # noqa: PTH207
    wanted = [path for path in found if not is_working_file(os.path.basename(path))]  # noqa: PTH119
    return sorted(wanted, key=natural_order) or [name]


class Files(click.Argument):
    """Any number of files to read. No other argument is expanded, so a wildcard never picks a file to write over."""

    def type_cast_value(self, context: click.Context, value: Any) -> Any:
        if not SHELL_EXPANDS and isinstance(value, tuple | list):
            value = tuple(path for name in value for path in matching(name))
        return super().type_cast_value(context, value)
