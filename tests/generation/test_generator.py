import asyncio
import json
from collections import Counter

import pytest

from evalkit import ChunkingConfig, DatasetGenerator, SourceDocument
from evalkit.errors import InputError, StopError
from tests import standin as faults
from tests.generation.corpus import documents
from tests.responders.generation import generated_rows, passage_of, wanted

VITAMINS = (
    "Sailors who eat no fruit lack vitamin C. The ship's cook must therefore serve lemons, "
    "e.g. as juice, at least twice a week."
)
LEMONS = "The ship's cook must therefore serve lemons"


def row(query="How often are lemons served?", answer="Twice weekly", quote=LEMONS, **more):
    return {"category": "direct_fact", "query": query, "answer": answer, "quote": quote} | more


def generate_from(standin, *rows, **options):
    standin.responders["GeneratedRows"] = lambda request: {"rows": [row("Who serves?"), *rows]}
    return DatasetGenerator(**options).generate([VITAMINS])


@pytest.mark.parametrize(
    ("draft", "evidence"),
    [
        (row(answer="A paraphrase that shares no word"), LEMONS),
        (row(quote="the ship’s cook must\ntherefore serve LEMONS"), LEMONS),
        (row(answer="C", quote="lack vitamin C"), "lack vitamin C"),
        (row(answer=2, category="Specific detail"), LEMONS),
    ],
)
def test_a_row_is_kept_when_its_quote_is_located(standin, draft, evidence):
    [label] = generate_from(standin, draft).queries[1].labels
    assert VITAMINS[label.start : label.end] == label.quote == evidence


@pytest.mark.parametrize(
    ("draft", "reason"),
    [
        (row(answer="e"), "stray letter"),
        (row(answer=None), "answer is empty"),
        (row(quote="The captain must serve oranges every day"), "not in the passage"),
        (row(quote=""), "quoted no evidence"),
        (row(quote="a"), "too short"),
        (row(query=" ? "), "query is empty"),
        (row(query="why " * 300), "too long"),
        (row(query=LEMONS, answer=f"{LEMONS}."), "repeats its answer"),
        (row(query="WHO  serves"), "repeats"),
        (row(category="out_of_context"), "yet the model gave an answer"),
        (row(category="riddle"), "not asked for"),
    ],
)
def test_a_dropped_row_is_kept_apart_with_its_reason(standin, draft, reason):
    generated = generate_from(standin, draft)
    assert len(generated.queries) == len(generated.to_dict()["queries"]) == 1
    [dropped] = generated.dropped
    assert reason in dropped.drop_reason


def test_examples_per_chunk_is_a_ceiling(standin):
    generated = generate_from(standin, row(), row("What is served?"), examples_per_chunk=2)
    assert len(generated.queries) == 2
    assert "more rows than" in generated.dropped[0].drop_reason


def test_a_server_of_ones_own_is_held_to_the_number_of_rows(standin):
    DatasetGenerator.from_provider("ollama", base_url=standin.url).generate([VITAMINS], 2)
    assert standin.requests[0].schema["properties"]["rows"]["maxItems"] == 2


def test_a_query_that_leans_on_its_passage_is_flagged(standin):
    sound, leaning = generate_from(standin, row("According to the text, what is served?")).queries
    assert "leans_on_passage" in leaning.flags
    assert "leans_on_passage" not in sound.flags


def test_the_count_is_met_by_topping_up_and_every_document_is_asked_about(standin):
    turns = iter([True, False, False] * 9)

    def unreliable(request):
        """A third of the first round fails, in whatever order its requests arrive."""
        failed = {"rows": [row(quote="made up entirely")]}
        return failed if next(turns, False) else generated_rows(request)

    standin.responders["GeneratedRows"] = unreliable
    generated = DatasetGenerator().generate(documents(30, 1, 1, 2, 1), count=30)
    assert (len(generated.queries), generated.shortfall) == (30, "")
    assert generated.dropped
    assert len({query.provenance.document_id for query in generated.queries}) == 5
    assert [query.query_id for query in generated.queries] == [f"q{n}" for n in range(1, 31)]
    assert generated.usage.calls == len(standin.requests)


def test_a_category_that_always_fails_gives_way_unless_the_user_asked_for_it(standin):
    def no_summaries(request):
        rows = generated_rows(request)["rows"]
        made_up = {"quote": "made up entirely"}
        return {"rows": [r | made_up if r["category"] == "broad_summary" else r for r in rows]}

    standin.responders["GeneratedRows"] = no_summaries
    sources = documents(60, 60)
    assert len(DatasetGenerator().generate(sources, 60).queries) == 60
    insistent = DatasetGenerator(categories=["broad_summary", "direct_fact"])
    with pytest.warns(UserWarning, match="Generated 30 of 60 rows"):
        insistent.generate(sources, 60)


def test_the_rows_do_not_depend_on_the_order_of_the_documents(standin):
    sources = documents(4, 3, 5)
    one, other = (DatasetGenerator().generate(each, 7) for each in (sources, sources[::-1]))
    assert one.queries == other.queries
    assert DatasetGenerator(seed=1).generate(sources, 7).queries != one.queries


def test_more_rows_repeat_none_and_go_to_fresh_chunks_first(standin):
    generator, sources = DatasetGenerator(), documents(4, 4)
    first = generator.generate(sources, 4).queries
    second = generator.generate(sources, 4, existing=first).queries
    third = generator.generate(sources, 8, existing=first + second).queries
    assert len({query.provenance.chunk_id for query in first + second}) == 8
    rows = first + second + third
    assert len({query.query_text for query in rows}) == len({q.query_id for q in rows}) == 16
    assert any(first[0].query_text in request.prompt for request in standin.requests[8:])


