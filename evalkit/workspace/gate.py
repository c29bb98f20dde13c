"""The check for CI: does a candidate run regress from a baseline, or miss a floor?"""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Literal, Unpack

from evalkit.errors import InputError
from evalkit.evaluation.gate import alpha_each, regressions
from evalkit.evaluation.statistics import TIE, Difference, Estimate, fewest_clusters
from evalkit.metrics import Metric, parse_metric, parse_metrics
from evalkit.wording import count
from evalkit.workspace.caveats import caveats
from evalkit.workspace.comparison import METRIC, Comparison, Labelling, after_completion
from evalkit.workspace.findings import basis_of
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.phrases import direction, gap, interval, listed, score
from evalkit.workspace.verdict import verdict_of

Outcome = Literal["passed", "failed", "could not judge"]

BASELINE, CANDIDATE = 0, 1

_EXIT_CODES: dict[Outcome, int] = {"passed": 0, "failed": 1, "could not judge": 2}


@dataclass(frozen=True, slots=True)
class Check:
    metric: str
    baseline: Estimate
    candidate: Estimate
    change: Difference
    regressed: bool
    floor: float | None

    @property
    def below_floor(self) -> bool:
        return self.floor is not None and self.candidate.value < self.floor - TIE


@dataclass(frozen=True, eq=False, repr=False)
class GateResult:
    outcome: Outcome
    reasons: list[str]
    checks: list[Check]
    caveats: list[str]
    comparison: Comparison

    @property
    def passed(self) -> bool:
        return self.outcome == "passed"

    @property
    def exit_code(self) -> int:
        return _EXIT_CODES[self.outcome]

    @property
    def headline(self) -> str:
        baseline, candidate = (listed([run.name]) for run in self.comparison.runs)
        return f"{self.outcome.capitalize()}: {candidate} against {baseline}"

    @property
    def table(self) -> tuple[list[str], list[list[str]]]:
        """The checks in words: a header and rows."""
        header = ["Metric", "Baseline", "Candidate", "Change", "Likely range", "Verdict"]
        return header, [
            [
                check.metric,
                score(check.baseline.value),
                score(check.candidate.value),
                gap(check.change.value),
                interval(check.change),
                direction(check.change, provisional=self.comparison.provisional)
                + (", below the floor" if check.below_floor else ""),
            ]
            for check in self.checks
        ]

    def to_dict(self) -> dict[str, Any]:
        return {
            "outcome": self.outcome,
            "passed": self.passed,
            "baseline": self.comparison.runs[BASELINE].name,
            "candidate": self.comparison.runs[CANDIDATE].name,
            **basis_of(self.comparison),
            "reasons": self.reasons,
            "checks": [asdict(check) | {"below_floor": check.below_floor} for check in self.checks],
            "caveats": self.caveats,
        }

    def __bool__(self) -> bool:
        """So that `assert workspace.gate(...)` cannot pass by accident."""
        return self.passed

    def __repr__(self) -> str:
        return "\n".join([self.headline, *self.reasons, *self.caveats])


def gate(
    ws: OpenWorkspace,
    baseline: str,
    candidate: str,
    metrics: Sequence[Metric | str] | None = None,
    *,
    floors: Mapping[str, float] | float | None = None,
    tolerance: float = 0.0,
    **labelling: Unpack[Labelling],
) -> GateResult:
    """Check the metrics, and those that have a floor. A real drop up to `tolerance` passes."""
    checked = parse_metrics(metrics or METRIC)
    if isinstance(floors, int | float):
        floors = {checked[0].name: floors}
    least = {parse_metric(name).name: floor for name, floor in (floors or {}).items()}
    for what, number in [("tolerance", tolerance), *(("floor", floor) for floor in least.values())]:
        if not 0 <= number <= 1:
            raise InputError(f"A {what} is a score from 0 to 1, not {number}.")
    wanted = parse_metrics([*checked, *least])
    comparison = after_completion(ws, [baseline, candidate], wanted, **labelling)

    standings = [comparison.on(metric) for metric in wanted]
    changes = regressions([each.sample for each in standings], tolerance)
    checks = [
        Check(
            metric.name,
            each.means[BASELINE],
            each.means[CANDIDATE],
            *change,
            least.get(metric.name),
        )
        for metric, each, change in zip(wanted, standings, changes, strict=True)
    ]
    outcome, reasons = _ruling(comparison, checks, tolerance)
    return GateResult(outcome, reasons, checks, caveats(comparison), comparison)


def parse_floors(floors: Sequence[str], metrics: Sequence[str]) -> dict[str, float]:
    """From "recall@10=0.8", or from a bare "0.8", which is for the first metric."""
    found = {}
    for floor in floors:
        name, _, number = floor.rpartition("=")
        try:
            found[name or next(iter(metrics), METRIC)] = float(number)
        except ValueError:
            raise InputError(f"Give a floor as 0.6 or as ndcg@10=0.6, not '{floor}'.") from None
    return found


def _ruling(
    comparison: Comparison, checks: Sequence[Check], tolerance: float
) -> tuple[Outcome, list[str]]:
    if comparison.provisional:
        verdict = verdict_of(comparison)
        return "could not judge", [*verdict.reasons, verdict.advice]

    faults = [
        f"{check.metric} fell by {score(-check.change.value)}, which is too much to be chance."
        for check in checks
        if check.regressed
    ] + [
        f"{check.metric} is {score(check.candidate.value)}, below its floor of {check.floor:g}."
        for check in checks
        if check.below_floor
    ]
    if faults:
        return "failed", faults

    passages = min(comparison.on(metric).independent for metric in comparison.metrics)
    if passages < (needed := fewest_clusters(alpha_each(len(checks)))):
        return "could not judge", [
            f"The shared rows come from {count(passages, 'passage')}. With fewer than {needed}, "
            "not even a drop on all of them can be told from chance. Add queries."
        ]
    return "passed", [_why_passed(check, tolerance) for check in checks]


def _why_passed(check: Check, tolerance: float) -> str:
    change = check.change
    if not change.real:
        return (
            f"{check.metric} shows no change beyond chance. A drop of more than "
            f"{score(-change.low)} is unlikely."
        )
    if change.value > 0:
        return f"{check.metric} rose by {score(change.value)}."
    return f"{check.metric} fell by {score(-change.value)}, within the tolerance of {tolerance:g}."
