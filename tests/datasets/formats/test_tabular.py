from evalkit.datasets.formats.reading import read_dataset


def test_whole_numbers_may_have_the_point_that_pandas_gives_them(tmp_path):
    path = tmp_path / "rows.csv"
    path.write_text("query,doc_id,relevance,answerable\nhotels,a,1.0,1.0\npets,,,0.0\n")
    entries = read_dataset(path).entries
    assert [(e.grades, e.row.answerable) for e in entries] == [({"a": 1}, True), ({}, False)]


def test_a_last_row_that_sums_up_the_others_is_no_query(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text('query,times\ntotal,7\nhotels,"1,200"\nTotal:,"1,207"\n')
    contents = read_dataset(path)
    assert [entry.row.query_text for entry in contents.entries] == ["total", "hotels"]
    assert contents.notes == ["Left out row 4, which sums up the others."]
    path.write_text("query,answer\nhotels,120 a night\ntotal,The sum of all claims\n")
    assert len(read_dataset(path).entries) == 2
