from dataclasses import dataclass

import numpy as np
import pytest

from sigverify_gui.base.arrays import Record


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
