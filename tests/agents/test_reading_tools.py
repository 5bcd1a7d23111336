"""What the tools give, and that no path leads them out of the tree."""

import contextlib
import os

import pytest

from babysit import limits
from babysit.agents.dependency_tools import ReadDependency
from babysit.agents.models import Job
from babysit.demo.github import bare
from babysit.errors import Problem
from tests.support.sample import ADD, BRANCH


@pytest.fixture
def outside(tmp_path):
    (folder := tmp_path / "outside").mkdir()
    (folder / "private.txt").write_text("PRIVATE WORDS\n")
    return folder


@pytest.fixture
def job(babysit, pull, outside, monkeypatch):
    """A fix job, which can both read and write, on a branch with links to a file and a folder outside."""
    pull.push({"empty.py": "", "windows.py": "\ufeffdef f():\r\n    return 'é'\r\n", "image.png": b"\0"})
    with monkeypatch.context() as patched:
        change = bare._change
        patched.setattr(bare, "_change", lambda *given: change(*given).replace(b"100644", b"120000", 1))
        pull.push({"file-link": str(outside / "private.txt"), "folder-link": str(outside)})
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, "add"), ADD.proof)
    return babysit.next("fix")


@pytest.mark.both_databases
def test_reading(babysit, job):
    answer = babysit.call(job, "read_file", path="./windows.py", line=2)
    assert (answer["symbol"], answer["text"]) == ("f", "1| def f():\n2|     return 'é'")
    assert babysit.call(job, "read_file", path="empty.py", line=1)["text"] == "1| "
    assert babysit.call(job, "search", pattern="no such words") == {"count": 0, "matches": []}
    assert babysit.call(job, "list_files", path="*.py")["files"] == ["calc.py", "empty.py", "windows.py"]
    for arguments, reason in [
        ({"path": "calc.py", "line": 99}, "no line 99"),
        ({"path": "calc.py", "start": 3, "end": 2}, "Swap them"),
        ({"path": "image.png"}, "not a text file"),
    ]:
        with pytest.raises(Problem, match=reason):
            babysit.call(job, "read_file", **arguments)


@pytest.mark.both_databases
def test_no_path_leads_out_of_the_tree(babysit, job, outside):
    private = outside / "private.txt"
    for path in (str(private), "../" * 20 + str(private), "calc.py/../../x", "folder-link/private.txt", ".git/config"):
        with pytest.raises(Problem, match="There is no file"):
            babysit.call(job, "read_file", path=path)
        with pytest.raises(Problem, match="There is no file"):
            babysit.call(job, "edit_file", path=path, old="PRIVATE", new="changed")
        with pytest.raises(Problem, match=r"outside the repository|a file or a link"):
            babysit.call(job, "write_file", path=path, text="changed")
        assert babysit.call(job, "list_files", path=path)["count"] == 0
        with contextlib.suppress(Problem):
            assert babysit.call(job, "search", pattern="PRIVATE", path=path)["count"] == 0
        with contextlib.suppress(Problem):
            assert babysit.call(job, "read_diff", path=path)["diff"] == ""
    assert Job.objects.get(pk=job["job"]).edits == {}

    with pytest.raises(Problem, match="symbolic link"):
        babysit.call(job, "read_file", path="file-link")
    with pytest.raises(Problem, match=r"occurs 0 times|symbolic link"):
        babysit.call(job, "edit_file", path="file-link", old="PRIVATE WORDS", new="changed")
    assert babysit.call(job, "search", pattern="PRIVATE WORDS")["count"] == 0

    babysit.call(job, "write_file", path="file-link", text="changed")  # replaces the link, not what it leads to
    assert babysit.call(job, "read_file", path="file-link")["text"] == "1| changed"
    assert [file.read_text() for file in outside.iterdir()] == ["PRIVATE WORDS\n"]


def test_the_base_the_history_of_a_line_and_a_long_diff(babysit, pull):
    pull.push({"README.md": "Changed.\n", "long.txt": "A line.\n" * 5_000})
    ADD.raise_on(pull)
    babysit.watch(pull)
    job = babysit.next("investigate")
    assert babysit.call(job, "read_base", path="README.md")["text"] == "1| A sample."
    history = babysit.call(job, "line_history", path="README.md", line=1)
    assert history["of_this_pull_request"] == [pull.head[:12]]
    assert "-A sample.\n+Changed." in history["text"]
    first = babysit.call(job, "read_diff")
    rest = babysit.call(job, "read_diff", offset=len(first["diff"]))
    assert (first["diff"] + rest["diff"]).count("+A line.") == 5_000
    for tool, arguments, reason in [
        ("read_base", {"path": "calc.py"}, "no file calc.py before"),
        ("line_history", {"path": "calc.py", "line": 99}, "no line 99"),
        ("read_dependency", {}, "No dependencies are installed"),
    ]:
        with pytest.raises(Problem, match=reason):
            babysit.call(job, tool, **arguments)


def test_a_dependency_is_read_from_its_installed_folder(babysit, hub):
    setup = 'mkdir -p "$DEPS/elixir/plug" && echo "the source" > "$DEPS/elixir/plug/conn.ex"'
    repo = hub.repository("acme/widgets", {".babysit.toml": f"setup = '{setup}'\n"})
    pull = repo.open_pull("Add arithmetic", BRANCH)
    ADD.raise_on(pull)
    babysit.watch(pull)
    assert babysit.call(babysit.next(), "read_dependency", path="plug/conn.ex")["text"] == "1| the source"


@pytest.fixture
def installed(tmp_path, outside):
    root = tmp_path / "installed"
    package = root / "node/node_modules/.store/left"
    package.mkdir(parents=True)
    (package / "index.js").write_text("// pads\nWORDS\n")
    (package / "huge.js").write_text("WORDS\n" * limits.FILE)
    os.mkfifo(package / "pipe")
    (package / "file-link").symlink_to(outside / "private.txt")
    (package / "folder-link").symlink_to(outside)
    (root / "node/node_modules/left").symlink_to(".store/left")
    (root / "go").symlink_to(outside)
    return root.resolve()


def test_reading_and_searching_a_dependency(installed):
    assert ReadDependency().read_in(installed)["entries"] == [".store", "left"]
    assert ReadDependency(path="left/index.js", start=2).read_in(installed)["text"] == "2| WORDS"
    matches = ReadDependency(find="WORDS").read_in(installed)["matches"]
    assert matches == ["node/node_modules/.store/left/index.js:2: WORDS"]


def test_a_package_that_several_shelves_link_to_is_searched_once(installed):
    (installed / "node/app/node_modules").mkdir(parents=True)
    (installed / "node/app/node_modules/left").symlink_to("../../node_modules/left")
    assert len(ReadDependency(path="left", find="WORDS").read_in(installed)["matches"]) == 1


@pytest.mark.parametrize(
    ("path", "reason"),
    [
        ("left/file-link", "No installed dependency"),
        ("left/folder-link/private.txt", "No installed dependency"),
        ("private.txt", "No installed dependency"),
        ("../outside/private.txt", "No installed dependency"),
        ("left/pipe", "not a regular file"),
        ("left/huge.js", "the limit is"),
    ],
)
def test_nothing_but_a_dependencys_own_text_is_read(installed, path, reason):
    with pytest.raises(Problem, match=reason):
        ReadDependency(path=path).read_in(installed)
