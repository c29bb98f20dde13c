"""How metrics, figures and names read, alike on pages, in reports and on the command line."""

from collections.abc import Sequence

from evalkit.evaluation.statistics import Difference, Estimate
from evalkit.metrics import Metric
from evalkit.wording import count

_PLAIN_TITLES = {
    "ndcg": "Ranking quality",
    "hit_rate": "Answer found",
    "recall": "Share of answers found",
    "precision": "Share of useful results",
    "mrr": "Answer near the top",
}
_NAMED = 3
_HOPELESS_ROWS = 100_000


def direction(difference: Difference, *, provisional: bool = False) -> str:
    if provisional:
        return "provisional"
    if not difference.real:
        return "can't tell yet"
    return "better" if difference.value > 0 else "worse"


def more_queries(difference: Difference) -> str:
    """What it would take to tell, or "" where the difference is real or there is none."""
    if difference.more_rows is None:
        return ""
    if difference.more_rows > _HOPELESS_ROWS:
        return f"over {_HOPELESS_ROWS:,} more queries"
    return f"about {count(difference.more_rows, 'more query')}"


def family_title(kind: type[Metric]) -> str:
    plain = _PLAIN_TITLES.get(kind.family)
    return f"{plain} ({kind.title})" if plain else kind.title


def short_title(metric: Metric) -> str:
    """Such as "nDCG@10"."""
    return f"{metric.title}@{metric.k}"


def metric_title(metric: Metric) -> str:
    """Such as "Ranking quality (nDCG@10)"."""
    plain, short = _PLAIN_TITLES.get(metric.family), short_title(metric)
    return f"{plain} ({short})" if plain else short


def score(value: float) -> str:
    return f"{value:.3f}"


def gap(value: float) -> str:
    return f"{value:+z.3f}".replace("-", "−")


def interval(estimate: Estimate) -> str:
    shown = gap if isinstance(estimate, Difference) else score
    return f"{shown(estimate.low)} to {shown(estimate.high)}"


def latency(seconds: float) -> str:
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"


def listed(names: Sequence[str]) -> str:
    """Runs' names in a sentence: the first few, and a count of the rest."""
    parts = [f"“{name}”" for name in names]
    if len(parts) > _NAMED + 1:
        parts[_NAMED:] = [f"{len(parts) - _NAMED} others"]
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))
