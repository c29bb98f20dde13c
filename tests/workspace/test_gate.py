import pytest

from evalkit.errors import InputError
from evalkit.workspace.folder import OpenWorkspace
from evalkit.workspace.gate import gate, parse_floors
from tests.contest import Contest


@pytest.fixture
def contest(ws):
    contest = Contest(ws)
    contest.run("main", [1, 2])
    return contest


@pytest.mark.parametrize(
    ("ranks", "outcome", "reason"),
    [
        ([2, 1] * 19 + [2, 2], "passed", "no change beyond chance"),
        ([1], "passed", "rose by 0.250"),
        ([2], "failed", "fell by 0.250"),
        (["refused"], "failed", "fell by 0.750"),
    ],
)
def test_only_a_real_drop_fails(ws, contest, ranks, outcome, reason):
    contest.run("branch", ranks)
    result = gate(ws, "main", "branch", ["mrr@10"])
    assert (result.outcome, bool(result)) == (outcome, outcome == "passed")
    assert reason in result.reasons[0]


def test_a_run_passes_against_itself(ws, contest):
    assert gate(ws, "main", "main").passed


def test_a_real_drop_within_the_tolerance_passes(ws, contest):
    contest.run("branch", [2])
    assert gate(ws, "main", "branch", ["mrr@10"], tolerance=0.3).passed
    assert not gate(ws, "main", "branch", ["mrr@10"], tolerance=0.2).passed


def test_a_missed_floor_fails_even_with_no_change(ws, contest):
    contest.run("branch", [1, 2])
    assert gate(ws, "main", "branch", floors={"MRR@10": 0.75}).passed
    assert not gate(ws, "main", "branch", ["mrr@10"], floors=0.76).passed
    result = gate(ws, "main", "branch", floors={"mrr@10": 0.76})
    assert (result.exit_code, result.reasons) == (1, ["mrr@10 is 0.750, below its floor of 0.76."])


def test_too_few_rows_cannot_pass(ws):
    contest = Contest(ws, rows=4)
    contest.run("main", [1]), contest.run("branch", [4])
    result = gate(ws, "main", "branch")
    assert result.exit_code == 2
    assert "4 passages" in result.reasons[0]


def test_provisional_scores_neither_pass_nor_fail(ws, home):
    contest = Contest(ws, origin="generated")
    contest.run("main", [1]), contest.run("branch", [4])
    guest = OpenWorkspace(home, read_only=True)
    assert gate(guest, "main", "branch").outcome == "could not judge"
    assert gate(guest, "main", "branch", source_only=True).outcome == "failed"


def test_floors_are_read_with_or_without_their_metric(ws):
    assert parse_floors(["0.5", "recall@5=0.8"], ["mrr@3"]) == {"mrr@3": 0.5, "recall@5": 0.8}
    with pytest.raises(InputError, match="not 'high'"):
        parse_floors(["high"], [])
    for wrong in (80, float("nan")):
        with pytest.raises(InputError, match="from 0 to 1"):
            gate(ws, "main", "branch", floors={"mrr@3": wrong})
