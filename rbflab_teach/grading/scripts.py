"""Read a cell's code without running it: what Python is in it, and which names it defines and uses."""

import ast
import re
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from IPython.core.inputtransformer2 import TransformerManager

# Cell magics whose body is not Python, or is not meant to run. Under any other, the body runs as it is.
NOT_PYTHON = "bash cmd html javascript js latex markdown perl ruby script sh shell svg sx system timeit"
STATEMENT_START = re.compile(r"(?!(else|elif|except|finally)\b)[^\s#)\]}]")
MAX_SYNTAX_ERRORS = 20


@dataclass
class Script:
    """A cell as plain Python, line for line, less the statements that have syntax errors."""

    lines: list[str]
    code: str = ""
    bad_lines: list[int] = field(default_factory=list)
    defines: set[str] = field(default_factory=set)
    stubs: dict[int, str] = field(default_factory=dict)  # by line, functions that are yet to be written
    imports: set[str] = field(default_factory=set)
    uses: set[str] = field(default_factory=set)
    broken: set[str] = field(default_factory=set)  # what the statements with syntax errors set out to define
    import_code: str = ""  # its import statements alone
    wordless: set[int] = field(default_factory=set)  # lines of definitions with no comment and no string


@lru_cache(maxsize=128)  # the assignment's own cells are the same in every submission
def read_script(source: str) -> Script:
    """Do not call this from two threads: Python 3.11's parser is not safe in them."""
    script = Script(source.strip("\n").split("\n"))
    lines = list(script.lines)
    while (first := next((i for i, line in enumerate(lines) if line.strip()), None)) is not None:
        magic = re.match(r"\s*%%(\w+)", lines[first])
        if not magic or magic[1] in ("writefile", "file"):
            break
        if magic[1].lower() in NOT_PYTHON.split():
            return script
        lines[first] = ""

    while len(script.bad_lines) < MAX_SYNTAX_ERRORS:
        try:
            with warnings.catch_warnings(action="ignore"):
                text = "\n".join(lines)
                skipped = next((i for i, line in enumerate(lines) if line.strip()), 0)
                code = "\n" * skipped + TransformerManager().transform_cell(text)
                tree = ast.parse(code)
        except SyntaxError as error:
            script.bad_lines.append(min(error.lineno or 1, len(lines)))
            if not _blank_statement(lines, script.bad_lines[-1] - 1):
                break
        except (ValueError, RuntimeError, MemoryError):  # a null byte, or nesting too deep to parse
            script.bad_lines.append(1)
            break
        else:
            script.code = code
            _find_names(tree, script)
            _find_wordless(tree, script)
            break
    for line, left in zip(script.lines, lines, strict=True):
        if not left and (start := re.match(r"(?:def|class)\s+(\w+)|(\w+)\s*=", line)):
            script.broken.add(start[1] or start[2])
    return script


def _blank_statement(lines: list[str], bad: int) -> bool:
    """Empty the lines of the top-level statement that holds line `bad`. Return whether any had text."""
    starts = [i for i, line in enumerate(lines) if STATEMENT_START.match(line)]
    start = max((i for i in starts if i <= bad), default=0)
    end = min((i for i in starts if i > bad), default=len(lines))
    had_text = any(lines[start:end])
    lines[start:end] = [""] * (end - start)
    return had_text


def _find_names(tree: ast.Module, script: Script) -> None:
    imports = [node for node in tree.body if isinstance(node, ast.Import | ast.ImportFrom)]
    script.import_code = "\n".join(map(ast.unparse, imports))
    for node in _top_level(tree):
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            if _is_stub(node):
                script.stubs[node.lineno] = node.name
            else:
                script.defines.add(node.name)
            names = [each for each in ast.walk(node) if isinstance(each, ast.Name | ast.arg)]
            local = {n.arg for n in names if isinstance(n, ast.arg)}
            local |= {n.id for n in names if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)}
            script.uses |= {n.id for n in names if isinstance(n, ast.Name)} - local
        elif isinstance(node, ast.alias):
            script.imports.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name):
            (script.defines if isinstance(node.ctx, ast.Store) else script.uses).add(node.id)


def _find_wordless(tree: ast.Module, script: Script) -> None:
    def lines(node: ast.stmt | ast.expr) -> range:
        return range(node.lineno, (node.end_lineno or 0) + 1)

    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.Import | ast.ImportFrom):
            script.wordless.update(lines(node))
    for inner in ast.walk(tree):
        if isinstance(inner, ast.Constant) and isinstance(inner.value, str):
            script.wordless.difference_update(lines(inner))
    script.wordless -= {number for number, line in enumerate(script.lines, start=1) if "#" in line}


def _top_level(tree: ast.AST) -> Iterator[ast.AST]:
    """Yield every node that is outside the bodies of functions and classes."""
    waiting = [tree]
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, ast.FunctionDef | ast.ClassDef):
            waiting += ast.iter_child_nodes(node)


def _is_stub(node: ast.FunctionDef | ast.ClassDef) -> bool:
    body = node.body[1:] if ast.get_docstring(node) is not None else node.body
    return len(body) == 1 and ast.unparse(body[0]).startswith("raise NotImplementedError")
