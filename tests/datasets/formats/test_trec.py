import json

import pandas as pd
import pytest

from evalkit.datasets.formats.qrels import parse_qrels
from evalkit.datasets.formats.run_file import parse_run
from evalkit.datasets.formats.trec import parse_topics
from evalkit.errors import InputError

QRELS = {
    "qrels": "007 0 d1 2\r\n\r\n007  0\td2 0\n# note\n8 0 NA -1\n",
    "test.tsv": "query-id\tcorpus-id\tscore\n007\td1\t2\n007\td2\t0\n8\tNA\t-1\n",
    "bare.tsv": "007\td1\t2\n007\td2\t0\n8\tNA\t-1\n",
    "a.csv": "Judgments\n\nRelevance;Doc ID;Query ID\n2,0;d1;007\n0;d2;007\n-1;NA;8\n",
    "a.json": json.dumps({"007": {"d1": 2, "d2": 0}, "8": {"NA": -1}}),
    "frame.json": pd.DataFrame(
        {"query_id": ["007", "007", "8"], "doc_id": ["d1", "d2", "NA"], "relevance": [2, 0, -1]}
    ).to_json(),
}
HITS = [{"id": "a", "score": 1}, {"id": "c", "score": 2.5}, {"id": "b", "score": 1}]
RUNS = {
    "run.txt": "q 0 a 1 1 x\nq Q0 c 2 2.5 x\nq Q0 b 3 1.0 x\n",
    "a.csv": "Query;Doc_ID;Score\nq;a;1\nq;c;2,5\nq;b;1\n",
    "ranks.csv": "qid,docno,rank\nq,a,10\nq,c,1\nq,b,2\n",
    "distances.csv": "qid,docno,distance\nq,a,0.9\nq,c,0.1\nq,b,0.5\n",
    "milvus.csv": "qid,docno,distance\nq,c,0.9\nq,b,0.5\nq,a,0.1\n",
    "percent.csv": "qid,docno,score\nq,c,100\nq,b,66.667\nq,a,33.333\n",
    "frame.json": pd.DataFrame(HITS).assign(query_id="q").to_json(),
    "both.csv": "qid,docno,rank,score\nq,a,3,1.125\nq,c,1,12\nq,b,2,2.375\n",
    "scores.json": json.dumps({"q": {"a": 1, "c": 2.5, "b": 1}}),
    "ids.json": json.dumps({"q": ["c", "b", "a"]}),
    "objects.json": json.dumps({"q": HITS}),
    "wrapped.json": json.dumps({"rows": [{"query_id": "q"} | hit for hit in HITS]}),
    "a.jsonl": json.dumps({"query_id": "q", "results": HITS}),
    "one.jsonl": json.dumps({"query": "q", "doc_ids": ["c", "b", "a"]}),
}


@pytest.mark.parametrize("name", QRELS)
def test_judgments_in_any_layout(name):
    assert parse_qrels(name, QRELS[name].encode()) == {"007": {"d1": 2, "d2": 0}, "8": {"NA": -1}}


@pytest.mark.parametrize("name", RUNS)
def test_results_in_any_layout_are_sorted_as_trec_eval_sorts_them(name):
    run = parse_run(name, RUNS[name].encode())
    assert {query: [hit.doc_id for hit in hits] for query, hits in run.items()} == {
        "q": list("cba")
    }


def test_a_result_keeps_its_text():
    [hit] = parse_run("a.csv", b"query,id,text\nq,7,Some words\n")["q"]
    assert (hit.doc_id, hit.score, hit.metadata) == ("7", None, {"text": "Some words"})


@pytest.mark.parametrize(
    ("parse", "text", "message"),
    [
        (parse_qrels, "1 0 a 1\n1 0 a 2\n", "Row 2 gives 'a' a second"),
        (parse_qrels, "1 0 a 1\n1 0 b 0.5\n", "Row 2 has the grade '0.5'"),
        (parse_qrels, "1 0 a 1\n1 Q0 a 1 2.0 run\n", "Row 2 is not"),
        (parse_qrels, "1 Q0 a 1 2.0 run\n", "query 0 document grade"),
        (parse_run, "1 Q0 a 1 2.0 x\n1 Q0 b 2 nan x\n", "Row 2 has the score 'nan'"),
        (parse_run, "qid,docno,score\n1,a,\n1,b,2\n", "Row 2 has no score"),
        (parse_run, "qid,docno,rank\n1,a,2\n1,b,\n1,c,1\n", "Row 3 has no rank"),
        (parse_run, "qid,docno,rank,score\n1,a,1,0.1\n1,b,2,0.9\n", "name them 'distance'"),
        (parse_run, 'qid,docno,score\n1,a,"1,234"\n1,b,987\n', "'1,234' may have a thousands"),
        (parse_run, "qid;docno;score\n1;a;1.234\n1;b;987\n", "'1.234' may have a thousands"),
        (parse_run, "1 Q0 a 1 2.0 x\n1 Q0 annual leave.md 2 1.0 x\n", "Row 2 .* hold spaces"),
        (parse_run, "1 0 a 1\n", "query Q0 document rank score name"),
    ],
)
def test_a_bad_line_is_named(parse, text, message):
    with pytest.raises(InputError, match=message):
        parse("file", text.encode())


def test_a_missing_score_does_not_leave_its_query_unsorted():
    with pytest.raises(InputError, match="'q' has no score for 'b'"):
        parse_run("a.json", b'{"q": {"a": 0.1, "b": null, "c": 0.9}}')


def test_topics():
    text = "<top>\n<num> Number: 051\n<title> Topic: Airbus\n subsidies\n<desc> More\n</top>"
    assert parse_topics(text) == {"51": "Airbus subsidies"}
