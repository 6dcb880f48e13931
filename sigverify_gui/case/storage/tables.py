"""A case file's tables as bytes, and the seal over them."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from sigverify_gui.case.audit.log import LogRow

SEAL, METADATA = "seal", "tally"  # the names of two documents


class ResultRow(NamedTuple):
    reading: bytes
    imprint: bytes | None  # it belongs to one engine version, and not to the format
    outcome: bytes | None

    @property
    def digest(self) -> str:
        return _digest(*(_sha256(part) if part is not None else "-" for part in self))


@dataclass(frozen=True)
class Tables:
    """All but the originals, which the state names by their hashes."""

    version: int
    documents: Mapping[str, bytes]
    results: Mapping[str, ResultRow]  # by label
    log: tuple[LogRow, ...]

    @property
    def digests(self) -> "Digests":
        return Digests({}, {}).updated(self.documents, self.results)

    @property
    def seal(self) -> str:
        return self.digests.seal(self.version, self.log[-1].hash if self.log else "")


@dataclass(frozen=True)
class Digests:
    """The SHA-256 of each document and result, so that a small change is sealed without reading the rest."""

    documents: dict[str, str]
    results: dict[str, str]

    def updated(self, documents: Mapping[str, bytes], results: Mapping[str, ResultRow]) -> "Digests":
        return Digests(
            self.documents | {name: _sha256(content) for name, content in documents.items() if name != SEAL},
            self.results | {label: row.digest for label, row in results.items()},
        )

    @property
    def of_results(self) -> str:
        """The hash of all that was worked out."""
        return _digest(self.documents.get(METADATA, "-"), *map(" ".join, sorted(self.results.items())))

    def seal(self, version: int, log_hash: str) -> str:
        """Return the one hash that stands for everything that the case can show or export."""
        return _digest(str(version), log_hash, self.of_results, *map(" ".join, sorted(self.documents.items())))


def _sha256(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def _digest(*lines: str) -> str:
    return _sha256("\n".join(lines).encode())
