"""Python and NumPy for the browser, from their makers' own packages, through the lecturer's npm and pip."""

import hashlib
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from platformdirs import user_cache_path

from rbflab_teach.publish import folder

PYODIDE, NUMPY = "pyodide-314.0.8.tgz", "numpy-2.6.0-cp314-cp314-pyemscripten_2026_0_wasm32.whl"
SHA256 = {
    PYODIDE: "9a52704e0ae5b07aaacb8e4fed9f1658e8024694a078695ea45ac79dee4cefcb",
    NUMPY: "25d2d483a1f15de63ea4a840f2ba0995bcf6e752a51394d67d3460632022a7fc",
}
_PLATFORM = "--platform=pyemscripten_2026_0_wasm32", "--python-version=3.14", "--only-binary=:all:"
COMMANDS = {
    PYODIDE: ["npm", "pack", "pyodide@314.0.8", "--ignore-scripts", "--fetch-retries=1"],
    NUMPY: [sys.executable, "-m", "pip", "download", "numpy==2.6.0", "--no-deps", *_PLATFORM],
}
# Its two modules end in .js on the site: many hosts send .mjs as a type that browsers refuse to run.
UNPACKED = ("pyodide.mjs", "pyodide.asm.mjs", "pyodide.asm.wasm", "python_stdlib.zip", "pyodide-lock.json")
UNPACKED_AS = {name: name.replace(".mjs", ".js") for name in (*UNPACKED, "package.json", "README.md")}
FILES = [f"python/{name}" for name in (*UNPACKED_AS.values(), "numpy.zip", "LICENSES.txt")]
NOTICE = """\
numpy.zip is NumPy's wheel. Its licence is below, and the licences of its parts are inside it.
The other files are Pyodide, unchanged, under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/).
package.json says where its source is. It holds Python, copyright the Python Software Foundation, under the
PSF License (https://docs.python.org/3/license.html).

"""


def write(site: Path, out: Path, notes: list[str]) -> bool:
    """Put the runtime in the site, and say whether that could be done. `out` may hold an earlier site."""
    try:
        _unpack(fetch(PYODIDE), fetch(NUMPY), site / "python")
    except OSError as error:
        notes.append(f"Could not get Python for the exercises. {error}")
        if not folder.untouched(out, FILES):
            notes.append("So on this site, the exercises are checked only in the notebooks.")
            return False
        notes.append("The site keeps the Python that it already has.")
        (site / "python").mkdir(exist_ok=True)
        for name in FILES:
            shutil.copyfile(out / name, site / name)
    return True


def fetch(name: str) -> Path:
    """The package, from the cache if it is whole there."""
    cached = user_cache_path("rbflab-course", appauthor=False, ensure_exists=True) / name
    if _is_whole(cached):
        return cached
    program, *words = COMMANDS[name]
    if (found := shutil.which(program)) is None:
        raise OSError(f"There is no {program}. Install Node.js, which brings it, and publish again.")
    print(f"Downloading {name}", flush=True)
    with tempfile.TemporaryDirectory(dir=cached.parent) as temporary:
        run = subprocess.run([found, *words], cwd=temporary, input=b"", capture_output=True)
        if run.returncode or not _is_whole(Path(temporary, name)):
            said = run.stderr.decode(errors="replace").strip()[-600:]
            fault = f"failed:\n{said}\n" if run.returncode else "gave a file with the wrong checksum. "
            remedy = "Check the network, and the registry that it is set to use. Then publish again."
            raise OSError(f"`{' '.join(COMMANDS[name])}` {fault}{remedy}")
        return Path(temporary, name).replace(cached)


def _is_whole(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == SHA256[path.name]


def _unpack(pyodide: Path, numpy: Path, target: Path) -> None:
    target.mkdir()
    with tarfile.open(pyodide) as package:
        for name, saved in UNPACKED_AS.items():
            file = package.extractfile(f"package/{name}")
            assert file is not None
            (target / saved).write_bytes(file.read())
    shutil.copyfile(numpy, target / "numpy.zip")
    with zipfile.ZipFile(numpy) as wheel:
        (licence,) = (name for name in wheel.namelist() if name.endswith(".dist-info/licenses/LICENSE.txt"))
        (target / "LICENSES.txt").write_bytes(NOTICE.encode() + wheel.read(licence))
