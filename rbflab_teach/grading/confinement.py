"""Where students' code runs: in a bubblewrap box if this machine can make one."""

import os
import shutil
import site
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import matplotlib.font_manager  # writes the list of fonts, which each box would otherwise build anew

from rbflab._course.checkout import PACKAGE, find_checkout

SYSTEM = "/usr /bin /lib /lib32 /lib64 /etc/alternatives /etc/fonts /etc/ld.so.cache /etc/localtime"
SETTINGS = {
    "NBGRADER_EXECUTION": "autograde",
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PYTHONBREAKPOINT": "0",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    # With one thread, processor time and round-off do not depend on the number of cores or of jobs.
    **{f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")},
    "VECLIB_MAXIMUM_THREADS": "1",
    "LOKY_MAX_CPU_COUNT": "1",  # what n_jobs=-1 stands for
}
NOT_LINUX = (
    "that needs Linux with bubblewrap. Grade in WSL 2 on Windows, or in a Linux virtual machine on macOS: "
    "docs/homework.md has the steps"
)
NOT_INSTALLED = "bubblewrap is not installed. On Debian or Ubuntu, run: sudo apt install bubblewrap"
APPARMOR_SIGNS = "RTM_NEWADDR", "setting up uid map"
APPARMOR_REMEDY = (
    "On Ubuntu 24.04 the cause is AppArmor. To allow it, run: sudo apt install apparmor-profiles && "
    "sudo cp /usr/share/apparmor/extra-profiles/bwrap-userns-restrict /etc/apparmor.d/ && "
    "sudo apparmor_parser -r /etc/apparmor.d/bwrap-userns-restrict"
)
OTHER_REMEDY = "It needs user namespaces, which many containers forbid. Grade outside the container"


class Box:
    """Starts Python in a box. `private` paths stay hidden even if they lie inside what it must see."""

    def __init__(self, private: Iterable[Path]) -> None:
        courses = filter(None, [Path.cwd(), find_checkout(), PACKAGE.parent])
        secrets = [root / name for root in courses for name in ("", "instructor", "tests", ".git")]
        self.private = [Path.home(), *secrets, *private]
        self.bwrap = shutil.which("bwrap") if sys.platform == "linux" else None
        self.lacking = self._try() if self.bwrap else NOT_INSTALLED if sys.platform == "linux" else NOT_LINUX
        if self.lacking:
            self.bwrap = None

    def start(
        self, arguments: list[str], scratch: Path, variables: dict[str, str], stderr: int = subprocess.DEVNULL
    ) -> subprocess.Popen:
        """Start Python in an empty folder under `scratch`, out of the reach of Ctrl-C."""
        for name in "work", "home":
            (scratch / name).mkdir()
        for fonts in Path(matplotlib.get_cachedir()).glob("fontlist-*.json"):
            shutil.copy(fonts, scratch / "home")
        command = [sys.executable, "-P", *arguments]
        if self.bwrap:
            home = "/tmp/home"
            inherited = {"PATH": f"{Path(sys.executable).parent}:/usr/bin:/bin", "HOME": home}
            inherited |= {k: v for k, v in os.environ.items() if k == "LD_LIBRARY_PATH"}
            paths = [str(PACKAGE.parent), *_site_packages()]
            command = [
                *(self.bwrap, "--unshare-all", "--die-with-parent", "--cap-drop", "ALL"),
                *("--proc", "/proc", "--dev", "/dev", "--bind", str(scratch), "/tmp"),
                *(*_mounts(self.private), "--remount-ro", "/", "--chdir", "/tmp/work", *command),
            ]
        else:
            home, inherited = str(scratch / "home"), dict(os.environ)
            paths = [str(PACKAGE.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
        own = {"MPLCONFIGDIR": home, "IPYTHONDIR": home, "PYTHONPATH": os.pathsep.join(paths)}
        return subprocess.Popen(
            command,
            cwd=scratch / "work",
            env=inherited | SETTINGS | own | variables,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )

    def _try(self) -> str:
        """Return why a box does not work here and what to do, or nothing."""
        needed = "rbflab", "IPython", "scipy", "sklearn", "matplotlib"
        check = f"import numpy, importlib.util as u; assert all(map(u.find_spec, {needed})), 'no packages'"
        with (
            tempfile.TemporaryDirectory() as scratch,
            self.start(["-c", check], Path(scratch), {}, subprocess.STDOUT) as process,
        ):
            said = process.communicate()[0].decode(errors="replace").strip().rpartition("\n")[2]
        remedy = APPARMOR_REMEDY if any(sign in said for sign in APPARMOR_SIGNS) else OTHER_REMEDY
        return f"bubblewrap does not work here ({said}). {remedy}" if process.returncode else ""


def _site_packages() -> list[str]:
    return [path for path in sys.path if path == site.USER_SITE or path.endswith("-packages")]


def _mounts(private: list[Path]) -> list[str]:
    """Return bubblewrap's options for a read-only view of the system, this Python and the package."""
    prefixes = {Path(p) for p in (sys.prefix, sys.base_prefix)}
    prefixes |= {prefix.resolve() for prefix in prefixes}
    # Parts of each prefix only, since a prefix can be a home folder or a checkout.
    wanted = {prefix / part for prefix in prefixes for part in ("bin", "lib", "lib64", "pyvenv.cfg")}
    wanted |= {PACKAGE, Path(__file__).parents[1], *map(Path, SYSTEM.split()), *map(Path, _site_packages())}
    seen = {path for path in wanted if path.exists()}

    masks = {
        path / secret.relative_to(path.resolve()): secret
        for secret in {path.resolve() for path in private if path.exists()}
        for path in seen
        if path.resolve() in secret.parents
    }
    mounts = {
        place: ["--tmpfs", str(place)] if secret.is_dir() else ["--ro-bind", os.devnull, str(place)]
        for place, secret in masks.items()
    }
    for path in sorted(seen):
        outer = [parent for parent in path.parents if parent in mounts]
        if not outer or outer[0] in masks:
            mounts[path] = ["--ro-bind", str(path), str(path)]
    link = Path(sys.executable)
    while link.is_symlink():  # the interpreter may be reached through links in other folders
        link = Path(os.path.normpath(link.parent / link.readlink()))
        if not seen & set(link.parents):
            mounts[link] = ["--ro-bind", str(link), str(link)]
    return [word for path in sorted(mounts) for word in mounts[path]]
