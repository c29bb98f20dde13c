"""A comparison in plain words, for someone who has never heard of nDCG."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from evalkit.evaluation.statistics import TIE, fewest_clusters
from evalkit.metrics import HitRate
from evalkit.wording import count
from evalkit.workspace.comparison import Comparison
from evalkit.workspace.phrases import (
    interval,
    latency,
    listed,
    metric_title,
    more_queries,
    score,
)

Kind = Literal["winner", "undecided", "provisional", "single"]

# A difference in speed is worth a sentence when it is both large and long enough to be felt.
_SLOWER_BY = 2
_FELT_SECONDS = 0.01


@dataclass(frozen=True, slots=True)
class Verdict:
    kind: Kind
    headline: str
    reasons: list[str]
    advice: str
    winner: str | None = None
    more_queries: int | None = None

    def __str__(self) -> str:
        return "\n".join([self.headline, self.advice, *self.reasons])


def verdict_of(comparison: Comparison) -> Verdict:
    if comparison.provisional:
        return _provisional(comparison)
    if len(comparison.runs) == 1:
        return Verdict(
            "single",
            f"{_names(comparison, [0])} scores {score(comparison.standings.means[0].value)} of 1",
            [_on_what(comparison), *_answers_found(comparison, [0])],
            "Run a second retriever to have something to compare it with.",
        )
    verdict = _undecided(comparison) if comparison.standings.rivals else _winner(comparison)
    if comparison.source_only and (comparison.labels.judges or comparison.labels.provisional):
        return replace(verdict, headline=f"On source-only labels: {verdict.headline}")
    return verdict


def standing(comparison: Comparison, run: int) -> str:
    """A run's place on the leaderboard, in a word or two."""
    standings = comparison.standings
    if comparison.provisional:
        return "provisional"
    if len(comparison.runs) == 1:
        return ""
    if run == standings.leader:
        return "could be best" if standings.rivals else "best"
    return "worse" if standings.tests[standings.leader, run].real else "could be best"


def _provisional(comparison: Comparison) -> Verdict:
    headline = "No winner yet: these scores are provisional"
    if unfinished := [run.name for run in comparison.runs if not run.finished]:
        reason = f"{listed(unfinished)} {_is(unfinished)} not finished."
        return Verdict("provisional", headline, [reason], "Finish the run under Evaluate.")
    reason = (
        f"Still to be judged: {count(comparison.labels.unjudged, 'top result')}. Until then, a "
        "good result that nobody has labelled counts as a wrong one, which can change the order."
    )
    advice = "Wait for the labels to be completed before you decide."
    if judge := comparison.labels.llm_judge:
        advice = f"Complete the labels with {judge}, which judged the earlier runs."
    elif not comparison.labels.judge_knows_language:
        advice = (
            "The embedded judge knows English only. Complete the labels with a language model, or "
            "use the source-only figures."
        )
    return Verdict("provisional", headline, [reason], advice)


def _winner(comparison: Comparison) -> Verdict:
    standings, runs = comparison.standings, comparison.runs
    first, second = standings.order[:2]
    leader, runner_up = _names(comparison, [first]), _names(comparison, [second])
    lead = standings.tests[first, second]
    headline = f"{leader} is the best of these {len(runs)} runs"
    if len(runs) == 2:
        headline = f"{leader} is better than {runner_up}"
    reasons = [
        f"{leader} scores {score(standings.means[first].value)} on {_metric_words(comparison)}, "
        f"{score(lead.value)} ahead of {runner_up}. Over {count(standings.rows, 'query')}, that "
        "lead is too large to be chance.",
        *_answers_found(comparison, [first, second]),
    ]
    advice = f"Choose {leader}."
    if slower := _slower(comparison, first, second):
        advice = f"Choose {leader}, unless speed matters more: {slower}."
    return Verdict("winner", headline, reasons, advice, winner=runs[first].name)


def _undecided(comparison: Comparison) -> Verdict:
    standings = comparison.standings
    first, rivals = standings.leader, standings.rivals
    leader, runner_up = _names(comparison, [first]), _names(comparison, rivals[:1])
    lead = standings.tests[first, rivals[0]]
    headline = f"Can't tell yet between {_names(comparison, [first, *rivals])}"
    if standings.independent < fewest_clusters():
        reason = (
            f"The evidence is {count(standings.rows, 'query')} from "
            f"{count(standings.independent, 'passage')}: too little to tell any runs apart."
        )
        return Verdict("undecided", headline, [reason], "Add queries from many more passages.")

    if lead.value < TIE:
        reasons = [
            f"{leader} and {runner_up} both score {score(standings.means[first].value)} on "
            f"{_metric_words(comparison)}, over {count(standings.rows, 'query')}."
        ]
    else:
        reasons = [
            f"{leader} scores {score(standings.means[first].value)} on "
            f"{_metric_words(comparison)}, {score(lead.value)} ahead of {runner_up}. Over "
            f"{count(standings.rows, 'query')}, a lead that small could be chance. If it is real, "
            f"it would take {more_queries(lead)} to show it."
        ]
    reasons += _answers_found(comparison, [first, rivals[0]])
    if beaten := [run for run in standings.order[1:] if run not in rivals]:
        reasons.append(f"{_names(comparison, beaten)} {_is(beaten)} worse, and can be ruled out.")

    risk = max(standings.tests[rival, first].high for rival in rivals)
    advice = (
        f"To decide today, choose {leader}: it is unlikely to trail the best by more than "
        f"{score(risk)}."
    )
    quickest = min(rivals, key=lambda run: comparison.runs[run].latency_p50 or float("inf"))
    if slower := _slower(comparison, first, quickest):
        advice += f" Or let speed decide: {slower}."
    return Verdict("undecided", headline, reasons, advice, more_queries=lead.more_rows)


def _on_what(comparison: Comparison) -> str:
    standings = comparison.standings
    return (
        f"The score is {_metric_words(comparison)} over {count(standings.rows, 'query')}. The true "
        f"one is likely from {interval(standings.means[0])}."
    )


def _answers_found(comparison: Comparison, runs: Sequence[int]) -> list[str]:
    """The leader, and the runner-up if there is one, in figures that anyone can picture."""
    found = comparison.also([HitRate(1), HitRate(5)]).values()
    shares = [[f"{each.means[run].value:.0%}" for each in found] for run in runs]
    first, *top_five = shares[0]
    said = f"{_names(comparison, runs[:1])} puts an answer first for {first} of the queries"
    said += "".join(f", and in the top 5 for {share}" for share in top_five)
    if runs[1:]:
        said += f". For {_names(comparison, runs[1:])} it is {' and '.join(shares[1])}"
    return [f"{said}."]


def _slower(comparison: Comparison, run: int, other: int) -> str:
    slow, quick = comparison.runs[run].latency_p50, comparison.runs[other].latency_p50
    if not slow or not quick or slow < max(_SLOWER_BY * quick, quick + _FELT_SECONDS):
        return ""
    return f"{_names(comparison, [other])} answers in {latency(quick)}, against {latency(slow)}"


def _metric_words(comparison: Comparison) -> str:
    title = metric_title(comparison.metric)
    return title if title[:2].isupper() else title[0].lower() + title[1:]


def _names(comparison: Comparison, runs: Sequence[int]) -> str:
    return listed([comparison.runs[run].name for run in runs])


def _is(things: Sequence[object]) -> str:
    return "is" if len(things) == 1 else "are"
