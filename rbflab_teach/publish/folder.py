"""Put a built site in a folder that may hold the user's own files.

A record in the folder lists each file that we wrote, with its checksum. Only a file that still matches the
record is ever replaced or deleted. Line ends do not count, since Git may change them in a clone.
"""

import hashlib
import shutil
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

RECORD = ".rbflab-site"


def check(out: Path, names: Iterable[str]) -> None:
    """Refuse if writing these files would destroy something of the user's."""
    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Name a folder.")
    out.mkdir(parents=True, exist_ok=True)
    published = _recorded(out)
    in_the_way = set()
    for name in names:
        if (out / name).is_symlink() or ((out / name).exists() and not _is_listed(out, name, published)):
            in_the_way.add(name)
        for parent in Path(name).parents[:-1]:
            if (out / parent).is_file() or (out / parent).is_symlink():
                in_the_way.add(parent.as_posix())
    if in_the_way:
        raise ValueError(
            f"The site would overwrite what you added or edited in {out}: "
            f"{', '.join(sorted(in_the_way)[:10])}. Nothing was changed. "
            "Move that away, or name another folder."
        )


def add(out: Path, site: Path) -> set[str]:
    """Copy the site, or a part of it, to `out`. Return the record's entries for those files."""
    entries = {name: _entry(_content(site, name), name) for name in _files(site)}
    changed = [name for name in entries if not _is_listed(out, name, {entries[name]})]
    check(out, changed)
    _record(out, _recorded(out) | set(entries.values()))  # first, so that an interrupted run can be repeated
    for name in changed:
        (out / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(site / name, out / name)
    return set(entries.values())


def update(out: Path, site: Path) -> None:
    """Copy the site to `out`, and delete what is left of an earlier one."""
    old, new, names = _recorded(out), add(out, site), _files(site)
    stale = {entry.partition("  ")[2] for entry in old} - set(names)
    for name in stale.intersection(_files(out)):
        if _is_listed(out, name, old):
            (out / name).unlink()
            with suppress(OSError):  # not empty
                (out / name).parent.rmdir()
    _record(out, new)


def untouched(out: Path, names: Iterable[str]) -> bool:
    """Are all these files as an earlier run wrote them?"""
    published = _recorded(out)
    return all(_is_listed(out, name, published) for name in names)


def _files(root: Path) -> list[str]:
    return [path.relative_to(root).as_posix() for path in root.rglob("*") if path.is_file()]


def _content(root: Path, name: str) -> bytes:
    return (root / name).read_bytes().replace(b"\r\n", b"\n")


def _entry(content: bytes, name: str) -> str:
    return f"{hashlib.sha256(content).hexdigest()}  {name}"


def _is_listed(root: Path, name: str, entries: set[str]) -> bool:
    """Records up to release 1.2.0 list a file with the line ends that it had, which on Windows are CRLF."""
    if not (root / name).is_file():
        return False
    content = _content(root, name)
    forms = content, content.replace(b"\n", b"\r\n"), (root / name).read_bytes()
    return any(_entry(form, name) in entries for form in forms)


def _recorded(out: Path) -> set[str]:
    return set((out / RECORD).read_text(encoding="utf-8").splitlines()) if (out / RECORD).exists() else set()


def _record(out: Path, entries: set[str]) -> None:
    (out / RECORD).write_text("".join(f"{entry}\n" for entry in sorted(entries)), encoding="utf-8")
