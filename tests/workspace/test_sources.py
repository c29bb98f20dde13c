from io import BytesIO

from evalkit.workspace.sources import from_upload, keep_upload, upload_folder


def test_no_uploaded_file_takes_the_name_of_another(ws):
    names = ["a.md", "a (2).md", "a.md", "README", "README"]
    upload = keep_upload(ws, [(name, BytesIO(b"text")) for name in names])
    given = [source.name for source in from_upload(upload_folder(ws, upload))]
    assert given == ["a.md", "a (2).md", "a (3).md", "README", "README (2)"]
