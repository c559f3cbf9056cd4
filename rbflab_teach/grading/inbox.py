"""Which file counts. The results folder lists each zip and folder that it was given, and keeps every version.

Under each name, the last new version counts, unless it is unreadable and an earlier one is not. The student
is flagged if a later delivery brings another version, other than an unreadable one that was seen before.
So is a name that identifies nobody, if it brings different work from two places.
"""

import hashlib
import json
import os
from dataclasses import asdict, dataclass, field, replace
from pathlib import Path

from rbflab_teach.grading.files import say, write_whole
from rbflab_teach.grading.intake import Submission
from rbflab_teach.grading.senders import Entry, telling_words
from rbflab_teach.grading.sites import find_owner
from rbflab_teach.grading.submissions import SubmittedCell

ANY_FOLDER = "folder"  # the key of a folder whose path an earlier release did not record


@dataclass
class Delivery:
    """A zip, or what was new in a folder."""

    key: str  # a zip's checksum, or a folder's path
    path: str = ""  # empty if an earlier release took it in
    files: dict[str, str] = field(default_factory=dict)  # each student's digest


class Inbox:
    """The `received` folder."""

    def __init__(self, folder: Path, assignment: str) -> None:
        self.assignment = assignment
        self.folder, self.log = folder, folder / "deliveries.log"
        lines = self.log.read_bytes().splitlines() if self.log.exists() else []
        self.deliveries = [Delivery(**json.loads(line)) for line in lines]

    @property
    def students(self) -> set[str]:
        return {student for delivery in self.deliveries for student in delivery.files}

    def add(self, source: Path, found: list[Submission]) -> None:
        """A zip is delivered once, and so is a file that stays in its folder."""
        key, files = _key(source), {each.student: self.keep(each) for each in found}
        if source.is_dir():
            earlier = [each for each in self.deliveries if each.key in (key, ANY_FOLDER)]
            held = {student: digest for each in earlier for student, digest in each.files.items()}
            # Release 1.1.0 took no checksum of an unreadable file.
            unchanged = {f.student for f in found if held.get(f.student) == replace(f, checksum="").digest}
            if new := {
                s: digest for s, digest in files.items() if held.get(s) != digest and s not in unchanged
            }:
                self.deliveries.append(Delivery(key, str(source), new))
        elif known := next((each for each in self.deliveries if each.key == key), None):
            # Release 1.1.0 did not record what a zip held.
            seen = {pair for each in self.deliveries for pair in each.files.items()}
            known.files |= {
                student: digest for student, digest in files.items() if (student, digest) not in seen
            }
        else:
            self.deliveries.append(Delivery(key, str(source), files))
        self.save()

    def take_back(self, source: Path) -> None:
        """Forget a zip or a folder, which need not exist any more."""
        key = _key(source)
        gone = not source.exists()
        mistakes = [each for each in self.deliveries if each.key == key or (gone and each.path == key)]
        if len({each.key for each in mistakes}) > 1:
            raise ValueError(f"Several zips were called {source}. Name a copy of the one to take back.")
        if not all(each.path for each in mistakes):
            raise ValueError(f"An earlier release took {source} in. List its files in ignore.txt instead.")
        self.deliveries = [each for each in self.deliveries if each not in mistakes]
        self.save()
        say(f"Took back {source}." if mistakes else f"{source} is not in these results, so they stand.")

    def entries(self, ignored: set[str]) -> list[Entry]:
        """Return the files that count. `ignored` holds students' names, and labels of single versions."""
        chosen = [self._choose(student, ignored) for student in sorted(self.students - ignored)]
        return [entry for entry in chosen if entry]

    def unknown(self, ignored: set[str]) -> set[str]:
        labels = {label(*pair) for each in self.deliveries for pair in each.files.items()}
        return ignored - self.students - labels

    def keep(self, file: Submission) -> str:
        """Store a version, and return its digest."""
        bare = file.without_outputs().digest
        if self._path(file.student, bare).exists():
            held = self.load(file.student, bare)
            if not held.whole:  # the same file again, of which an earlier release kept less
                write_whole(self._path(file.student, bare), json.dumps(asdict(replace(file, kept_as=bare))))
            if not held.whole or held.cells == file.cells:
                return bare
        digest = file.digest
        if not (path := self._path(file.student, digest)).exists():
            write_whole(path, json.dumps(asdict(file)))
        return digest

    def load(self, student: str, digest: str) -> Submission:
        path = self._path(student, digest)
        if not path.exists():
            return Submission(student, problem="this version was not kept; grade its zip or folder again")
        file = Submission(**{"whole": False} | json.loads(path.read_bytes()))
        file.cells = [SubmittedCell(*cell) for cell in file.cells]
        return file

    def save(self) -> None:
        write_whole(self.log, "".join(f"{json.dumps(asdict(each))}\n" for each in self.deliveries))

    def _choose(self, student: str, ignored: set[str]) -> Entry | None:
        entry, counted, seen = None, "", {}
        places: dict[str, set[str]] = {}  # the zips and folders that brought each version
        for delivery in self.deliveries:
            digest = delivery.files.get(student)
            if digest is None or label(student, digest) in ignored:
                continue
            file, new = self.load(student, digest), digest not in seen
            places.setdefault(digest, set()).add(delivery.key)
            seen[digest] = f"{label(student, digest)} from {Path(delivery.path).name or 'an earlier run'}"
            if entry is None or digest == counted or (new and (entry.file.problem or not file.problem)):
                entry, counted = Entry(file), digest
            elif new or not file.problem:
                kind = "an unreadable" if file.problem else "the earlier"
                entry.dispute = f"{seen[counted]} is graded, but {kind} {seen[digest]} came after it"
        if (
            entry
            and entry.file.notebook
            and not (find_owner(student) or telling_words(student, self.assignment))
        ):
            for digest in (digest for digest in seen if not places[digest] & places[counted]):
                entry.dispute = f"{seen[counted]} is graded, but {seen[digest]} may be another student's"
        return entry

    def _path(self, student: str, digest: str) -> Path:
        return self.folder / hashlib.sha256(os.fsencode(student)).hexdigest()[:16] / f"{digest[:16]}.json"


def label(student: str, digest: str) -> str:
    return f"{student}@{digest[:6]}"


def _key(source: Path) -> str:
    if not source.is_file():
        return str(source)
    with source.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:16]
