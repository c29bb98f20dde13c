"""Each fixture fills a real engine with the same chunks, and gives the connection to it."""

import os
import sys
import urllib.error
import urllib.request
from pathlib import Path

import pytest

from evalkit.retrievers.connection import parse_connection
from tests.endpoint import Endpoint, Reply
from tests.engines import PASSWORD, serving
from tests.ports import free_port
from tests.retrievers.engines.collection import SIZE, TEXTS, WordEmbedder

VECTORS = WordEmbedder().embed(TEXTS).tolist()
ROWS = list(zip(range(len(TEXTS)), TEXTS, VECTORS, strict=True))


def connection(kind, url, **settings):
    usual = {"name": kind, "kind": kind, "url": url, "collection": "notes"}
    return parse_connection(usual | settings)


@pytest.fixture(scope="session")
def qdrant():
    from qdrant_client import QdrantClient, models

    client = QdrantClient(":memory:")
    vectors = {"body": models.VectorParams(size=SIZE, distance=models.Distance.COSINE)}
    client.create_collection("notes", vectors)
    points = [
        models.PointStruct(id=n, vector={"body": vector}, payload={"chunk": {"text": text}})
        for n, text, vector in ROWS
    ]
    client.upsert("notes", points)
    settings = {"vector_field": "body", "text_field": "chunk.text", "embedding_model": "local"}
    return connection("qdrant", "http://127.0.0.1:1", **settings), {"client": client}


@pytest.fixture(scope="session")
def chroma(tmp_path_factory):
    import chromadb

    folder, port = tmp_path_factory.mktemp("chroma"), free_port()
    program = Path(sys.executable).with_name("chroma")
    command = [program, "run", "--path", folder, "--host", "127.0.0.1", "--port", port]
    with serving(command, port, env=os.environ | {"ANONYMIZED_TELEMETRY": "False"}):
        quiet = chromadb.Settings(anonymized_telemetry=False)
        notes = chromadb.HttpClient("127.0.0.1", port, settings=quiet).create_collection(
            "notes", embedding_function=None
        )
        notes.add([str(n) for n, _, _ in ROWS], VECTORS, documents=TEXTS)
        yield connection("chroma", f"http://127.0.0.1:{port}", embedding_model="local"), {}


@pytest.fixture(scope="session")
def milvus(tmp_path_factory):
    from pymilvus import DataType, Function, FunctionType, MilvusClient

    folder, port = tmp_path_factory.mktemp("milvus"), free_port()
    program = Path(sys.executable).with_name("milvus-lite")
    with serving(
        [program, "server", "--data-dir", folder, "--host", "127.0.0.1", "--port", port], port
    ):
        client = MilvusClient(url := f"http://127.0.0.1:{port}")
        schema = client.create_schema()
        schema.add_field("pk", DataType.INT64, is_primary=True)
        schema.add_field("text", DataType.VARCHAR, max_length=200, enable_analyzer=True)
        schema.add_field("dense", DataType.FLOAT_VECTOR, dim=SIZE)
        schema.add_field("sparse", DataType.SPARSE_FLOAT_VECTOR)
        schema.add_function(Function("bm25", FunctionType.BM25, ["text"], ["sparse"]))
        indexes = client.prepare_index_params()
        indexes.add_index("dense", "FLAT", metric_type="COSINE")
        indexes.add_index("sparse", "SPARSE_INVERTED_INDEX", metric_type="BM25")
        client.create_collection("notes", schema=schema, index_params=indexes)
        client.insert("notes", [{"pk": n, "text": text, "dense": v} for n, text, v in ROWS])
        yield connection("milvus", url, vector_field="dense", embedding_model="local"), {}
        client.close()


@pytest.fixture(scope="session")
def milvus_by_keyword(milvus):
    return connection("milvus", milvus[0].url, mode="keyword", vector_field="sparse"), {}


@pytest.fixture(scope="session")
def pgvector_on_postgres():
    import psycopg

    with psycopg.connect(url := os.environ["TEST_POSTGRES_URL"], password=PASSWORD) as db:
        db.execute("CREATE EXTENSION vector")
        db.execute(f"CREATE TABLE notes (id int, text text, embedding vector({SIZE}))")
        rows = [(n, text, str(vector)) for n, text, vector in ROWS]
        db.cursor().executemany("INSERT INTO notes VALUES (%s, %s, %s)", rows)
        db.execute("CREATE INDEX ON notes USING hnsw (embedding vector_cosine_ops)")
        db.execute("ALTER ROLE tester SET enable_seqscan = off; ANALYZE notes")
    settings = {"collection": "public.notes", "embedding_model": "local"}
    return connection("pgvector", url, **settings), {"secret": PASSWORD}


@pytest.fixture(scope="session")
def on_opensearch():
    from opensearchpy import OpenSearch, helpers

    client = OpenSearch(url := os.environ["TEST_OPENSEARCH_URL"], timeout=120)
    client.cluster.health(wait_for_status="yellow")
    actions = [{"_index": "notes", "_id": n, "text": text} for n, text, _ in ROWS]
    helpers.bulk(client, actions, refresh=True)
    return connection("opensearch", url), {}


@pytest.fixture(scope="session")
def elasticsearch_on_opensearch(on_opensearch):
    """conda-forge has no Elasticsearch server. Its client takes OpenSearch's replies to these
    requests once a relay gives them Elasticsearch's media type and product header."""

    def relay(request):
        headers = {"content-type": "application/json"}
        url = on_opensearch[0].url + request.path
        forwarded = urllib.request.Request(url, request.content, headers, method=request.method)
        try:
            reply = urllib.request.urlopen(forwarded)
        except urllib.error.HTTPError as refused:
            reply = refused
        with reply:
            return Reply(
                reply.read().decode(), reply.status, {"x-elastic-product": "Elasticsearch"}
            )

    with Endpoint(relay) as endpoint:
        yield connection("elasticsearch", endpoint.url), {}
