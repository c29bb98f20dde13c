"""Finding where a passage stands in a whole corpus."""

from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from evalkit.documents.document import SourceDocument
from evalkit.documents.letters import RUN, fold, run_hashes, shared_stretch
from evalkit.documents.locate import exact_copies, locate, whole_words, with_ending
from evalkit.documents.markup import without_markup

Place = tuple[str, int, int]
"""A document's id, and a span of it."""
_COPIES = 100
_NEAR_MATCHES = 6
_LEAST_SHARED = 0.5


class Locator:
    """Finds passages in a corpus, in time that hardly depends on the corpus's size.

    The index holds a hash of every twelfth run of twelve letters. Any twelve neighbouring runs of
    a passage include one that was indexed, so a few look-ups point to the place.
    """

    def __init__(self, documents: Iterable[SourceDocument]) -> None:
        self._documents = list(documents)
        self._whole = {d.text: number for number, d in reversed(list(enumerate(self._documents)))}

    def find(self, text: str) -> Place | None:
        """Of several copies of a passage, the first. A few words must be in just one document."""
        if (number := self._whole.get(text)) is not None and text.strip():
            return self._documents[number].id, 0, len(text)
        places = self.find_all(text)
        scattered = len({place[0] for place in places}) > 1
        return None if not places or (scattered and _is_short(fold(text)[0])) else places[0]

    def find_all(self, text: str) -> list[Place]:
        """Every exact copy of the text, up to a hundred, or else where most of it stands."""
        if not (text := text.strip()) or not self._documents:
            return []
        codes, _ = fold(text)
        if _is_short(codes):
            holders = (d for d in self._documents if text in d.text)
            copies = ((d.id, *span) for d in holders for span in exact_copies(text, d.text))
            return list(islice(copies, _COPIES))
        reach = 2 * len(text) + 500
        windows = [
            (number, max(offset - reach, 0), offset + reach)
            for number, offset in self._candidates(codes)
        ]
        exact = {
            (number, low + start, low + end)
            for number, low, high in windows
            for start, end in exact_copies(text, self._documents[number].text[low:high])
        }
        if exact:
            return [
                (self._documents[n].id, start, end) for n, start, end in sorted(exact)[:_COPIES]
            ]
        return self._near(text, windows[:_NEAR_MATCHES])

    def _near(self, text: str, windows: Sequence[tuple[int, int, int]]) -> list[Place]:
        """An outside index may hold another parser's text, raw Markdown, or added titles."""
        wordings = dict.fromkeys((text, without_markup(text)))
        around = [
            (self._documents[n].id, low, self._documents[n].text[low:high])
            for n, low, high in windows
        ]
        for wording in wordings:
            for document_id, low, window in around:
                if span := locate(wording, window):
                    return [(document_id, low + span[0], low + span[1])]
        best, places = _LEAST_SHARED, []
        for wording in wordings:
            for document_id, low, window in around:
                share, start, end = shared_stretch(wording, window)
                if share > best:
                    start, end = with_ending(wording, window, *whole_words(window, start, end))
                    best, places = share, [(document_id, low + start, low + end)]
        return places

    def _candidates(self, codes: NDArray[np.uint16]) -> list[tuple[int, int]]:
        """Likely places as (document number, offset), best first."""
        hashes, numbers, offsets = self._index
        count = len(codes) - RUN + 1
        probes = np.arange(0, count - RUN + 1, max(RUN, count // 16))
        starts = (probes[:, None] + np.arange(RUN)).ravel()
        wanted = run_hashes(codes[starts[:, None] + np.arange(RUN)])
        lows, highs = hashes.searchsorted(wanted), hashes.searchsorted(wanted, "right")
        found = np.column_stack((lows, highs))[highs > lows].tolist()
        # Runs that stand all over the corpus say little, and would cost the most.
        common = max(20, 4 * min((high - low for low, high in found), default=0))
        votes: dict[tuple[int, int], float] = {}
        places: dict[tuple[int, int], tuple[int, int]] = {}
        for low, high in found:
            hits = slice(low, min(high, low + _COPIES) if high - low <= common else low)
            for number, offset in zip(numbers[hits].tolist(), offsets[hits].tolist(), strict=True):
                region = number, offset // (2 * len(codes))
                votes[region] = votes.get(region, 0) + 1
                places.setdefault(region, (number, offset))
        best = sorted(votes, key=lambda region: (-votes[region], region))[: 2 * _COPIES]
        return [places[region] for region in best if votes[region] >= votes[best[0]] / 6]

    @cached_property
    def _index(self) -> tuple[NDArray[np.uint32], NDArray[np.int32], NDArray[np.int32]]:
        hashes, offsets = [], []
        for document in self._documents:
            codes, places = fold(document.text)
            whole = len(codes) // RUN * RUN
            hashes.append(run_hashes(codes[:whole].reshape(-1, RUN)))
            offsets.append(places[:whole:RUN].astype(np.int32))
        numbers = np.repeat(np.arange(len(hashes), dtype=np.int32), [len(h) for h in hashes])
        # Sorting hash and position as one number is stable, and far quicker than a stable argsort.
        keys = np.concatenate(hashes).astype(np.uint64) << np.uint64(32)
        keys |= np.arange(len(keys), dtype=np.uint64)
        keys.sort()
        order = keys.astype(np.uint32)
        ordered = (keys >> np.uint64(32)).astype(np.uint32)
        return ordered, numbers[order], np.concatenate(offsets)[order]


def _is_short(codes: NDArray[np.uint16]) -> bool:
    return len(codes) < 2 * RUN
