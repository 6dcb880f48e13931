"""A gallery as one ZIP file: a list of its writers, their templates, and the original of every reference.

The list and the originals are the format. Templates only save time, and are made again under another engine.
"""

import hashlib
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

import msgspec

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import protect, replacing
from sigverify_gui.base.packing import pack, unpack
from sigverify_gui.base.parallel import Progress
from sigverify_gui.engine.identification.gallery import (
    EnrolledGallery,
    Entered,
    Filed,
    Member,
    each_writer,
    enter,
    fetched,
)
from sigverify_gui.engine.identification.template import TEMPLATE_VERSION, Template
from sigverify_gui.engine.verification.writer import Settings
from sigverify_gui.imaging.files.source import LARGEST_FILE_MB, Source, printable
from sigverify_gui.version import ENGINE_VERSION

FORMAT_NAME = "sigverify-gallery"
FORMAT_VERSION = 1
LIST = "gallery.json"
_DAMAGE = (BadZipFile, LookupError, EOFError, ValueError, RuntimeError, OSError, zlib.error, msgspec.DecodeError)


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _List(_Header):
    made_by: str
    writers: tuple[Member, ...]
    loose: tuple[str, ...]


def _template_key(settings: Settings) -> str:
    """Return a string that names all that a template depends on."""
    digest = hashlib.sha256(repr(settings).encode()).hexdigest()[:16]
    return f"engine {ENGINE_VERSION}, templates {TEMPLATE_VERSION}, settings {digest}"


@contextmanager
def _reading(path: Path) -> Iterator[ZipFile]:
    name = printable(path.name)
    try:
        if path.exists() and not path.is_file():
            raise SigverifyError(f"{name} is not an ordinary file.")
        stream = path.open("rb")
    except OSError as error:
        raise SigverifyError(f"{name} could not be opened: {error.strerror}.") from error
    try:
        with stream, ZipFile(stream) as archive:
            yield archive
    except _DAMAGE as error:
        raise SigverifyError(
            f"{name} is not a Sigverify gallery, or is damaged. Enrol it again from its folder of writers."
        ) from error


def _entry(archive: ZipFile, name: str) -> bytes:
    if archive.getinfo(name).file_size > LARGEST_FILE_MB << 20:
        raise BadZipFile(name)
    return archive.read(name)


def _original(archive: ZipFile, filed: Filed) -> Source:
    source = Source.from_bytes(filed.file, _entry(archive, f"originals/{filed.sha256}"))
    if source.sha256 != filed.sha256:
        raise BadZipFile(filed.file)
    return source


def _fetch(path: Path, references: Iterable[Filed]) -> Iterator[Source]:
    """Yield each reference's file.

    The archive is not kept open between fetches, since that would lock it on Windows.
    """
    with _reading(path) as archive:
        for filed in references:
            if f"originals/{filed.sha256}" not in archive.NameToInfo:
                raise SigverifyError(f"{printable(path.name)} was replaced after it was opened; open it again.")
            yield _original(archive, filed)


def load_gallery(path: Path, settings: Settings, progress: Progress) -> EnrolledGallery:
    """Open a saved gallery and check all of it. One from another engine version is enrolled again, in memory."""
    with _reading(path) as archive:
        text = _entry(archive, LIST)
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT_NAME:
            raise BadZipFile(header.format)
        if header.version > FORMAT_VERSION:
            raise SigverifyError(f"{printable(path.name)} was written by a newer Sigverify; upgrade to open it.")
        listed = msgspec.json.decode(text, type=_List)
        templates: dict[int, Template] = {}
        for number, member in enumerate(listed.writers):
            progress("Opening the gallery", number, len(listed.writers))
            for filed in {reference.sha256: reference for reference in member.references}.values():
                _original(archive, filed)
            if member.references and listed.made_by == _template_key(settings):
                packed = _entry(archive, f"templates/{number}")
                with suppress(msgspec.DecodeError):  # the entry is undamaged, so the matchers' records have changed
                    templates[number] = unpack(packed, Template)
    fetch = partial(_fetch, path.absolute())

    def restore_writer(number: int, heartbeat: Progress) -> Entered:
        member = listed.writers[number]
        if number in templates or not member.references:
            return member, templates.get(number)
        unread = [(region, None) for region in fetched(member.references, fetch)]
        return enter(member.name, unread, member.problems, settings, heartbeat)

    again = len(templates) < sum(bool(member.references) for member in listed.writers)
    entered = each_writer(restore_writer, len(listed.writers), progress)
    return EnrolledGallery(entered, fetch, listed.loose, enrolled_again=again)


def save_gallery(gallery: EnrolledGallery, path: Path, settings: Settings, progress: Progress) -> EnrolledGallery:
    """Write a file that is either complete or as it was before. Return the gallery, now fetching from that file."""
    protect(gallery.originals, path)
    writers = tuple(member for member, _ in gallery.entered)
    listed = _List(FORMAT_NAME, FORMAT_VERSION, _template_key(settings), writers, gallery.loose)
    files = {filed.sha256: filed for member in gallery.members for filed in member.references}
    with replacing(path) as fresh, ZipFile(fresh, "w") as archive:  # the originals may not all fit in memory
        archive.writestr(ZipInfo(LIST), msgspec.json.format(msgspec.json.encode(listed)))
        for number, (_, template) in enumerate(gallery.entered):
            if template:
                archive.writestr(ZipInfo(f"templates/{number}"), pack(template))
        for done, source in enumerate(gallery.fetch(files.values())):
            progress("Saving the gallery", done, len(files))
            archive.writestr(ZipInfo(f"originals/{source.sha256}"), source.content)
    return replace(gallery, fetch=partial(_fetch, path.absolute()), enrolled_again=False)
