from dataclasses import dataclass

import numpy as np
import pytest

from sigverify_gui.base.arrays import Record, same


def test_a_record_is_read_only_and_leaves_the_callers_array_writable():
    @dataclass(frozen=True)
    class Held(Record):
        values: np.ndarray

    own = np.arange(3)
    record = Held(own)
    with pytest.raises(ValueError, match="read-only"):
        record.values[0] = 7
    assert own.flags.writeable
    assert record.values.tolist() == [0, 1, 2]


def test_records_are_the_same_only_if_every_value_is():
    @dataclass(frozen=True)
    class Held:
        name: str
        parts: tuple

    def held(name="a", last=np.nan, more=()):
        return Held(name, (None, np.array([1.0, last]), *more))

    assert same(held(), held())
    for other in (held("b"), held(last=2), held(more=[1]), Held("a", (None, np.ones((1, 2)))), None):
        assert not same(held(), other)
        assert not same(other, held())
