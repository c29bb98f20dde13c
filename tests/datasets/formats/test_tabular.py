from evalkit.datasets.formats.reading import read_dataset


def test_whole_numbers_may_have_the_point_that_pandas_gives_them(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("query,doc_id,relevance,answerable\nhotels,a,1.0,1.0\npets,,,0.0\n")
    entries = read_dataset(path).entries
    assert [(e.grades, e.row.answerable) for e in entries] == [({"a": 1}, True), ({}, False)]
