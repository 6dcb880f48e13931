from dataclasses import dataclass

import msgspec
import numpy as np
import pytest
from hypothesis import given
from hypothesis.extra import numpy as arrays

from sigverify_gui.base.arrays import Floats, Record
from sigverify_gui.base.packing import pack, unpack


@dataclass(frozen=True)
class Sample(Record):
    name: str
    values: Floats
    spare: Floats | None = None


@given(arrays.arrays(arrays.floating_dtypes() | arrays.integer_dtypes(), arrays.array_shapes(min_dims=0, min_side=0)))
def test_any_array_comes_back_bit_for_bit(values):
    back = unpack(pack(Sample("é", values.T)), Sample)
    assert (back.name, back.spare, back.values.dtype) == ("é", None, values.dtype)
    np.testing.assert_array_equal(back.values, values.T, strict=True)


@pytest.mark.parametrize("values", [["|O", [1], bytes(8)], ["<f8", [2], bytes(8)], "text", ["nonsense", [1], b"1"]])
def test_an_array_that_is_not_plain_numbers_is_refused(values):
    with pytest.raises(msgspec.DecodeError):
        unpack(msgspec.msgpack.encode({"name": "", "values": values}), Sample)
