import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

from sigverify_gui.base.kernels import COMPILING, kernel, reporting_compilation


@kernel
def _classify(top, bottom):
    return np.isnan(top / bottom), np.isinf(top / bottom)


def test_infinity_and_nan_keep_their_meaning():
    assert [_classify(*pair) for pair in [(0.0, 0.0), (1.0, 0.0), (1.0, 2.0)]] == [(1, 0), (0, 1), (0, 0)]


@pytest.mark.slow
def test_a_stored_kernel_is_renewed_when_one_that_it_calls_changes(tmp_path):
    header = "from sigverify_gui.base.kernels import kernel\n"
    (tmp_path / "outer.py").write_text(f"{header}from inner import answer\n@kernel\ndef twice(): return 2 * answer()")
    said = []
    for value in (1, 21):
        (tmp_path / "inner.py").write_text(f"{header}@kernel\ndef answer(): return {value}")
        call = [sys.executable, "-c", "import outer; print(outer.twice())"]
        said.append(subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, check=True).stdout)
    assert said == ["2\n", "42\n"]


@pytest.mark.slow
def test_a_stored_kernel_runs_without_the_compilers_libraries(tmp_path):
    (tmp_path / "stored.py").write_text(
        "import numpy\nfrom sigverify_gui.base.kernels import kernel\n@kernel\ndef ones(): return numpy.ones(3)"
    )
    call = [sys.executable, "-c", "import stored, sys; print(stored.ones().sum(), 'scipy.linalg' in sys.modules)"]
    said = [subprocess.run(call, cwd=tmp_path, capture_output=True, text=True, check=True).stdout for _ in range(2)]
    assert said == ["3.0 True\n", "3.0 False\n"]


def test_compiling_is_reported_but_running_is_not():
    fresh, said = numba.njit(lambda value: value + 1), []
    with reporting_compilation(lambda *given: said.append(given)), ThreadPoolExecutor(1) as worker:
        assert [worker.submit(fresh, value).result() for value in (1, 2)] == [2, 3]
    ((stage, ready, total),) = said
    assert stage == COMPILING and 0 <= ready <= total
