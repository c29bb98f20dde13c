"""What the user asks generation for."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from evalkit import limits
from evalkit.arguments import one_or_more
from evalkit.datasets.rows import CATEGORIES
from evalkit.errors import InputError
from evalkit.generation.writer import Steering, Writer

EXAMPLES_PER_CHUNK = 6
MOST_PER_CHUNK = 30

Mix = Mapping[str, float] | Sequence[str]
"""A weight for each category, or some categories to be weighted equally."""


@dataclass(frozen=True, slots=True)
class GenerationSettings:
    count: int | None = None
    """Without it, each chunk gets one prompt, for up to `examples_per_chunk` rows."""
    examples_per_chunk: int = EXAMPLES_PER_CHUNK
    categories: dict[str, float] = field(default_factory=dict)
    """Weights. When empty, the model's own mix."""
    instructions: str = ""
    example_queries: tuple[str, ...] = ()
    seed: int = 0

    def __post_init__(self) -> None:
        if self.count is not None:
            if self.count < 1:
                raise InputError(f"Ask for at least 1 row, not {self.count}.")
            limits.check(self.count, limits.ROWS, "rows asked for")
        if not 1 <= self.examples_per_chunk <= MOST_PER_CHUNK:
            raise InputError(
                f"Rows for each chunk must be from 1 to {MOST_PER_CHUNK}, "
                f"not {self.examples_per_chunk}."
            )
        for name, weight in self.categories.items():
            if name not in CATEGORIES:
                raise InputError(f"{name!r} is not a category. They are {', '.join(CATEGORIES)}.")
            if not 0 <= weight < math.inf:
                raise InputError(f"The weight of {name} must be 0 or more, not {weight}.")
        if self.categories and not any(self.categories.values()):
            raise InputError("Give at least one category a weight above 0.")

    @property
    def steering(self) -> Steering:
        examples = (" ".join(query.split()) for query in self.example_queries)
        return Steering(self.instructions.strip(), tuple(dict.fromkeys(filter(None, examples))))

    def mix(self, writer: Writer) -> dict[str, float]:
        """The weights of the categories that are wanted, and that this writer can write."""
        wanted: Mapping[str, float] = self.categories or Counter(writer.categories)
        mix = {c: wanted[c] for c in CATEGORIES if wanted.get(c) and c in writer.categories}
        if not mix:
            raise InputError(
                f"The model {writer.name} writes only {', '.join(dict.fromkeys(writer.categories))}"
                ". Choose among those, or choose another model."
            )
        return mix


def weights(mix: Mix | None) -> dict[str, float]:
    if isinstance(mix, Mapping):
        return {name: float(weight) for name, weight in mix.items()}
    return dict.fromkeys(one_or_more(mix or ()), 1.0)