def test_a_corpus_too_small_says_so(standin):
    with pytest.warns(UserWarning, match="Generated 12 of 30 rows.* 2 of 2 chunks.* at most 6"):
        assert len(DatasetGenerator().generate(documents(2), 30).queries) == 12
    assert len(standin.requests) == 2


def test_a_model_whose_drafts_all_fail_is_not_asked_for_ever(standin):
    standin.responders["GeneratedRows"] = lambda request: {"rows": [row(quote="made up entirely")]}
    with pytest.warns(UserWarning, match="0 of 20 rows.*not in the passage"):
        DatasetGenerator().generate(documents(100), 20)
    assert len(standin.requests) == 40


def test_a_chunk_with_nothing_to_ask_about_is_passed_over(standin):
    def choosy(request):
        return {"rows": []} if "Rule 0-" in passage_of(request) else generated_rows(request)

    standin.responders["GeneratedRows"] = choosy
    contents = "\n".join(f"Chapter about the depot {n} ........ {n * 3}" for n in range(9))
    sources = [*documents(1, 1), SourceDocument("contents.pdf", contents)]
    assert len(DatasetGenerator().generate(sources, 6).queries) == 6
    asked = Counter(passage_of(request)[:6] for request in standin.requests)
    assert asked == {"Rule 0": 1, "Rule 1": 2}


def test_steering_reaches_the_model_and_the_mix_is_kept(standin):
    generator = DatasetGenerator(
        categories={"keyword_search": 3, "paraphrase": 1, "direct_fact": 0},
        instructions="Write as a {tired} driver.",
        example_queries=["depot log late", ""],
    )
    generated = generator.generate(documents(10, 10), 20)
    assert Counter(q.category for q in generated.queries) == {"keyword_search": 15, "paraphrase": 5}
    for request in standin.requests:
        assert "Write as a {tired} driver." in request.prompt
        assert "- depot log late" in request.prompt
        assert len(wanted(request)) == 1


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (
            "Dienstreisen müssen vor der Buchung von der Abteilungsleitung genehmigt werden.",
            "German",
        ),
        ("超过五百美元的机票在预订之前必须得到经理的批准，否则不予报销。", "Chinese"),
    ],
)
def test_the_documents_language_is_asked_for(standin, text, language):
    assert DatasetGenerator().generate([text]).queries
    assert f"queries and answers in {language}" in standin.requests[0].prompt


def test_a_failure_hands_back_the_rows_paid_for_and_a_second_call_pays_only_for_the_rest(standin):
    generator, sources = DatasetGenerator(), documents(10)
    standin.fail(*[None] * 4)
    standin.fault = faults.no_credit
    with pytest.warns(UserWarning, match="out of credit"):
        partial = generator.generate(sources)
    assert (len(partial.queries), partial.usage.calls) == (24, 4)
    standin.fault = None
    whole = generator.generate(sources)
    assert (len(whole.queries), whole.usage.calls) == (60, 6)


def test_a_failure_before_any_row_is_raised(standin):
    standin.key = "another key"
    with pytest.raises(StopError, match="refused the key"):
        DatasetGenerator().generate(documents(200))
    assert len(standin.requests) <= 32, "the calls that were waiting are never sent"
    assert DatasetGenerator(api_key="another key").generate(documents(1)).queries


def test_a_chunk_that_the_model_declines_loses_no_other(standin):
    standin.fault = lambda r, sound: faults.declined(r, sound) if "Rule 0-" in r.prompt else sound
    with pytest.warns(UserWarning, match="1 failed request.*declined"):
        assert len(DatasetGenerator().generate(documents(1, 2)).queries) == 12


def test_the_estimate_calls_nothing_and_is_near_the_truth(standin):
    generator, sources = DatasetGenerator(), documents(20, 20)
    estimate = generator.estimate(sources, 120).usage
    assert not standin.requests
    used = generator.generate(sources, 120).usage
    for name in ("calls", "tokens", "cost"):
        assert getattr(used, name) <= getattr(estimate, name) <= 1.5 * getattr(used, name)


def test_overlapping_chunks_and_own_ids_name_the_source_chunk(standin):
    sources = [*documents(1), SourceDocument("index.csv", VITAMINS, own_id="007")]
    generator = DatasetGenerator(chunking_config=ChunkingConfig(300, 150), examples_per_chunk=1)
    rows = json.loads(json.dumps(generator.generate(sources, 4).to_dict()))["queries"]
    assert all(each["provenance"]["chunk_id"] in each["expected_doc_ids"] for each in rows)
    assert ["007"] in [each["expected_doc_ids"] for each in rows]


def test_it_works_inside_a_running_event_loop(standin):
    async def notebook():
        return DatasetGenerator().generate(documents(1))

    assert len(asyncio.run(notebook()).queries) == 6


@pytest.mark.parametrize(
    ("options", "sources", "count", "reason"),
    [
        ({"examples_per_chunk": 0}, [VITAMINS], None, "from 1 to 30"),
        ({"categories": ["riddle"]}, [VITAMINS], None, "not a category"),
        ({"categories": {"paraphrase": 0}}, [VITAMINS], None, "at least one category"),
        ({"llm": "local", "categories": ["out_of_context"]}, [VITAMINS], None, "writes only"),
        ({}, [VITAMINS], 0, "at least 1 row"),
        ({}, [VITAMINS], 10**9, "Too many rows"),
        ({}, [], None, "no documents"),
        ({}, [{"text": VITAMINS}], None, "Document 1 is a dict"),
    ],
)
def test_bad_input_is_named(standin, options, sources, count, reason):
    with pytest.raises(InputError, match=reason):
        DatasetGenerator(**options).generate(sources, count)
