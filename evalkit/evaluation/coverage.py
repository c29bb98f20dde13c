"""Which rows a figure rests on, and whether there is anything to score at all."""

from dataclasses import dataclass

import pyarrow as pa
import pyarrow.compute as pc

from evalkit.datasets.rankings import Results
from evalkit.datasets.rows import OUT_OF_CONTEXT
from evalkit.datasets.spans import Bools
from evalkit.errors import InputError
from evalkit.wording import count


class UnmatchedError(InputError):
    """No result can be tied to any label, so a score of zero would be a lie."""


@dataclass(frozen=True, slots=True)
class RowCounts:
    """Every row is in exactly one of these."""

    scored: int
    unanswerable: int = 0
    unlabelled: int = 0
    not_retrieved: int = 0

    def __str__(self) -> str:
        others = {
            "unanswerable": self.unanswerable,
            "not labelled yet": self.unlabelled,
            "not retrieved yet": self.not_retrieved,
        }
        left_out = ", ".join(f"{number:,} {why}" for why, number in others.items() if number)
        return f"{count(self.scored, 'row')} scored" + (left_out and f"; left out: {left_out}")


def unanswerable_rows(answerable: pa.Array, categories: pa.Array) -> Bools:
    """Where nobody has said whether a row is answerable, its category does."""
    rows: Bools = pc.invert(
        pc.coalesce(answerable, pc.not_equal(categories, OUT_OF_CONTEXT))
    ).to_numpy(zero_copy_only=False)
    return rows


def require_match(results: Results, labels: pa.Table, subject: str = "The retriever") -> None:
    """Refuse results that have nothing in common with the labels, and say why they don't."""
    in_corpus = labels["document_id"].null_count < len(labels)
    if not len(results) or not len(labels) or (in_corpus and len(results.placed)):
        return
    outside = labels["outside_id"].drop_null()
    if pc.any(pc.is_in(outside[:100], results.ids[:1000])).as_py():
        return
    if pc.any(pc.is_in(outside, results.ids)).as_py():
        return
    problem = f"{subject} returned ids such as {_samples(results.ids)}"
    if not in_corpus:
        raise UnmatchedError(
            f"Nothing can be matched. {problem}, and none is among the labelled ids, such as "
            f"{_samples(outside)}. Check that both name the same documents in the same way."
        )
    if not results.ends.any():
        raise UnmatchedError(
            f"Nothing can be matched. {problem}, which the corpus does not have, and no text to "
            "find them by. Return the corpus's ids, or each result's text as metadata[\"text\"]."
        )
    raise UnmatchedError(
        f"Nothing can be matched. {problem}, which the corpus does not have, and their text is "
        "not in the corpus either. Check that the index holds the same documents."
    )


def _samples(ids: pa.Array) -> str:
    return ", ".join(repr(name[:60]) for name in ids[:100].unique()[:3].to_pylist())
