"""Take submissions in from a folder or a zip. Zips are read in memory, so no name in one becomes a path."""

import hashlib
import io
import json
import os
import re
import zlib
from base64 import b64encode
from collections.abc import Callable, Container, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from lzma import LZMAError
from pathlib import Path
from zipfile import BadZipFile, ZipFile, ZipInfo

from rbflab_teach.grading.submissions import SubmittedCell, Ungradable, read_cells

MAX_MEGABYTES = 50
CLASS_ZIP = 2000, 20_000  # megabytes unpacked, and files
STUDENT_ZIP = 200, 2000
NOTEBOOK_NAME = re.compile(r"\.ipynb(\.json|\.txt)?$", re.IGNORECASE)
# Files in which a student may have sent a written answer.
DOCUMENT_NAME = re.compile(
    r"\.(png|jpe?g|gif|heic|webp|svg|tiff?|bmp|pdf|docx?|odt|rtf|pages|txt|md|tex|html?)$", re.IGNORECASE
)
PICTURE_STARTS = {b"\x89PNG": "image/png", b"\xff\xd8\xff": "image/jpeg", b"GIF8": "image/gif"}
PICTURE_MEGABYTES = 10
EMPTY = hashlib.sha256(b"").hexdigest()
ZIP_FAULTS = BadZipFile, zlib.error, LZMAError, EOFError, RuntimeError, ValueError


@dataclass
class Submission:
    """One file: its cells, or the problem that kept it from being read."""

    student: str
    cells: list[SubmittedCell] = field(default_factory=list)
    problem: str = ""
    notebook: bool = True  # or meant to be one
    checksum: str = ""  # of a file that has no cells to tell it by
    picture: dict[str, str] = field(default_factory=dict)  # in base64, by type, if the file is one
    whole: bool = True  # releases before 2.0.0 kept neither outputs nor checksums
    kept_as: str = ""  # the digest that such a release gave this file

    @property
    def digest(self) -> str:
        """Stored results hang on this, so it must never change."""
        outputs = [cell.outputs for cell in self.cells if cell.outputs]
        contents = [[cell[:5] for cell in self.cells], self.problem, *filter(None, [self.checksum, outputs])]
        return self.kept_as or hashlib.sha256(json.dumps(contents, sort_keys=True).encode()).hexdigest()

    def without_outputs(self) -> "Submission":
        return replace(self, cells=[cell._replace(outputs=[]) for cell in self.cells])

    @property
    def may_hold_an_answer(self) -> bool:
        return self.checksum != EMPTY and bool(DOCUMENT_NAME.search(self.student))


def read_source(source: Path, skip: Container[Path | None] = ()) -> list[Submission]:
    if source.is_dir():
        found = read_folder(source, skip)
    elif source.is_file() and source.suffix.lower() == ".zip":
        found = read_zip(source)
    else:
        raise FileNotFoundError(f"{source} is not a folder or a zip. Put the notebooks in one.")
    if not any(each.notebook for each in found) and not (source.is_file() and found):
        raise FileNotFoundError(f"There are no submitted .ipynb files in {source}.")
    return found


def read_folder(folder: Path, skip: Container[Path | None] = ()) -> list[Submission]:
    """Read the files under `folder`, less hidden ones, archive litter and the results of earlier runs."""
    paths = []
    for parent, folders, files in os.walk(folder):
        if "gradebook.db" in files or Path(parent) in skip:
            folders.clear()
            continue
        folders[:] = [name for name in folders if not _is_litter(f"{name}/")]
        paths += [Path(parent, name) for name in files if not _is_litter(name)]
    paths = [path for path in paths if path not in skip]
    found = (_read(path.relative_to(folder).as_posix(), partial(_read_file, path)) for path in sorted(paths))
    return _named([each for group in found for each in group])


def read_zip(path: Path) -> list[Submission]:
    try:
        with ZipFile(path) as archive:
            return _named(list(_read_archive(archive, "", *CLASS_ZIP)))
    except ZIP_FAULTS as error:
        raise ValueError(f"{path} is not a whole zip file ({error}). Download it again.") from error
    except Ungradable as error:
        raise ValueError(f"{path}: {error}. Unpack it yourself, and grade the folder.") from error


