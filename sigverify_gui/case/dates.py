"""Dates that may be known only to the month or the year, and reading them as people type them."""

import re
from calendar import monthrange
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from sigverify_gui.base.errors import SigverifyError

MONTHS = (
    "January", "February", "March", "April", "May", "June", "July", "August", "September", "October", "November",
    "December",
)  # fmt: skip
EARLIEST_YEAR, DAYS_IN_A_YEAR = 1500, 365.25
_FILLER = {"st", "nd", "rd", "th", "of", "the", "day", "on", "in"}
_WEEKDAY = r"\b(mon|tues?|wed(nes)?|thu(rs?)?|fri|sat(ur)?|sun)(day)?\b"
_EXAMPLES = "Type it as 14 May 2019, May 2019, 2019 or 2019-05-14."


@dataclass(frozen=True)
class PartialDate:
    year: int
    month: int | None = None
    day: int | None = None

    @property
    def first(self) -> date:
        return date(self.year, self.month or 1, self.day or 1)

    @property
    def last(self) -> date:
        month = self.month or 12
        return date(self.year, month, self.day or monthrange(self.year, month)[1])

    @property
    def middle(self) -> float:
        """The middle of the days that it may be, in years."""
        return 1 + (self.first.toordinal() + self.last.toordinal()) / 2 / 365.2425

    @property
    def iso(self) -> str:
        return "-".join(f"{part:02}" for part in (self.year, self.month, self.day) if part)

    def years_from(self, other: "PartialDate") -> float:
        """Return the least time that can lie between two dates."""
        days = max((self.first - other.last).days, (other.first - self.last).days, 0)
        return days / DAYS_IN_A_YEAR

    def is_within(self, years: int, other: "PartialDate") -> bool:
        """Say whether two dates can be at most some whole years apart, by the calendar."""
        earlier, later = sorted((self, other), key=lambda partial: partial.middle)
        end, start = earlier.last, later.first
        return (start.year - years, start.month, start.day) <= (end.year, end.month, end.day)

    def __str__(self) -> str:
        parts = self.day, MONTHS[self.month - 1] if self.month else None, self.year
        return " ".join(str(part) for part in parts if part)


def possible_dates(text: str, today: date | None = None) -> list[PartialDate]:
    """Return each past date that some text can mean, day first. If there is none, raise `SigverifyError`."""
    today = today or date.today()
    if re.search(r"[^\w\s.,/'’\-–]", text):
        raise SigverifyError(f"“{text}” is not a date. {_EXAMPLES}")
    if (span := re.fullmatch(r"\s*(\d{4})\s*[/–]\s*(\d\d)\s*", text)) and (int(span[1]) + 1) % 100 == int(span[2]):
        raise SigverifyError(f"“{text}” could be two years. {_EXAMPLES}")
    words = re.findall(r"\d+|[^\W\d]+", re.sub(_WEEKDAY, "", text.casefold()))
    words = [word for word in words if word not in _FILLER]
    numbers = [word for word in words if word.isdecimal()]
    months = [_month(word) for word in words if not word.isdecimal()]
    if len(words) == 1 and len(digits := "".join(numbers)) == 8:
        orders = _orders([digits[:4], digits[4:6], digits[6:]], None)
        orders += _orders([digits[:2], digits[2:4], digits[4:]], None)
    elif len(months) > 1 or (months and not words[-1].isdecimal() and all(len(number) < 4 for number in numbers)):
        orders = []  # such as "10-12 May", which has no year
    else:
        orders = _orders(numbers, months[0] if months else None)
    if not orders:
        raise SigverifyError(f"“{text}” is not a date. {_EXAMPLES}")
    real = [found for year, month, day in orders if (found := _real(year, month, day, today))]
    if not real:
        raise SigverifyError(f"The calendar has no “{text}”.")
    past = [found for found in dict.fromkeys(real) if found.first <= today]
    if not past:
        raise SigverifyError(f"{real[0]} is in the future.")
    return past


def _month(word: str) -> int:
    for number, name in enumerate(MONTHS, 1):
        if len(word) >= 3 and name.casefold().startswith(word):
            return number
    raise SigverifyError(f"“{word}” is not a month. {_EXAMPLES}")


def _orders(numbers: list[str], month: int | None) -> list[tuple[str, int | None, int | None]]:
    """Return the year, month and day in each order that people use. A short year needs both of the others."""
    if not numbers or any(len(number) not in (1, 2, 4) for number in numbers):
        return []
    long = [number for number in numbers if len(number) == 4]
    short = [int(number) for number in numbers if len(number) < 4]
    parts = len(numbers) + (month is not None)
    if len(long) > 1 or parts > 3 or not (long or (parts == 3 and len(numbers[-1]) == 2)):
        return []
    year, rest = (long[0], short) if long else (numbers[-1], short[:-1])
    if month is not None:
        return [(year, month, rest[0] if rest else None)]
    if len(rest) < 2:
        return [(year, rest[0] if rest else None, None)]
    if long and numbers[0] == year:
        return [(year, rest[0], rest[1])]
    return [(year, rest[1], rest[0]), (year, rest[0], rest[1])] if numbers[-1] == year else []


def _real(digits: str, month: int | None, day: int | None, today: date) -> PartialDate | None:
    """A year of two digits is the latest such year so far."""
    year = int(digits) if len(digits) == 4 else today.year - (today.year - int(digits)) % 100
    with suppress(ValueError):
        date(year, 1 if month is None else month, 1 if day is None else day)
        return PartialDate(year, month, day) if year >= EARLIEST_YEAR else None
    return None
