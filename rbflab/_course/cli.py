"""The rbflab command."""

import argparse
import sys
from importlib.util import find_spec
from pathlib import Path

from rbflab._course import lab


def main(argv: list[str] | None = None) -> None:
    """Run a command. A fault that the user can mend ends in its message and exit status 2."""
    parser = _parser()
    words = sys.argv[1:] if argv is None else argv
    args, extra = parser.parse_known_args(lab.join_values(words) if words[:1] == ["lab"] else words)
    unknown = [word for word in extra if args.command != "lab" or not word.startswith("-")]
    if unknown:
        parser.error(f"unrecognized arguments: {' '.join(unknown)}")
    try:
        if args.command == "grade":
            _grade(args)
        elif args.command == "publish":
            from rbflab_teach.publish import publish

            publish(args.out, args.url)
        else:
            folder = lab.prepare(args.dir)
            if not args.copy_only:
                lab.launch(folder, extra, hub=args.hub)
    except (ValueError, OSError) as error:
        parser.exit(2, f"rbflab {args.command}: {error}\n")


def _grade(args: argparse.Namespace) -> None:
    if find_spec("nbgrader") is None:
        raise ValueError(
            "Grading needs nbgrader, which comes with the extra `teach`. In the checkout, run\n"
            "  .uv/bin/uv run --extra teach rbflab grade ...\n"
            'or, in an environment of your own, first run: python -m pip install -e ".[teach]"'
        )
    from rbflab_teach.grading import grade

    try:
        options = args.jobs, args.roster, args.new_master, args.column, args.out_of, args.confined
        grade(args.assignment, args.submissions, args.out, *options, args.take_back)
    except KeyboardInterrupt:
        print("rbflab grade: stopped. Nothing is lost: run the same command to go on.", file=sys.stderr)
        sys.exit(130)


def _path(text: str) -> Path:
    return Path(text).expanduser()  # Windows shells and JupyterHub leave ~ as it is


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="rbflab", description="A Jupyter course on RBF networks.")
    commands = parser.add_subparsers(dest="command", required=True)

    opening = commands.add_parser(
        "lab",
        help="open the course in JupyterLab",
        description="Copy the lessons and homework to DIR, or update them, and open JupyterLab there. "
        "A notebook that you have changed is never overwritten.",
        epilog="Other options, such as --no-browser and --port 8890, go to JupyterLab.",
        allow_abbrev=False,
    )
    opening.add_argument(
        "dir",
        nargs="?",
        type=_path,
        metavar="DIR",
        help=f"default: in a checkout its own notebooks/, with no copying; elsewhere {lab.DEFAULT_FOLDER}",
    )
    mode = opening.add_mutually_exclusive_group()
    mode.add_argument("--copy-only", action="store_true", help="copy the notebooks and start nothing")
    mode.add_argument(
        "--hub", action="store_true", help="be a student's server (for JupyterHub's Spawner.cmd)"
    )

    site = commands.add_parser(
        "publish",
        help="build the course as a static site",
        description="Build the lessons, slides and downloads as a static site in OUT. Run this from the "
        "checkout. Your own files in OUT are never overwritten.",
    )
    site.add_argument("out", type=_path, metavar="OUT", help="the folder for the site")
    site.add_argument(
        "--url",
        help="the site's address; the notebooks to download then install the package from it, on Colab",
    )

    grade = commands.add_parser(
        "grade",
        help="grade a folder or a zip of homework",
        description="Grade submitted notebooks. Run this from the checkout, which holds the masters. Each "
        "notebook runs confined, which needs Linux with bubblewrap.",
    )
    grade.add_argument("assignment", metavar="ASSIGNMENT", help="such as hw1")
    grade.add_argument(
        "submissions",
        type=_path,
        metavar="SUBMISSIONS",
        help="a folder of notebooks, or the zip from your course site; each adds to those graded before",
    )
    grade.add_argument(
        "--out", type=_path, metavar="DIR", required=True, help="for grades.csv and the feedback"
    )
    grade.add_argument("--jobs", type=int, default=1, metavar="N", help="notebooks to run at once; default 1")
    grade.add_argument(
        "--roster",
        type=_path,
        metavar="FILE",
        help="the gradebook exported from Canvas or Moodle: list who is missing, and write DIR/upload.csv",
    )
    grade.add_argument(
        "--new-master",
        action="store_true",
        help="grade everyone again with the checkout's master, not DIR's own copy; totals may change",
    )
    grade.add_argument("--column", metavar="NAME", help="the roster's column to fill in upload.csv")
    grade.add_argument(
        "--out-of", type=float, metavar="N", help="the site's maximum, where the roster does not give it"
    )
    grade.add_argument(
        "--confined",
        action=argparse.BooleanOptionalAction,
        default=True,
        help="where it cannot be confined, --no-confined runs the students' code as your user",
    )
    grade.add_argument(
        "--take-back", action="store_true", help="undo SUBMISSIONS, a zip or folder that was given by mistake"
    )
    return parser
