import asyncio
import json

import pytest

from evalkit import EvaluationDataset, Evaluator, HitRate, QueryExample, RetrievalResult
from evalkit.errors import InputError, StopError
from evalkit.judges import (
    Judge,
    JudgeError,
    JudgmentContext,
    LLMJudge,
    SemanticJudge,
    TokenOverlapJudge,
)
from tests.standin import EMBEDDINGS, bad_key

QUERY = "When does a flight need approval?"
ANSWER = "Flights above 500 dollars require manager approval."
FILLER = " Staff keep their receipts in the blue folder by the door." * 8


def dataset(*answers):
    return EvaluationDataset(
        [QueryExample(f"q{n}", f"{QUERY} {n}", [a]) for n, a in enumerate(answers)]
    )


def returning(*texts):
    return lambda query, k: [
        RetrievalResult(str(n), 1, {"text": t}) for n, t in enumerate(texts, 1)
    ]


@pytest.mark.parametrize(
    ("answer", "text", "verdict"),
    [
        (ANSWER, f"Hotels are not covered. {ANSWER} Do not book late.", True),
        (ANSWER, "Do not wait: a manager approves any flight above 500 dollars.", True),
        (ANSWER, "Flights above 500 dollars do not require manager approval.", False),
        (ANSWER, "Flights above 500 dollars don't require manager approval.", False),
        (ANSWER, "Flights above 800 dollars require manager approval.", False),
        (ANSWER, f"Flights are above us.{FILLER} Pay 500 dollars.{FILLER} Ask a manager.", False),
        ("Pets are not allowed in the office.", "Pets aren't allowed in any office.", True),
        ("Pets are not allowed in the office.", "Pets are allowed in the office.", False),
        ("100 requests", "1", False),
        ("100 requests", "The limit is 1000 requests.", False),
        ("1,000 requests", "The limit is 1000 requests.", True),
        ("1.5 percent", "The rate is 5.1 percent.", False),
        ("5 days", "It takes 2.5 days.", False),
        ("a fee of 2.5 euros a day", "There is a fee of 2.75 euros a day.", False),
        ("2.5 euros", "It costs 2,50 euros.", True),
        ("180 dollars", "The cap is 180.00 dollars.", True),
        ("10.000 Euro", "Es kostet 10 Euro.", False),
        ("2024", "It began on 01.03.2024.", True),
        ("Python 3.12", "It needs Python 3.12.1.", True),
        ("e", "Everyone needs approval.", False),
        ("Paris", "They met in PARIS, at noon.", True),
        ("The Who", "They saw the Who play.", True),
        ("Yes.", "A flight needs approval.", True),
        ("No", "There is no parking.", False),
        ("308分", "黑豹队的防守只丢了308分，在联赛中排名第六。", True),
        ("经理批准", "酒店费用可以报销。", False),
        ("?", "What?", False),
    ],
)
def test_overlap(answer, text, verdict):
    assert TokenOverlapJudge().judge(JudgmentContext(QUERY, answer, text)) is verdict


def test_an_id_is_never_judged_as_text():
    results = Evaluator(returning("Nothing on limits."), [HitRate(1)]).evaluate(dataset("1"))
    assert results.summary() == {"hit_rate@1": 0}


@pytest.mark.parametrize("kind", [TokenOverlapJudge, SemanticJudge])
def test_a_threshold_out_of_range_is_refused(kind):
    with pytest.raises(InputError, match="threshold"):
        kind(threshold=60)


@pytest.fixture
def model(standin):
    def verdict(request):
        asked = json.loads(request.last_message)
        return {"relevant": asked["known_answer"] in asked["passage"]}

    standin.responders["AnswerVerdict"] = verdict
    return standin


def test_the_llm_judge_works_on_many_queries_inside_an_event_loop(model):
    judge = LLMJudge(provider="openai", model="gpt-5.4-nano")
    evaluator = Evaluator(returning("red", "green"), ["mrr@2"], judge)

    async def notebook():
        return evaluator.evaluate(dataset("red", "green", "blue")).values["mrr@2"].tolist()

    assert asyncio.run(notebook()) == asyncio.run(notebook()) == [1, 0.5, 0]
    assert len(model.requests) == judge.usage.calls == 6
    assert {request.body["model"] for request in model.requests} == {"gpt-5.4-nano"}


def test_verdicts_are_asked_for_concurrently(model):
    model.latency = 0.2
    LLMJudge().batch_judge([JudgmentContext(QUERY, ANSWER, str(n)) for n in range(12)])
    assert model.most_in_flight > 1


def test_prose_is_no_verdict_and_the_other_verdicts_are_kept(model):
    sound = model.responders["AnswerVerdict"]
    model.responders["AnswerVerdict"] = lambda r: (
        "not relevant" if "green" in r.prompt else sound(r)
    )
    evaluator = Evaluator(returning("red", "green"), ["mrr@2"], LLMJudge())
    with pytest.raises(JudgeError, match="gave no verdict"):
        evaluator.evaluate(dataset("red"))
    model.responders["AnswerVerdict"] = sound
    model.requests.clear()
    assert evaluator.evaluate(dataset("red")).summary() == {"mrr@2": 1}
    assert len(model.requests) == 1


def test_a_bad_key_stops_the_evaluation(model):
    model.fault = bad_key
    with pytest.raises(StopError, match="key"):
        Evaluator(returning("red"), judge=LLMJudge()).evaluate(dataset("red"))


def test_the_spending_cap_holds(model):
    with pytest.raises(StopError, match="cap"):
        LLMJudge(max_cost=0).judge(JudgmentContext(QUERY, ANSWER, ANSWER))
    assert model.requests == []


def test_rows_with_ids_never_reach_a_judge(model):
    rows = [
        QueryExample("q1", QUERY, [ANSWER], ["2"]),
        QueryExample("q2", "Pets?", answerable=False),
    ]
    results = Evaluator(returning(ANSWER, "x"), ["mrr@2"], LLMJudge()).evaluate(
        EvaluationDataset(rows)
    )
    assert (results.summary(), model.requests) == ({"mrr@2": 0.5}, [])


def test_a_judge_of_ones_own_must_say_true_or_false():
    class Wordy(Judge):
        def judge(self, context):
            return "not relevant"

    with pytest.raises(JudgeError, match="neither True nor False"):
        Evaluator(returning("red"), judge=Wordy()).evaluate(dataset("red"))


def test_the_semantic_judge_finds_one_sentence_in_a_long_passage(standin):
    judge = SemanticJudge(0.9, EMBEDDINGS)
    contexts = [JudgmentContext(QUERY, ANSWER, text) for text in (f"{FILLER} {ANSWER}", FILLER, "")]
    assert judge.batch_judge(contexts) == [True, False, False]
    asked = len(standin.requests)
    assert judge.judge(contexts[0])
    assert len(standin.requests) == asked


@pytest.mark.embedded
@pytest.mark.parametrize("kind", [SemanticJudge, LLMJudge])
def test_with_no_key_the_embedded_models_accept_a_paraphrase(kind):
    texts = [
        "Your boss must approve any flight that costs over $500.",
        "Hotels are repaid monthly.",
    ]
    assert kind().batch_judge([JudgmentContext(QUERY, ANSWER, t) for t in texts]) == [True, False]
