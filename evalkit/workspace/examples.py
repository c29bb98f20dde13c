"""Single queries of a comparison: finding the telling ones, and what each run returned."""

import re
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from evalkit.datasets.labels import ANSWERS, IRRELEVANT, RELATED, Label
from evalkit.datasets.rows import QueryExample
from evalkit.evaluation.comparison import Outcome
from evalkit.evaluation.statistics import Codes
from evalkit.store.rankings import retrieved_queries
from evalkit.store.rows import get_row, refuse_if_changed
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.curation import Editor
from evalkit.workspace.rankings import Hit, ranking_of


@dataclass(frozen=True, slots=True)
class Side:
    """One run's showing on one query."""

    run: int
    score: float
    hits: list[Hit]
    error: str

    @property
    def first_answer(self) -> Hit | None:
        return next((hit for hit in self.hits if grade_of(hit) == ANSWERS), None)

    def outcome(self, depth: int) -> str:
        if self.error:
            return "The search failed"
        if answer := self.first_answer:
            return f"First answer at rank {answer.rank}"
        return f"No answer in the top {depth}" if self.hits else "Nothing was returned"


@dataclass(frozen=True, slots=True)
class Example:
    row: QueryExample
    sides: tuple[Side, ...]
    depth: int


def example(comparison: Comparison, column: int, runs: tuple[int, ...]) -> Example:
    """The row at this column of the scores, with rankings as deep as the metric looks."""
    ws, metric = comparison.ws, comparison.metric
    query_id = comparison.scores.rows["query_id"].iat[column]
    depth = 10 if metric.family == "budget_recall" else metric.k
    sides = []
    with ws.read() as db:
        row = get_row(db, comparison.dataset.id, query_id)
        for place in runs:
            run = comparison.runs[place]
            hits = ranking_of(ws, run, query_id, depth, pooled=not comparison.source_only)
            error = retrieved_queries(db, run.id, [row.query_text]).get(row.query_text, "")
            sides.append(
                Side(place, float(comparison.standings.values[place, column]), hits, error)
            )
    return Example(row, tuple(sides), depth)


def matching(comparison: Comparison, run: int, baseline: int, words: str) -> dict[Outcome, Codes]:
    """The wins, ties and losses whose query, category, document or dimension holds these words."""
    found = comparison.standings.head_to_head(run, baseline)
    if not words.strip():
        return found
    rows = comparison.scores.rows
    fields = [rows["query_text"], rows["category"], rows["document"]]
    fields.append(rows["dimensions"].map(lambda values: "\n".join(values.values())).astype("str"))
    held = np.any(
        [f.str.contains(words.strip(), case=False, regex=False, na=False) for f in fields], axis=0
    )
    return {outcome: columns[held[columns]] for outcome, columns in found.items()}


def telling(comparison: Comparison, run: int, other: int) -> dict[Outcome, list[Example]]:
    """The two widest wins and the widest loss, each from a passage of its own."""
    found, clusters = comparison.standings.head_to_head(run, other), comparison.standings.clusters
    wanted: dict[Outcome, int] = {"wins": 2, "losses": 1}
    chosen = {}
    for outcome, number in wanted.items():
        firsts = np.sort(np.unique(clusters[found[outcome]], return_index=True)[1])[:number]
        chosen[outcome] = [example(comparison, c, (run, other)) for c in found[outcome][firsts]]
    return chosen


def grade_of(hit: Hit) -> int | None:
    """One of our three grades, whatever an imported label's scale. None if it is unjudged."""
    if hit.grade is None:
        return None
    if hit.grade <= IRRELEVANT:
        return IRRELEVANT
    return ANSWERS if any(label.relevant for label in hit.labels) else RELATED


def evidence_in(hit: Hit, row: QueryExample) -> list[tuple[int, int]]:
    """Where the row's quoted evidence lies in the result's text."""
    return [
        (max(label.start, hit.start) - hit.start, min(label.end, hit.end) - hit.start)
        for label in row.evidence
        if label.document_id == hit.document_id
        and label.start is not None
        and label.end is not None
        and label.start < hit.end
        and label.end > hit.start
    ]


def glimpse(text: str, spans: list[tuple[int, int]], length: int) -> tuple[str, str, str]:
    """About `length` characters around the first span: the text before it, in it and after it."""
    start, end = min(spans, default=(0, 0))
    end = min(end, start + length)
    low = max(min(start - (length - (end - start)) // 3, len(text) - length), 0)
    high = low + length
    before, after = text[low:start], text[end:high]
    if low:
        before = "… " + re.sub(r"^\S{0,20}\s", "", before)
    if high < len(text):
        after = re.sub(r"\s\S{0,20}$", "", after) + " …"
    close = partial(re.sub, r"\n\s*\n", "\n")
    return close(before), close(text[start:end]), close(after)


def correct(
    comparison: Comparison, row: QueryExample, hit: Hit, grade: int, reviewer: str = ""
) -> None:
    """Give a result a person's grade, which every run is then scored by."""
    ws, target = comparison.ws, hit.target
    if _holds_other_evidence(target, hit, row):
        target = replace(target, start=hit.start, end=hit.end, quote=hit.text)
    # An imported scale may go higher than ours, and agreeing with a label must not lower it.
    regraded = [replace(target, grade=max(grade, target.grade) if grade == ANSWERS else grade)]
    if grade < ANSWERS:
        above = [label for label in hit.labels[1:] if label.grade > grade or label.relevant]
        regraded += [replace(label, grade=grade) for label in above]
    with ws.write() as db:
        dataset = comparison.dataset
        refuse_if_changed(db, dataset.id, [row.query_id], dataset.revision, reviewer)
        for label in regraded:
            Editor(ws, dataset.name, reviewer).set_label(row.query_id, label)


def _holds_other_evidence(target: Label, hit: Hit, row: QueryExample) -> bool:
    """A grade on a small chunk's whole passage would overrule evidence that was not on screen."""
    if not target.pooled or target.start is None or target.end is None:
        return False
    passage = replace(hit, start=target.start, end=target.end)
    return evidence_in(passage, row) != [] and not set(row.evidence) <= set(hit.labels)
