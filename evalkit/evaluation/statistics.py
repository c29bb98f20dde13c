"""Intervals for means and paired tests between runs, where rows come in clusters.

Rows written from one chunk succeed and fail together, so the cluster is the unit of evidence
throughout. `values` is always runs by rows, each between 0 and 1, and `clusters` gives each row
a small non-negative integer.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from evalkit.datasets.spans import Floats as Floats
from evalkit.evaluation.student import t_quantile

Codes = NDArray[np.intp]

ALPHA = 0.05
POWER = 0.8
RESAMPLES = 4_000
SEED = 0
TIE = 1e-6
"""Scores closer than this are equal: the gap is rounding."""

_NORMAL = NormalDist()
_FLIPS_AT_ONCE = 2**19
# Resampled statistics are summed in single precision, and one that ties must count as a tie.
_SLACK = 1e-4


@dataclass(frozen=True, slots=True)
class Estimate:
    """A mean, or a difference of means, with its 95% interval."""

    value: float
    low: float
    high: float


@dataclass(frozen=True, slots=True)
class Difference(Estimate):
    """One run's mean less another's. The interval leaves out zero exactly when it is `real`."""

    p_value: float
    """Corrected for the number of comparisons."""
    real: bool
    more_rows: int | None
    """About how many more rows would show a gap of this size. None if it is real, or zero."""

    def __neg__(self) -> "Difference":
        return Difference(
            0.0 - self.value, -self.high, -self.low, self.p_value, self.real, self.more_rows
        )


def mean_intervals(values: Floats, clusters: Codes) -> list[Estimate]:
    """Each run's mean, with Wilson's interval at the effective number of rows.

    That number comes from the variance on leaving out each cluster in turn (CR3). Unlike
    mean ± error, the interval keeps its coverage near 0 and 1, where retrieval scores often lie.
    """
    sums, sizes = _by_cluster(values, clusters)
    rows = sizes.sum()
    means = np.clip(sums.sum(axis=1) / rows, 0, 1)
    if len(sizes) < 2:
        return [Estimate(float(mean), 0.0, 1.0) for mean in means]

    variance = (((sums - np.outer(means, sizes)) / (rows - sizes)) ** 2).sum(axis=1)
    even_clusters = rows**2 / (sizes**2).sum()
    # Where every cluster scores alike there is no spread to go by: take each as one coin toss.
    effective = np.full_like(means, even_clusters)
    np.divide(means * (1 - means), variance, out=effective, where=variance > TIE**3)
    pull = t_quantile(1 - ALPHA / 2, even_clusters - 1) ** 2 / effective
    centre = (means + pull / 2) / (1 + pull)
    half = np.sqrt(pull * means * (1 - means) + pull**2 / 4) / (1 + pull)
    lows, highs = np.clip(centre - half, 0, means), np.clip(centre + half, means, 1)
    return [Estimate(*map(float, run)) for run in zip(means, lows, highs, strict=True)]


def paired_tests(
    values: Floats,
    clusters: Codes,
    *,
    alpha: float = ALPHA,
    resamples: int = RESAMPLES,
    seed: int = SEED,
) -> dict[tuple[int, int], Difference]:
    """Run i less run j, for every pair, by a randomisation test that swaps whole clusters.

    Westfall and Young's step-down correction holds the chance of any false finding among all
    the pairs to `alpha`. It is all pairs since the leader is only known after looking.
    """
    sums, sizes = _by_cluster(values, clusters)
    pairs = sorted(
        (_Pair.of(i, j, sums, sizes) for i in range(len(sums)) for j in range(i)),
        key=lambda pair: pair.z,
    )
    flipped = _flipped_totals(sums, resamples, seed)
    allowed = math.floor(alpha * (resamples + 1)) - 1

    # From the weakest pair up, each faces the largest chance result of itself and those below it.
    largest = np.zeros(resamples, np.float32)
    p_values, critical = [], 0.0
    for pair in pairs:
        if pair.spread:
            chance = np.abs(flipped[pair.i] - flipped[pair.j]) / np.float32(pair.spread)
            np.maximum(largest, chance, out=largest)
        exceeded = int(np.count_nonzero(largest >= pair.z - _SLACK))
        # Held to the normal tail as well, so that a lucky draw of resamples decides nothing.
        p_values.append(max((exceeded + 1) / (resamples + 1), 2 * _NORMAL.cdf(-pair.z)))
        if p_values[-1] > alpha or len(p_values) == 1:
            critical = float(np.partition(largest, -allowed - 1)[-allowed - 1]) + _SLACK
    critical = max(critical, _NORMAL.inv_cdf(1 - alpha / 2))

    tests = {}
    for pair, p_value in zip(pairs, np.maximum.accumulate(p_values[::-1])[::-1], strict=True):
        tests[pair.i, pair.j] = pair.difference(sizes, critical, float(p_value), alpha)
        tests[pair.j, pair.i] = -tests[pair.i, pair.j]
    return tests


def fewest_clusters(alpha: float = ALPHA) -> int:
    """Below this many clusters, not even losing on all of them can be told from chance."""
    return math.ceil(math.log2(2 / alpha))


@dataclass(frozen=True, slots=True)
class _Pair:
    """The sums, over clusters, of the gap between two runs."""

    i: int
    j: int
    total: float
    spread: float
    """The root of the summed squares, which no swap of clusters changes."""
    by_size: float

    @classmethod
    def of(cls, i: int, j: int, sums: Floats, sizes: Floats) -> "_Pair":
        gaps = sums[i] - sums[j]
        spread = math.sqrt(gaps @ gaps)
        if spread < TIE:
            return cls(i, j, 0.0, 0.0, 0.0)
        return cls(i, j, float(gaps.sum()), spread, float(gaps @ sizes))

    @property
    def z(self) -> float:
        return abs(self.total) / self.spread if self.spread else 0.0

    def difference(
        self, sizes: Floats, critical: float, p_value: float, alpha: float
    ) -> Difference:
        rows = float(sizes.sum())
        mean, real = self.total / rows, p_value <= alpha
        # The interval holds every gap that the same test would not reject: a quadratic's roots.
        a = rows**2 - critical**2 * float(sizes @ sizes)
        b = rows * self.total - critical**2 * self.by_size
        c = self.total**2 - (critical * self.spread) ** 2
        if a <= 0:
            low, high = (0.0 if real and mean > 0 else -1.0), (0.0 if real and mean < 0 else 1.0)
        elif not self.spread:
            # Runs that never differed here may still differ on a share of other queries.
            high = 1 - alpha ** (1 / len(sizes))
            low = -high
        else:
            root = math.sqrt(max(b * b - a * c, 0))
            low, high = max((b - root) / a, -1.0), min((b + root) / a, 1.0)

        more_rows = None
        if not real and abs(mean) >= TIE:
            growth = ((critical + _NORMAL.inv_cdf(POWER)) / self.z) ** 2
            more_rows = _two_figures(rows * (growth - 1))
        return Difference(mean, low, high, p_value, real, more_rows)


def _by_cluster(values: Floats, clusters: Codes) -> tuple[Floats, Floats]:
    """Each run's total in each cluster that has rows, and those clusters' sizes."""
    sizes = np.bincount(clusters)
    used = np.flatnonzero(sizes)
    sums = np.array([np.bincount(clusters, run)[used] for run in values], dtype=np.float64)
    return sums, sizes[used].astype(np.float64)


def _flipped_totals(sums: Floats, resamples: int, seed: int) -> NDArray[np.float32]:
    """Each run's total, runs by resamples, with a random sign on each cluster.

    A pair's resampled gap is the difference of its two rows here, so one matrix product serves
    every pair. The signs are made a block at a time, which keeps them in the processor's cache.
    """
    count = sums.shape[1]
    centred = np.ascontiguousarray((sums - sums.mean(axis=0)).T, dtype=np.float32)
    random = np.random.default_rng(seed)
    step = max(1, _FLIPS_AT_ONCE // resamples)
    kept = np.zeros((len(sums), resamples), np.float32)
    for start in range(0, count, step):
        block = centred[start : start + step]
        packed = random.integers(256, size=(len(block), -(-resamples // 8)), dtype=np.uint8)
        kept += block.T @ np.unpackbits(packed, axis=1, count=resamples).astype(np.float32)
    totals: NDArray[np.float32] = 2 * kept - centred.sum(axis=0)[:, None]
    return totals


def _two_figures(number: float) -> int:
    unit: int = 10 ** max(math.floor(math.log10(max(number, 1))) - 1, 0)
    return max(math.ceil(number / unit) * unit, 1)
