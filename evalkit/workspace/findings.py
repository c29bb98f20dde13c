"""What `compare` hands back: the verdict, and the figures behind it as tables and as JSON."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import partial
from itertools import combinations
from typing import TYPE_CHECKING, Any, Unpack

from evalkit.evaluation.comparison import Standings
from evalkit.metrics import Metric, parse_metrics
from evalkit.workspace.caveats import caveats
from evalkit.workspace.comparison import Comparison, Labelling, after_completion, at_one_revision
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.phrases import direction
from evalkit.workspace.verdict import Verdict, standing, verdict_of

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False)
class Findings:
    comparison: Comparison
    figures: dict[Metric, Standings]
    verdict: Verdict
    caveats: list[str]

    @property
    def leaderboard(self) -> "pd.DataFrame":
        """A row for each run, best first, with each metric's mean and 95% interval."""
        import pandas as pd

        records = []
        for run in self.comparison.standings.order:
            record: dict[str, object] = {"run": self.comparison.runs[run].name}
            record["standing"] = standing(self.comparison, run)
            for metric, standings in self.figures.items():
                mean, name = standings.means[run], metric.name
                record |= {name: mean.value, f"{name} low": mean.low, f"{name} high": mean.high}
            records.append(record)
        return pd.DataFrame(records)

    @property
    def differences(self) -> "pd.DataFrame":
        """A row for each pair of runs, on the deciding metric."""
        import pandas as pd

        return pd.DataFrame(self._pairs())

    def to_dict(self) -> dict[str, Any]:
        comparison = self.comparison
        return {
            **basis_of(comparison),
            "metric": comparison.metric.name,
            "verdict": asdict(self.verdict),
            "runs": [self._run(run) for run in range(len(comparison.runs))],
            "differences": self._pairs(),
            "caveats": self.caveats,
        }

    def __repr__(self) -> str:
        return "\n".join([str(self.verdict), *self.caveats])

    def _run(self, place: int) -> dict[str, Any]:
        run, scores = self.comparison.runs[place], self.comparison.scores
        means = {metric.name: each.means[place] for metric, each in self.figures.items()}
        return {
            "name": run.name,
            "standing": standing(self.comparison, place),
            "metrics": {name: mean.value for name, mean in means.items()},
            "intervals": {name: [mean.low, mean.high] for name, mean in means.items()},
            "failed": int(scores.failed[place].sum()),
            "separation": scores.separation[place],
            "latency_p50": run.latency_p50,
            "latency_p95": run.latency_p95,
        }

    def _pairs(self) -> list[dict[str, Any]]:
        comparison, standings = self.comparison, self.comparison.standings
        return [
            {
                "run": comparison.runs[run].name,
                "against": comparison.runs[other].name,
                "verdict": direction(test, provisional=comparison.provisional),
                "difference": test.value,
                "low": test.low,
                "high": test.high,
                "p_value": test.p_value,
                "more_queries": test.more_rows,
                **{str(outcome): n for outcome, n in standings.tally(run, other).items()},
            }
            for run, other in combinations(standings.order, 2)
            for test in [standings.tests[run, other]]
        ]


def compare(
    ws: OpenWorkspace,
    runs: Sequence[str],
    metrics: Sequence[Metric | str] | None = None,
    **labelling: Unpack[Labelling],
) -> Findings:
    """The first metric decides. With none, nDCG@10 does, and the usual others are given too."""
    comparison = after_completion(ws, list(dict.fromkeys(runs)), metrics, **labelling)
    return at_one_revision(
        comparison, partial(findings_of, more=() if metrics else parse_metrics())
    )


def findings_of(comparison: Comparison, more: Sequence[Metric] = ()) -> Findings:
    figures = {metric: comparison.on(metric) for metric in comparison.metrics}
    figures |= comparison.also(more)
    return Findings(comparison, figures, verdict_of(comparison), caveats(comparison))


def basis_of(comparison: Comparison) -> dict[str, Any]:
    """What the figures rest on, as `compare` and `gate` both give it."""
    return {
        "dataset": comparison.dataset.name,
        "revision": comparison.dataset.revision,
        "source_only": comparison.source_only,
        "provisional": comparison.provisional,
        "rows": asdict(comparison.scores.counts),
    }
