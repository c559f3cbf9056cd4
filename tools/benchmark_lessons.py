"""The time and memory that each lesson takes to run from top to bottom."""

import time

import nbformat
from nbclient import NotebookClient
from refresh import LESSONS

# Not getrusage, whose peak starts from that of the process that started the kernel.
PEAK = "print(int(open('/proc/self/status').read().split('VmHWM:')[1].split()[0]) / 976.6)"


def table() -> str:
    lines = ["| Lesson | Time (s) | Peak memory (MB) | File (kB) |", "|---|---:|---:|---:|"]
    for path in LESSONS:
        lesson = nbformat.read(path, as_version=4)
        lesson.cells.append(nbformat.v4.new_code_cell(PEAK))
        start = time.perf_counter()
        NotebookClient(lesson, timeout=300, resources={"metadata": {"path": path.parent}}).execute()
        seconds, megabytes = time.perf_counter() - start, float(lesson.cells[-1].outputs[0].text)
        lines.append(f"| {path.name[:2]} | {seconds:.0f} | {megabytes:.0f} | {path.stat().st_size // 1000} |")
    return "\n".join(lines)
