"""Labels for rows that have only expected answers: the pooled passages that hold an answer."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from evalkit.datasets.labels import ANSWERS, IRRELEVANT
from evalkit.judges.base import JudgmentContext
from evalkit.judges.overlap import TokenOverlapJudge
from evalkit.store.labels import JudgedLabel, add_judged
from evalkit.store.runs import Run
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.pooling import pooled
from evalkit.workspace.revision import current_revision, labels_with_judges


def judge_answers(ws: OpenWorkspace, runs: Sequence[Run]) -> None:
    """Call it before `finish_run`: from then on these rows are scored. It needs no model.

    Word overlap misses paraphrases, so its "no" is not stored, which leaves the passage open to
    label completion. It is stored only to take back a "yes", after an answer has been edited.
    """
    judge = TokenOverlapJudge()
    with ws.read():
        revision = current_revision(ws, runs[0].dataset_id, pooled=True)
        if not revision.answers_only.any():
            return
        found, labels = pooled(ws, runs), labels_with_judges(ws, revision)
    own = pc.equal(labels["judge"], judge.name)
    chosen = found.open(revision.answers_only, labels.filter(pc.invert(own)))
    _, affirmed = found.pool.pairs_of(labels.filter(own).filter(pc.field("grade") == ANSWERS))
    answers = revision.rows["expected_answers"].take(found.pool.rows[chosen]).to_pylist()
    changed = []
    for pair, texts, held in zip(
        found.pairs(chosen), answers, np.isin(chosen, affirmed), strict=True
    ):
        holds = any(
            judge.judge(JudgmentContext(pair.query_text, text, pair.text)) for text in texts
        )
        if holds != held:
            label = replace(pair.label, grade=ANSWERS if holds else IRRELEVANT, judge=judge.name)
            changed.append(JudgedLabel(pair.query_id, pair.query_text, label))
    with ws.write() as db:
        add_judged(db, revision.dataset.id, changed)