def _is_litter(name: str) -> bool:
    *folders, file = name.split("/")
    hidden = any(re.match(r"\.[^.]|__MACOSX$|__pycache__$", folder) for folder in folders)
    return hidden or file.startswith(("._", ".DS_Store")) or file in ("Thumbs.db", "desktop.ini")


def _check_size(size: int) -> None:
    if size > MAX_MEGABYTES * 1e6:
        raise Ungradable(f"the file is over {MAX_MEGABYTES} MB; clear its outputs and save it again")


def _read_file(path: Path) -> bytes:
    if not path.is_file():
        raise Ungradable("the file cannot be read (it is a broken link, or not an ordinary file)")
    _check_size(path.stat().st_size)
    return path.read_bytes()


def _read_member(archive: ZipFile, member: ZipInfo) -> bytes:
    _check_size(member.file_size)
    if member.flag_bits & 1:
        raise Ungradable("the zip has a password; it must be sent again without one")
    with archive.open(member) as file:
        return file.read(member.file_size)  # no more, whatever the data would unpack to


def _read_archive(archive: ZipFile, prefix: str, megabytes: int, files: int) -> Iterator[Submission]:
    members = archive.infolist()
    if len(members) > files or sum(member.file_size for member in members) > megabytes * 1e6:
        raise Ungradable(f"the zip unpacks to over {megabytes:,} MB or {files:,} files")
    for member in members:
        name = member.filename.replace("\\", "/")
        if not member.flag_bits & 0x800:  # many programs write UTF-8 names without saying so
            with suppress(UnicodeError):
                name = name.encode("cp437").decode()
        if not name.endswith("/") and not _is_litter(name):
            yield from _read(prefix + name, partial(_read_member, archive, member), nested=bool(prefix))


def _read(name: str, fetch: Callable[[], bytes], nested: bool = False) -> list[Submission]:
    """Read one file. It is a notebook if it holds one, whatever its name."""
    meant = bool(NOTEBOOK_NAME.search(name))
    zipped = name.lower().endswith(".zip")
    checksum = ""
    try:
        data = fetch()
        checksum = hashlib.sha256(data).hexdigest()
        if zipped or (meant and data.startswith(b"PK")):
            return _read_student_zip(name, data, nested)
        if (
            meant
            or b'"cell_type"' in data.replace(b"\0", b"")
            and data.lstrip(b"\xef\xbb\xbf\xff\xfe \r\n")[:1] == b"{"
        ):
            return [Submission(name, read_cells(data))]
        problem = "the file is not a notebook; ask for the .ipynb file"
        return [Submission(name, [], problem, False, checksum, _picture(data))]
    except Ungradable as error:
        problem = str(error)
    except OSError as error:
        problem = f"the file cannot be read ({error.strerror or error})"
    except ZIP_FAULTS:
        problem = "the zip is damaged; it must be sent again"
    return [Submission(name, [], problem, meant or zipped, checksum)]


def _picture(data: bytes) -> dict[str, str]:
    kinds = [kind for start, kind in PICTURE_STARTS.items() if data.startswith(start)]
    return {kind: b64encode(data).decode() for kind in kinds if len(data) <= PICTURE_MEGABYTES * 1e6}


def _read_student_zip(name: str, data: bytes, nested: bool) -> list[Submission]:
    if nested:
        raise Ungradable("the file is a zip inside a zip; unpack it")
    with ZipFile(io.BytesIO(data)) as archive:
        found = list(_read_archive(archive, f"{name}/", *STUDENT_ZIP))
    notebooks = [each for each in found if each.notebook]
    if not notebooks:
        raise Ungradable("the zip holds no notebook; ask for the .ipynb file")
    return [each for each in found if each.notebook or each.may_hold_an_answer or len(notebooks) > 1]


def _named(found: list[Submission]) -> list[Submission]:
    """Turn file names into `student` names. Marks hang on these, so an .ipynb file has the first claim."""
    taken: set[str] = set()
    for each in sorted(found, key=lambda each: not each.student.lower().endswith(".ipynb")):
        name = NOTEBOOK_NAME.sub("", each.student)
        name = each.student if name in taken or not name else name
        while name in taken:
            name += " (again)"
        taken.add(name)
        each.student = name
    return found
