"""Records as MessagePack. Only the fields of the type that is asked for are read, so no file can run code."""

from typing import Any, TypeVar

import msgspec
import numpy as np

Kind = TypeVar("Kind")


def _from_array(array: Any) -> Any:
    if isinstance(array, np.generic):
        return array.item()
    return array.dtype.str, array.shape, array.tobytes()


def _to_array(_: type, parts: Any) -> Any:
    kind, shape, content = parts
    return np.frombuffer(content, kind).reshape(shape)


def pack(record: object) -> bytes:
    """Encode a record. An array becomes a list of its NumPy type string, its shape and its bytes."""
    return msgspec.msgpack.encode(record, enc_hook=_from_array, order="deterministic")


def unpack(content: bytes, kind: type[Kind]) -> Kind:
    """Decode a record, or raise `msgspec.DecodeError` if the bytes are not one of that type."""
    return msgspec.msgpack.decode(content, type=kind, dec_hook=_to_array)


def to_plain(record: object) -> Any:
    """Return a record as dictionaries, lists and numbers, with its arrays as `pack` has them."""
    return msgspec.to_builtins(record, enc_hook=_from_array, builtin_types=(bytes,), str_keys=True)


def from_plain(plain: object, kind: type[Kind]) -> Kind:
    """Rebuild a record from what `to_plain` gave, or raise `msgspec.ValidationError` if it is not of that type."""
    return msgspec.convert(plain, kind, dec_hook=_to_array, builtin_types=(bytes,), str_keys=True)
