"""Measure the project and rewrite the tables in docs/results.md: python tools/benchmark.py [SECTION ...]

All the sections take about 30 minutes. They need an idle Linux machine, with what the slow tests need.
"""

import re
import sys
from pathlib import Path

import benchmark_explorers
import benchmark_grading
import benchmark_lessons
import benchmark_models
import benchmark_peers
import benchmark_playground
import benchmark_site

RESULTS = Path(__file__).parents[1] / "docs" / "results.md"
SECTIONS = {
    "models": benchmark_models.table,
    "tables": benchmark_models.tables_table,
    "peers": benchmark_peers.table,
    "lessons": benchmark_lessons.table,
    "explorers": benchmark_explorers.table,
    "playground": benchmark_playground.table,
    "grading": benchmark_grading.table,
    "site": benchmark_site.table,
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(SECTIONS):
        sys.exit(f"No section is called {unknown.pop()!r}. Choose from {[*SECTIONS]}.")
    for name in sys.argv[1:] or SECTIONS:
        table = SECTIONS[name]()
        print(table, end="\n\n", flush=True)
        before, _, after = re.split(f"<!-- /?{name} -->", RESULTS.read_text(encoding="utf-8"))
        RESULTS.write_text(f"{before}<!-- {name} -->\n{table}\n<!-- /{name} -->{after}", encoding="utf-8")
