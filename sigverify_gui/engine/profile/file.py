"""A profile as one JSON file."""

import hashlib
from dataclasses import dataclass
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any
from weakref import WeakKeyDictionary

import msgspec
import numpy as np

from sigverify_gui.base.errors import SigverifyError
from sigverify_gui.base.files import write_whole
from sigverify_gui.base.resources import resource
from sigverify_gui.engine.profile.model import Profile
from sigverify_gui.imaging.files.source import Source

FORMAT_NAME = "sigverify-profile"
FORMAT_VERSION = 2
_encodings: WeakKeyDictionary[Profile, tuple[str, bytes]] = WeakKeyDictionary()  # each with its hash and its JSON


@dataclass(frozen=True)
class _Header:
    format: str
    version: int


@dataclass(frozen=True)
class _File(_Header):
    sha256: str  # of the profile's JSON without white space, so that an edit or damage is noticed
    profile: msgspec.Raw


def _rounded_list(array: Any) -> Any:
    """Encode an array to nine digits, which keep every threshold apart and hide the bits in which machines differ."""
    return np.vectorize(lambda value: float(f"{value:.9g}"), otypes=[float])(array).tolist()


def _decode_array(_: type, values: Any) -> Any:
    return np.array(values, np.float64)


def _digest(body: bytes | msgspec.Raw) -> str:
    return hashlib.sha256(msgspec.json.format(bytes(body), indent=-1)).hexdigest()


def fingerprint(profile: Profile) -> str:
    """Return the SHA-256 that identifies a profile, as its file records it."""
    return _encoded(profile)[0]


def _encoded(profile: Profile) -> tuple[str, bytes]:
    if profile not in _encodings:
        body = msgspec.json.encode(profile, enc_hook=_rounded_list)
        _encodings[profile] = _digest(body), body
    return _encodings[profile]


def to_bytes(profile: Profile) -> bytes:
    """Return the content of a profile's file."""
    digest, body = _encoded(profile)
    version = FORMAT_VERSION if profile.tiers[0].weighing else 1  # an old profile keeps its bytes, and so its hash
    return msgspec.json.encode(_File(FORMAT_NAME, version, digest, msgspec.Raw(body))) + b"\n"


def from_source(source: Source) -> Profile:
    """Read a profile, or raise `SigverifyError` with the file's name and the cause."""

    def refuse(cause: str) -> SigverifyError:
        return SigverifyError(f"{source.name}: {cause}.")

    if source.problem:
        raise refuse(str(source.problem))
    try:
        text = source.content.decode("utf-8-sig")
        header = msgspec.json.decode(text, type=_Header)
        if header.format != FORMAT_NAME:
            raise refuse("the file is not a Sigverify profile")
        if header.version > FORMAT_VERSION:
            raise refuse("the profile was written by a newer Sigverify; upgrade to open it")
        file = msgspec.json.decode(text, type=_File)
        if _digest(file.profile) != file.sha256:
            raise refuse("the profile was edited or damaged after it was fitted")
        profile = msgspec.json.decode(file.profile, type=Profile, dec_hook=_decode_array)
        _encodings[profile] = file.sha256, bytes(file.profile)
        return profile
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise refuse("the file is not a Sigverify profile, or is damaged") from error


def load_profile(path: str | PathLike[str]) -> Profile:
    """Open a profile that `sigverify calibrate` or `save_profile` wrote. The word "default" gives the shipped one."""
    return default_profile() if path == "default" else from_source(Source.from_path(Path(path)))


def save_profile(profile: Profile, path: str | PathLike[str]) -> None:
    """Write a profile. The file is either complete or left as it was."""
    write_whole(Path(path), to_bytes(profile))


@cache
def default_profile() -> Profile:
    """Return the profile that ships with the program."""
    return load_profile(resource("default.sigprofile"))
