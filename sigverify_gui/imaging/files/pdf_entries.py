"""The entries of a PDF page that pdfium does not report: its unit of length, and the masks of its images.

They are read from a copy of the page that pdfium writes, which is decrypted and has no compressed dictionaries.
"""

import io
import re
import zlib
from contextlib import closing
from dataclasses import dataclass

import pypdfium2 as pdfium

from sigverify_gui.base.lru_cache import LruCache
from sigverify_gui.imaging.files.source import Source

LARGEST_OBJECT_STREAM = 16 << 20
LARGEST_USER_UNIT = 75_000
_MASK = re.compile(rb"Mask\s+(\d+)\s+\d+\s+R")  # /Mask or /SMask
_OBJECT_STREAM = re.compile(rb"/ObjStm.{0,500}?stream\r?\n", re.DOTALL)
_OBJECT = re.compile(rb"(\d+) 0 obj\r\n(.*?)(?:stream\r\n|\r\nendobj)", re.DOTALL)

_searched = LruCache[str, bool](lambda _: 1, 1000, 0)  # so that a long file is not searched again for each page


@dataclass(frozen=True)
class ImageMask:
    image_size: tuple[int, int]  # of the image that it belongs to
    size: tuple[int, int]
    one_bit: bool


@dataclass(frozen=True)
class Entries:
    unit_pt: float = 1
    masks: tuple[ImageMask, ...] = ()


def read_entries(source: Source, document: pdfium.PdfDocument, number: int) -> Entries:
    """Return the entries of a page, counting from 1. A file that has none is not copied."""
    wanted = _searched.get(source.sha256)
    if wanted is None:
        wanted = _searched.put(source.sha256, _may_have_entries(source.content))
    if not wanted:
        return Entries()
    objects = _objects(document, number)
    masks = []
    for image in objects.values():
        if reference := _MASK.search(image):
            mask = objects.get(reference[1], b"")
            one_bit = b"/ImageMask true" in mask or _number(mask, b"BitsPerComponent", objects) == 1
            if all(size := _size(mask, objects)):
                masks.append(ImageMask(_size(image, objects), size, one_bit))
    unit = max((_number(body, b"UserUnit", objects) for body in objects.values()), default=0)
    return Entries(unit if 1 / LARGEST_USER_UNIT <= unit <= LARGEST_USER_UNIT else 1, tuple(masks))


def _may_have_entries(content: bytes) -> bool:
    """Search a file's bytes. An image's dictionary is never compressed, but a page's can be."""
    if b"/UserUnit" in content or _MASK.search(content):
        return True
    for start in _OBJECT_STREAM.finditer(content):
        packed = content[start.end() : content.find(b"endstream", start.end())]
        try:
            if b"/UserUnit" in zlib.decompressobj().decompress(packed, LARGEST_OBJECT_STREAM):
                return True
        except zlib.error:  # encrypted, or packed in another way
            return True
    return False


def _objects(document: pdfium.PdfDocument, number: int) -> dict[bytes, bytes]:
    """Return the text of each object that a page uses, by its number and without its stream."""
    written = io.BytesIO()
    with closing(pdfium.PdfDocument.new()) as copy:
        copy.import_pages(document, [number - 1])
        copy.save(written)
    content = written.getvalue()
    objects: dict[bytes, bytes] = {}
    position = 0
    while found := _OBJECT.search(content, position):
        objects[found[1]] = found[2]
        position = found.end() + int(_number(found[2], b"Length", {}))
    return objects


def _size(image: bytes, objects: dict[bytes, bytes]) -> tuple[int, int]:
    return int(_number(image, b"Width", objects)), int(_number(image, b"Height", objects))


def _number(dictionary: bytes, key: bytes, objects: dict[bytes, bytes]) -> float:
    """Return a key's value, which may be kept in another object. 0 where there is none."""
    found = re.search(rb"/" + key + rb" (\d*\.?\d+)( 0 R)?", dictionary)
    if found and found[2]:
        found = re.match(rb"\s*(\d*\.?\d+)", objects.get(found[1], b""))
    return float(found[1]) if found else 0
