"""What kind of file a patch changes. Sources and tests are narrow lists, and all else is something other."""

import re
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import PurePosixPath

from babysit.git import patches
from babysit.git.mirror import EXECUTABLE


class FileKind(StrEnum):
    SOURCE = auto()
    TEST = auto()
    TEST_SUPPORT = auto()  # hooks, helpers, fixtures and snapshots, which can change what every test does
    CI = auto()
    TOOLING = auto()  # scripts and configuration
    UNKNOWN = auto()


@dataclass(frozen=True)
class Convention:
    """How a language names its test files. Where helpers get such names too, the patch must show a test."""

    path: str
    shows: str = ""


JS = r"\.([cm]?[jt]s|[jt]sx)"
TESTS_FOLDER = r"(.*/)?(tests?|specs?|__tests__)/(.*/)?"
CONVENTIONS = (
    Convention(rf"{TESTS_FOLDER}test_\w+\.py"),
    Convention(r"(.*/)?(test_\w+|tests)\.py", shows=r"\bdef test|^.\s*(assert |self\.assert)"),
    Convention(r"(.*/)?\w+_tests?\.py", shows=r"\bdef test"),
    Convention(rf".+\.(test|spec){JS}"),
    Convention(rf"{TESTS_FOLDER}.+{JS}|(.*/)?test{JS}", shows=r"(?<![\w.])(it|test|describe)(\.\w+)*\("),
    Convention(r".+_test\.(go|exs)"),
    Convention(r"(.*/)?(tests/.+|tests)\.rs", shows=r"#\[(\w+::)?test\b"),
    Convention(r"(.*/)?\w*Tests/.*Tests?\.swift"),
)
SOURCE = re.compile(
    rf"{JS}|\.(py[ix]?|vue|svelte|go|rs|ex|erl|swift|rb|php|lua|java|kt|scala|cs|dart|zig|[ch]|cc|[ch]pp|cxx|mm?)"
)
# What tools load by its name, though it is written in a project's own language.
TOOLING = re.compile(
    r"\..*|(setup|noxfile|manage|fabfile|dodo|hatch_build|sitecustomize|usercustomize)\.py|build\.(rs|zig)"
    rf"|Package(@.*)?\.swift|magefile\.go|(?i:(gulp|grunt|jake)file)\..*|.*[.-](config|conf|setup)(\..+)?{JS}"
)
CI_FOLDERS = {"ci", "buildkite", "jenkins"}
SCRIPT_FOLDERS = {"script", "scripts"}
DATA_FOLDERS = {"__snapshots__", "snapshots", "__mocks__", "__fixtures__", "fixtures", "testdata", "node_modules"}
TEST_WORDS = {"test", "tests", "testing", "runtests", "conftest", "pytest"}
WORD = re.compile(r"[A-Z]?[a-z]+")


def of(file: patches.FilePatch) -> FileKind:
    path = PurePosixPath(file.path)
    folders = {folder.lower() for folder in path.parts[:-1]}
    is_hidden = any(folder.startswith(".") for folder in folders)  # as each CI service's own folder is
    if is_hidden or folders & CI_FOLDERS:
        return FileKind.CI
    is_script = EXECUTABLE in file.modes or bool(folders & SCRIPT_FOLDERS)
    if is_script or TOOLING.fullmatch(path.name):
        return FileKind.TOOLING
    if _follows_a_convention(file) and not folders & DATA_FOLDERS:
        return FileKind.TEST
    words = {word.lower() for word in WORD.findall(file.path)}
    if patches.is_test(file.path) or words & TEST_WORDS or any(folder.startswith("__") for folder in folders):
        return FileKind.TEST_SUPPORT
    return FileKind.SOURCE if SOURCE.fullmatch(path.suffix) else FileKind.UNKNOWN


def _follows_a_convention(file: patches.FilePatch) -> bool:
    return any(
        re.fullmatch(each.path, file.path) and re.search(each.shows, file.hunks, re.MULTILINE) for each in CONVENTIONS
    )
