"""The gate's result as Markdown, for a CI job's summary or a pull request."""

import os
import re
from pathlib import Path

from evalkit.workspace.examples import matching
from evalkit.workspace.gate import BASELINE, CANDIDATE, GateResult
from evalkit.workspace.phrases import score
from evalkit.workspace.saving import save_file

_MARKS = {"passed": "✅", "failed": "❌", "could not judge": "⚠️"}
_LOSSES_SHOWN = 5
_SPECIAL = re.compile(r"[\\`*_\[\]<>&|~$!#]")
# GitHub finds links, mentions, references and emoji after it has read the escapes.
_FOUND_LATE = re.compile(r"(?<=[:@#])(?=[^\s\d])|(?<=#)(?=\d)|(?<=www)(?=\.)", re.IGNORECASE)


def gate_summary(result: GateResult) -> str:
    comparison = result.comparison
    blocks = [
        f"## {_MARKS[result.outcome]} {_text(result.headline)}",
        *map(_text, result.reasons),
        _table(*result.table),
    ]
    rows, values = comparison.scores.rows, comparison.standings.values
    outcomes = matching(comparison, CANDIDATE, BASELINE, "")
    tally = ", ".join(f"{outcome} {len(columns):,}" for outcome, columns in outcomes.items())
    blocks.append(f"Query by query, on {comparison.metric.name}: {tally}.")
    if losses := outcomes["losses"][:_LOSSES_SHOWN].tolist():
        worst = [[rows["query_text"].iat[c][:200], *map(score, values[:, c])] for c in losses]
        blocks.append(_table(["Largest losses", "Baseline", "Candidate"], worst))
    blocks += [f"> {_text(caveat)}" for caveat in result.caveats]
    blocks.append(_text(f"Dataset {comparison.basis}. {comparison.scores.counts}."))
    return "\n\n".join(blocks) + "\n"


def error_summary(message: str) -> str:
    return f"## {_MARKS['could not judge']} Could not judge\n\n{_text(message)}\n"


def write_summary(markdown: str, path: str | os.PathLike[str] | None) -> None:
    """Write it to `path`, or else add it to the job's summary when run in GitHub Actions."""
    shared = os.environ.get("GITHUB_STEP_SUMMARY")
    if path and str(path) != shared:
        save_file(Path(path), markdown.encode())
    elif shared:
        # That file holds the step's other output too, even when it is named as `path`.
        with Path(shared).open("a", encoding="utf-8") as file:
            file.write(markdown)


def _table(header: list[str], rows: list[list[str]]) -> str:
    lines = [header, ["---"] * len(header), *([*map(_text, row)] for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _text(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _FOUND_LATE.sub("\u2060", " ".join(text.split())))
