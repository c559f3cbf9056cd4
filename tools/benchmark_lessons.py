"""The time and memory that each lesson takes when you press Make live, in real JupyterLab."""

import shutil
import time
from statistics import median

from lab_driver import LESSONS, Notebook, jupyterlab

# Not getrusage, whose peak starts from that of the process that started the kernel.
PEAK = "int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 976.6"
SETTLE = 3000  # milliseconds, in which the kernel draws ahead


def table() -> str:
    lines = ["| Lesson | Time (s) | Peak memory (MB) | File (kB) |", "|---|---:|---:|---:|"]
    with jupyterlab() as lab:
        for path in LESSONS:
            shutil.copy(path, lab.folder)
            with lab.open(path.name) as notebook:
                seconds, megabytes = zip(*(_press(notebook) for _ in range(3)), strict=True)
            kilobytes = path.stat().st_size // 1000
            lines.append(f"| {path.name[:2]} | {median(seconds):.1f} | {max(megabytes):.0f} | {kilobytes} |")
    return "\n".join(lines)


def _press(notebook: Notebook) -> tuple[float, float]:
    start = time.perf_counter()
    notebook.make_live()
    seconds = time.perf_counter() - start
    if notebook.errors():
        raise RuntimeError(f"A lesson does not run: {notebook.errors()}")
    notebook.page.wait_for_timeout(SETTLE)
    return seconds, notebook.python(PEAK)
