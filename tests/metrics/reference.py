"""The scoring rules for one query, written the slow and obvious way, on sets of characters."""

import math
from itertools import permutations


def characters(span):
    return {(span.document_id, offset) for offset in range(span.start, span.end)}


def hits(chunk, span):
    shared = characters(chunk) & characters(span)
    return 2 * len(shared) >= len(characters(span)) or shared == characters(chunk)


def earned(ranking, labels):
    """For each result, the labels that it is the first to hit."""
    left, firsts = list(labels), []
    for chunk in ranking:
        firsts.append([label for label in left if hits(chunk, label)])
        left = [label for label in left if label not in firsts[-1]]
    return firsts


def gains(ranking, labels):
    return [max((label.grade for label in first), default=0) for first in earned(ranking, labels)]


def dcg(values, k):
    return sum(gain / math.log2(rank + 1) for rank, gain in enumerate(values[:k], 1))


def score(ranking, chunks, labels, k, budget):
    top = ranking[:k]
    relevant = [label for label in labels if label.relevant]
    found = [len(first) for first in earned(top, relevant)]
    ranks = [rank for rank, number in enumerate(found, 1) if number]
    useful = [c for c in chunks if any(hits(c, label) for label in labels if label.grade)]
    ideal = max(gains(order, labels) for order in permutations(useful))

    err, reading = 0, 1
    for rank, gain in enumerate(gains(top, labels), 1):
        err += reading * (2**gain - 1) / 16 / rank
        reading *= 1 - (2**gain - 1) / 16

    evidence = set().union(*map(characters, relevant))
    shown = evidence & set().union(*map(characters, top))
    read, within = 0, set()
    for chunk in ranking:
        cut = type(chunk)(
            "", chunk.document_id, "", chunk.start, min(chunk.end, chunk.start + budget - read), ""
        )
        if read < budget:
            within |= {label for label in relevant if hits(chunk, label) and hits(cut, label)}
        read += chunk.end - chunk.start

    def over(part, whole):
        return part / whole if whole else 0

    precisions = [found[rank - 1] * place / rank for place, rank in enumerate(ranks, 1)]
    unjudged = sum(not any(hits(chunk, label) for label in labels) for chunk in top)
    length = sum(chunk.end - chunk.start for chunk in top)
    return {
        f"hit_rate@{k}": float(bool(ranks)),
        f"recall@{k}": over(sum(found), len(relevant)),
        f"precision@{k}": len(ranks) / k,
        f"mrr@{k}": 1 / ranks[0] if ranks else 0,
        f"ndcg@{k}": min(over(dcg(gains(top, labels), k), dcg(ideal, k)), 1),
        f"average_precision@{k}": over(sum(precisions), len(relevant)),
        f"err@{k}": err,
        f"rbp@{k}": sum(0.2 * 0.8 ** (rank - 1) for rank in ranks),
        f"judged@{k}": 1 - over(unjudged, len(top)),
        f"evidence_recall@{k}": len(shown) / len(evidence) if evidence else math.nan,
        f"evidence_precision@{k}": over(len(shown), length) if evidence else math.nan,
        f"budget_recall@{budget}": over(len(within), len(relevant)),
    }
