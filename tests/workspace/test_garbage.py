import gc

import pytest

from evalkit.errors import NotFoundError
from evalkit.workspace.exporting import export_bytes
from evalkit.workspace.garbage import uncollected


def test_the_collector_is_back_after_work_that_failed(ws):
    with pytest.raises(NotFoundError):
        export_bytes(ws, "missing", "csv")
    assert gc.isenabled()


def test_an_inner_block_leaves_the_collector_to_the_outer_one():
    with uncollected():
        with uncollected():
            pass
        assert not gc.isenabled()
    assert gc.isenabled()
