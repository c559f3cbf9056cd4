"""What pyproject.toml and the lock promise."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
LOCK = tomllib.loads((ROOT / "uv.lock").read_text(encoding="utf-8"))["package"]
PLATFORMS = {
    "Windows": "win_amd64",
    "Windows on ARM": "win_arm64",
    "Intel Mac": "macosx.*(x86_64|universal2)",
    "Apple silicon": "macosx.*(arm64|universal2)",
    "Linux": "manylinux.*x86_64",
    "Linux on ARM": "manylinux.*aarch64",
}
ONLY_ON = {"pywinpty": "Windows"} | dict.fromkeys(
    ["cryptography", "pycares", "pydantic-core"], "Linux"
)  # the hub


def plain(requirement):
    return re.match(r"[\w.-]+", requirement)[0].lower().replace("_", "-")


def imports(path):
    for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import | ast.ImportFrom):
            yield (node.names[0].name if isinstance(node, ast.Import) else node.module).partition(".")[0]


def test_every_package_that_is_imported_is_declared():
    extras = {"grading": "teach", "publish": "site", "lab.py": "hub"}
    providers, undeclared = packages_distributions(), set()
    for path in ROOT.glob("rbflab*/**/*.py"):
        declared = list(PROJECT["dependencies"])
        for part in set(path.parts) & set(extras):
            declared += PROJECT["optional-dependencies"][extras[part]]
        for module in set(imports(path)) - sys.stdlib_module_names - {"rbflab", "rbflab_teach"}:
            if not {*map(plain, providers.get(module, [module]))} & {*map(plain, declared)}:
                undeclared.add((path.name, module))
        assert "unittest" not in imports(path), path
    assert undeclared == set()


def test_only_the_command_line_reaches_up_to_the_lecturers_package():
    reaching = {path.name for path in (ROOT / "rbflab").rglob("*.py") if "rbflab_teach" in imports(path)}
    assert reaching == {"cli.py"}


@pytest.mark.parametrize("platform", PLATFORMS)
def test_nothing_in_the_lock_needs_a_compiler(platform):
    """uv's required-environments lets a package through if it has source to build from."""
    lacking = [
        package["name"]
        for package in LOCK
        if "registry" in package["source"]
        and platform.startswith(ONLY_ON.get(package["name"], ""))
        and not any(re.search(f"none-any|{PLATFORMS[platform]}", w["url"]) for w in package.get("wheels", []))
    ]
    assert lacking == []


@pytest.mark.parametrize(
    ("system", "machine", "held_back"),
    [
        ("darwin", "x86_64", {"argon2-cffi-bindings", "nbconvert"}),
        ("win32", "ARM64", {"nbconvert"}),
        ("darwin", "arm64", set()),
        ("linux", "x86_64", set()),
    ],
)
def test_pip_too_avoids_the_versions_that_need_a_compiler_and_only_where_they_do(system, machine, held_back):
    too_new, computer = {"argon2-cffi-bindings": "26.2.0", "nbconvert": "7.18.0"}, {"sys_platform": system}
    needs = [need for need in map(Requirement, PROJECT["dependencies"]) if need.name in too_new]
    here = [need for need in needs if need.marker.evaluate(computer | {"platform_machine": machine})]
    assert {need.name for need in here if too_new[need.name] not in need.specifier} == held_back
