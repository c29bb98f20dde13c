"""How to read each chart, alike on the page and in the report."""

from evalkit.evaluation.comparison import THIN

LEADERBOARD = (
    "Each bar is where the true score likely lies (95%). Bars can overlap even where one run wins "
    "steadily, query by query."
)
DIFFERENCES = (
    "The runs answered the same queries, so a difference is known more closely than either score. "
    "Where its bar stays clear of zero, it is more than chance."
)
SLICES = (
    "Stronger blue is a higher score, and each line's highest is in bold. Thin grey lines have "
    f"fewer than {THIN} queries: too few to conclude anything from."
)
CUT_OFFS = (
    "Look at the number of results that your system passes on. Where lines cross, the order "
    "depends on it."
)
SPEED = "Up and to the left is better. The times are from the machine that made the runs."
