"""Facts that are shown as sentences. A message is a code with arguments, and the catalogue holds its words."""

import re
import string
import tomllib
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from sigverify_gui.base.resources import resource

MOST_NAMED = 3  # items that the format `some` lists before "and others"
_ADVICE = re.compile(r"\[\[(.*?)\]\]")


@dataclass(frozen=True)
class Message:
    """A code and its arguments. `str` gives the sentence, but code must decide by the fields and never by the words."""

    code: str  # a section of the catalogue, a dot, and a key
    arguments: "dict[str, Argument]" = field(default_factory=dict, hash=False)
    subject: str = ""  # the file or page that it is about

    def __str__(self) -> str:
        return self.words()

    @property
    def observed(self) -> str:
        """Its words without any advice to the examiner, for a reader who cannot act on that."""
        return self.words(advice=False)

    def words(self, advice: bool = True) -> str:
        arguments = {
            name: value.words(advice) if isinstance(value, Message) else value for name, value in self.arguments.items()
        }
        words = _FORMATTER.vformat(catalogue(advice)[self.code], (), arguments)
        return say("general.about", subject=self.subject, words=words) if self.subject else words

    def about(self, subject: str) -> "Message":
        return replace(self, subject=subject)


Argument = str | int | float | Message | tuple[str | Message, ...]


def message(code: str, /, **arguments: Argument) -> Message:
    return Message(code, arguments)


def say(code: str, /, **arguments: object) -> str:
    """Return the words for a message that is shown at once and not kept."""
    return _FORMATTER.vformat(catalogue()[code], (), arguments)


@cache
def _sections() -> dict[str, dict[str, str]]:
    return tomllib.loads(resource("messages.toml").read_text("utf-8"))


@cache
def catalogue(advice: bool = True) -> dict[str, str]:
    """Return the template of every code, with or without its advice."""
    return {
        f"{section}.{key}": _ADVICE.sub(r"\1" if advice else "", words)
        for section, entries in _sections().items()
        for key, words in entries.items()
    }


class _Formatter(string.Formatter):
    """Adds the formats that the head of the catalogue lists."""

    def format_field(self, value: Any, format_spec: str) -> str:
        if format_spec == "signed":
            return f"{value:+z.2f}".replace("-", "−")
        if format_spec == "some":
            named = ", ".join(map(str, value[:MOST_NAMED]))
            return say("general.and-others", named=named) if len(value) > MOST_NAMED else named
        if format_spec in ("commas", "semicolons"):
            return (", " if format_spec == "commas" else "; ").join(map(str, value))
        if "|" in format_spec:
            singular, plural = format_spec.split("|")
            return f"{value:,} {singular if value == 1 else plural}"
        return format(value, format_spec)


_FORMATTER = _Formatter()
