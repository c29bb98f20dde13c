"""Metrics by name."""

from collections.abc import Iterable

from evalkit.arguments import one_or_more
from evalkit.errors import InputError
from evalkit.metrics import ranking, text
from evalkit.metrics.base import Metric

METRICS: dict[str, type[Metric]] = {
    kind.family: kind
    for kind in (
        ranking.NDCG,
        ranking.HitRate,
        ranking.Recall,
        ranking.Precision,
        ranking.MRR,
        ranking.AveragePrecision,
        ranking.ERR,
        ranking.RBP,
        ranking.Judged,
        text.EvidenceRecall,
        text.EvidencePrecision,
        text.BudgetRecall,
    )
}

DEFAULT_METRICS = ("ndcg@10", "hit_rate@10", "recall@10", "precision@10", "mrr@10")

_OTHER_NAMES = {"map": "average_precision", "ap": "average_precision", "p": "precision"}


def parse_metric(metric: str | Metric) -> Metric:
    """The metric that a name such as "ndcg@10" stands for. With no cut-off it has its default."""
    if isinstance(metric, Metric):
        return metric
    if not isinstance(metric, str):
        raise InputError(f"{metric!r} is not a metric. Give one such as NDCG(k=10) or 'ndcg@10'.")
    family, at, k = (part.strip() for part in metric.lower().replace("-", "_").partition("@"))
    kind = METRICS.get(_OTHER_NAMES.get(family, family))
    if kind is None:
        raise InputError(f"There is no metric '{metric}'. The metrics are: {', '.join(METRICS)}.")
    if at and not (k.isdecimal() and len(k) < 10):
        raise InputError(
            f"In '{metric}', a whole number must follow the @, as in {kind.family}@10."
        )
    return kind(int(k)) if at else kind()


def parse_metrics(metrics: str | Metric | Iterable[str | Metric] | None = None) -> list[Metric]:
    """Each metric once, in order. None stands for the default ones."""
    named: dict[str, Metric] = {}
    for metric in map(parse_metric, DEFAULT_METRICS if metrics is None else one_or_more(metrics)):
        if named.setdefault(metric.name, metric) != metric:
            raise InputError(f"Two different metrics are named {metric.name}. Score them apart.")
    if not named:
        raise InputError("Name at least one metric, such as ndcg@10.")
    return list(named.values())
