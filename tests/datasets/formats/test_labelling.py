import pytest

from evalkit import Label, QueryExample, SourceDocument
from evalkit.datasets.formats.labelling import Labeller
from evalkit.documents.locator import Locator

DOCUMENT = SourceDocument("travel.md", "Hotels are capped at 180 dollars.")


@pytest.mark.parametrize("offsets", [(None, 32), (21, None), (0, 11)])
def test_offsets_that_are_missing_or_wrong_give_way_to_the_quote(offsets):
    row = QueryExample("q", "cap", labels=(Label(DOCUMENT.id, *offsets, quote="180 dollars"),))
    [label] = Labeller([DOCUMENT], list, lambda: Locator([DOCUMENT])).whole_row(row).labels
    assert (label.start, label.end) == (21, 32)
