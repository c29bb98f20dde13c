"""From a file to its bytes and its text."""

import re
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evalkit import limits
from evalkit.errors import InputError

# Among all encodings, a short Western table is easily taken for a Baltic or a Mac one.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "gb18030", "big5", "cp932", "cp949"),
)
_UNSEEN = re.compile(
    r"[\x00-\x08\x0e-\x1f\x7f\ud800-\udfff\ufeff\ufffe\uffff](?:(?<=\x1b)\[[0-9;]*m)?"
)
_FENCED = re.compile(r"\s*```\w*\n(.*\n)```\s*", re.DOTALL)


def file_bytes(path: Path) -> bytes:
    try:
        check_size(path.stat().st_size)
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"The file cannot be opened: {error.strerror}.") from error


def check_size(size: int) -> None:
    limits.check(-(-size // 2**20), limits.FILE_BYTES // 2**20, "megabytes in the file")


def decode(data: bytes, *, declares: bool = False) -> str:
    """The text, with plain line ends. A file that `declares` its encoding may have a rare one."""
    import chardet

    allowed = None if declares else _ENCODINGS
    found = chardet.detect(
        data,
        max_bytes=len(data) + 1,
        prefer_superset=True,
        include_encodings=allowed,
        no_match_encoding="utf-8",
    )
    if found["encoding"] is None:
        raise InputError("It is not text in a known encoding. Save it as UTF-8.")
    try:
        text = data.decode(found["encoding"])
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError(
            f"Line {line} is not {found['encoding']} like the rest. Save the file as UTF-8."
        ) from error
    return text.replace("\r\n", "\n").replace("\r", "\n")


def tidy(text: str) -> str:
    """The text as it looks: accents joined to their letters, and no control characters."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _UNSEEN.sub("", text).replace("\r\n", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", text).strip()


def unfenced(text: str) -> str:
    """Without the code fence that comes along when a table is copied from a chat."""
    fenced = _FENCED.fullmatch(text)
    return f"\n{fenced[1]}" if fenced else text


@contextmanager
def naming(file: str) -> Iterator[None]:
    """Put the file's name before any complaint about it."""
    try:
        yield
    except InputError as error:
        raise type(error)(f"{file}: {error}") from error
