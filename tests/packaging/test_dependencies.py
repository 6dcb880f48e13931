"""What the source imports, what pyproject.toml asks for and what constraints.txt pins agree."""

import re
import sys
import tomllib
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
NEEDED = list(map(Requirement, PROJECT["dependencies"]))
EXTRAS = {name: lines for name, lines in PROJECT["optional-dependencies"].items() if name != "train"}  # pinned there
OPTIONAL = [Requirement(line) for lines in EXTRAS.values() for line in lines]
PINS = list(map(Requirement, (ROOT / "constraints.txt").read_text().splitlines()))


def names(requirements):
    return {canonicalize_name(one.name) for one in requirements}


def test_the_dependencies_are_just_what_the_source_imports():
    source = "\n".join(path.read_text(encoding="utf-8") for path in (ROOT / "sigverify_gui").rglob("*.py"))
    found = re.findall(r"^\s*(?:from (\w+)[\w.]* import |import (\w+)[\w.]*(?: as \w+)?(?:  #.*)?$)", source, re.M)
    modules = {one or other for one, other in found} - {*sys.stdlib_module_names, "sigverify_gui", "pillow_heif"}
    libraries = metadata.packages_distributions()
    assert {canonicalize_name(libraries[module][0]) for module in modules} == names(NEEDED)


def test_every_requirement_has_a_pin_that_meets_it():
    for wanted in NEEDED + OPTIONAL:
        versions = [next(iter(pin.specifier)).version for pin in PINS if names([pin]) == names([wanted])]
        assert versions and all(map(wanted.specifier.contains, versions)), wanted


def test_what_the_dependencies_need_is_pinned_too():
    waiting, seen = names(NEEDED), set()
    while waiting:
        seen.add(name := waiting.pop())
        asked = map(Requirement, metadata.requires(name) or ())
        waiting |= names(one for one in asked if not one.marker or one.marker.evaluate({"extra": ""})) - seen
    assert seen <= names(PINS)
