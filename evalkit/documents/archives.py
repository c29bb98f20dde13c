"""Opening the ZIP files that Office documents, e-books and zipped folders are."""

import io
import zipfile

from evalkit import limits
from evalkit.errors import InputError

OLD_OFFICE = b"\xd0\xcf\x11\xe0"
"""How the files of Office 97 to 2003 begin, and any Office file that has a password."""

_ENCRYPTED = "EncryptedPackage".encode("utf-16-le")
_RELATIONS, _STRICT = "_rels/.rels", b"purl.oclc.org/ooxml/officeDocument/relationships/office"
_MEMBERS = 100_000

LOCKED = "It is protected by a password. Save a copy without one."


def open_archive(data: bytes) -> zipfile.ZipFile:
    """The archive, once its stated unpacked size has passed the limit. No member can exceed it."""
    if data.startswith(OLD_OFFICE):
        old = "It is in the format of Office 2003. Open it and save it again in the current one."
        raise InputError(LOCKED if is_locked(data) else old)
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except (zipfile.BadZipFile, NotImplementedError, UnicodeDecodeError) as error:
        raise InputError("It is damaged, cut short, or not what its name says.") from error
    members = archive.infolist()
    limits.check(len(members), _MEMBERS, "files packed in it")
    unpacked = sum(member.file_size for member in members)
    limits.check(unpacked // 2**20, limits.UNPACKED_BYTES // 2**20, "megabytes when unpacked")
    if any(member.flag_bits & 1 for member in members):
        raise InputError(LOCKED)
    return archive


def open_office(data: bytes, folder: str) -> zipfile.ZipFile:
    """The archive of a Word or PowerPoint file, which keeps its parts in a folder of its own."""
    archive = open_archive(data)
    if _RELATIONS in archive.namelist() and _STRICT in archive.read(_RELATIONS):
        raise InputError("It was saved as Strict Open XML. Save it again in the usual format.")
    if not any(name.startswith(folder) for name in archive.namelist()):
        raise InputError("It is another kind of file than its name says.")
    return archive


def is_locked(data: bytes) -> bool:
    return data.startswith(OLD_OFFICE) and _ENCRYPTED in data
