"""`sigverify locate`."""

import json
from pathlib import Path

import click

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import make_folder
from sigverify_gui.cli.console import PATH, echo, progress_bar
from sigverify_gui.cli.wildcards import Files


@click.command()
@click.argument("pages", metavar="PAGE...", type=PATH, nargs=-1, cls=Files, required=True)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object for each page.")
@click.option("--out", type=PATH, metavar="FOLDER", help="Save each signature here, cut from the original.")
def locate(pages: tuple[Path, ...], as_json: bool, out: Path | None) -> int:
    """List the signatures on each page of some files or folders, best first."""
    from sigverify_gui.api.locate import locate as find
    from sigverify_gui.api.verify import files_in

    files, failed = files_in(pages), False
    if not files:
        raise SigverifyError("There are no files among the pages.")
    if out:
        make_folder(out)
    with progress_bar() as progress:
        for page in find(files, out=out, progress=progress):
            failed |= page.reason is not None
            lines = [f"{page.file}, page {page.page}: {page.reason or f'{len(page.boxes)} found'}"]
            for box in page.boxes:
                line = f"  {box.width} × {box.height} at ({box.x}, {box.y})"
                if box.kind == "initials":
                    line += ", taken for initials"
                if box.placed:
                    line += " (a separate object in the PDF)"
                if box.saved:
                    line += f", saved as {box.saved}"
                lines.append(line)
            echo(*([json.dumps(page.as_dict())] if as_json else lines))
    return int(failed)
