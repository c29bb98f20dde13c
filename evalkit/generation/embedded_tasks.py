"""Choose what the embedded model is asked about, and how its question must begin."""

import random
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from evalkit.generation import embedded_prompts as prompts
from evalkit.generation.embedded_checks import MOST_KEYWORDS, QUESTION_START, is_narrow
from evalkit.generation.statements import Statement, heading_at, sections, statements, topic_under
from evalkit.generation.writer import Brief, Draft

_NEEDS_TELLTALE = re.compile(r"How (?:many|much|long|often)|Why|Who|When")
_ASKER = re.compile(r"(?: (?:do|does|can|should|is|are)\b)?(?: (?:i|we)\b)?", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Task:
    """One question to be written."""

    category: str
    evidence: Statement
    broad: bool
    """Its evidence is a section, and not one statement."""
    heading: str
    topic: str
    passage: str
    opening: str
    like: str
    """The user's example whose manner it follows, if there is one."""

    @property
    def judged(self) -> str:
        """What has to answer the question. A section may name its subject only in its heading."""
        text = self.evidence.text
        return f"{self.heading}. {text}" if self.broad and self.heading else text


def tasks_for(brief: Brief, examples: Sequence[str]) -> list[Task]:
    """Fewer than the brief asks for, where the chunk has too little that was not asked about.

    The model's likeliest reply is far better than any other, so a dropped draft is followed by one
    on other evidence. Only a section gets a second try, which has to begin with another word.
    """
    chunk = brief.chunk
    rng = random.Random(f"{chunk.id} {brief.sample}")
    # A statement with a telltale, such as an amount, can carry one flaw.
    found = [each for each in statements(chunk) if each.flaws <= bool(_opening_for(each))]
    waiting = [each for each in rng.sample(found, len(found)) if not _drafts_on(each, brief)]
    tried = [(each, _drafts_on(each, brief)) for each in sections(chunk)]
    wholes = [(each, "") for each, drafts in tried if not drafts] + [
        (each, prompts.SECOND_OPENING)
        for each, drafts in tried
        if len(drafts) == 1 and drafts[0].drop_reason
    ]

    tasks = []
    for wanted in brief.categories:
        like = rng.choice(examples or [""])
        category, opening = _steered(wanted, like), _opening_of(like)
        on_statement = {
            "direct_fact": bool(waiting),
            "specific_detail": any(map(_opening_for, waiting)),
        }.get(category)
        if broad := bool(wholes and not on_statement and not is_narrow(opening)):
            evidence, own_opening = wholes.pop(0)
            opening = opening or own_opening
        elif waiting:
            evidence = min(waiting, key=partial(_unfitness, opening))
            waiting.remove(evidence)
            # "How long" from an example is no use on a statement that gives no length of time.
            if not opening or _NEEDS_TELLTALE.match(opening):
                opening = _opening_for(evidence)
        else:
            continue
        heading = heading_at(chunk, evidence.start)
        topic = topic_under(chunk, heading)
        tasks.append(Task(category, evidence, broad, heading, topic, chunk.text, opening, like))
    return tasks


def _drafts_on(evidence: Statement, brief: Brief) -> list[Draft]:
    """Another model may have quoted only a part of it."""
    text = brief.chunk.text[evidence.start : evidence.end]
    return [
        each for each in brief.earlier if each.quote in text and len(each.quote) > len(text) / 2
    ]


def in_manner_of(like: str, query: str) -> str:
    if like and not like.endswith("?"):
        query = query.removesuffix("?")
    return query.lower() if like.islower() else query


def _unfitness(opening: str, statement: Statement) -> tuple[bool, int, bool]:
    own = _opening_for(statement)
    return not (own and opening.startswith(own)), statement.flaws, not own


def _opening_for(statement: Statement) -> str:
    return next((words for sign, words in prompts.OPENINGS if sign.search(statement.text)), "")


def _steered(category: str, like: str) -> str:
    """An example that is a few keywords asks for keywords, and a question for a question."""
    if not like:
        return category
    if not QUESTION_START.match(like) and len(like.split()) <= MOST_KEYWORDS:
        return "keyword_search"
    return "broad_summary" if category == "keyword_search" else category


def _opening_of(like: str) -> str:
    """How the example begins, up to its first word that has a subject: "How do I", "Can we"."""
    start = QUESTION_START.match(like)
    asker = start and _ASKER.match(like, start.end())
    return re.sub(r"\bi\b", "I", like[: asker.end()].capitalize()) if asker else ""
