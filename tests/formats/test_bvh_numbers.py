import numpy as np
from hypothesis import example, given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from gesticulate.formats.bvh.numbers import table_to_text

NUMBERS = st.floats(-4096, 4096, width=32) | st.floats(-(2**29), 2**29, width=32)


@given(arrays(np.float32, (5, 3), elements=NUMBERS))
@example(np.array([[9.99999, -0.0000004, 0.03125], [-99.99996, 100, -0.0]], np.float32))
@example(np.array([[1e20, np.nan, 1]], np.float32))
def test_it_is_what_printf_writes(table):
    expected = "".join(f"{a:.4f} {b:.6f} {c:.4f}\n" for a, b, c in table.tolist())
    assert table_to_text(table, np.array([4, 6, 4])) == expected
