"""Write the final totals for the course site, and say who has none and why."""

from collections import defaultdict
from pathlib import Path

from rbflab_teach.grading.files import say
from rbflab_teach.grading.report import Row
from rbflab_teach.grading.sites import Roster


def write_upload(path: Path, roster: Roster, rows: list[Row]) -> None:
    files, strangers = defaultdict(list), []
    for row in rows:
        if person := roster.find(row.owner):
            files[id(person)].append(row)
        else:
            strangers.append(row.student)
    totals, missing, waiting = [], [], []
    for person in roster.people:
        own = files[id(person)]
        if own and all(row.final for row in own) and len({row.total for row in own}) == 1:
            totals.append((person, own[0].total or 0))
        elif own:
            waiting.append(person.label)
        elif not person.is_test_student:
            missing.append(person.label)
    for heading, names in {
        "Missing": missing,
        "Not matched to exactly one person on the roster": strangers,
        "No final total yet, or two that differ": waiting,
    }.items():
        if names:
            say(f"{heading} ({len(names)}): {'; '.join(names)}")
    if strangers and roster.by_name:
        say("This roster is matched by name alone. Use the assignment's grading worksheet instead.")

    if roster.heading is None:
        path.unlink(missing_ok=True)
        say(
            f"There is no {path.name}, because its column is in doubt. Run this again with --column and one "
            f"of: {'; '.join(roster.columns)}. For a new column, give --column {roster.assignment}."
        )
        return
    full = max((sum(mark.points for mark in row.marks) for row in rows), default=0)
    roster.write(path, totals, full)
    say(f"{path} has {len(totals)} of {len(roster.people)} totals, in the column {roster.heading!r}.")
    if totals and roster.points:
        say(f"They are out of {roster.points:g}.")
    elif totals:
        say(
            f"The roster gives no maximum, so they are out of {full:g}. If the site's differs, give --out-of."
        )
