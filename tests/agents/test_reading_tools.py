"""What the tools give, and that no path leads them out of the tree."""

import contextlib

import pytest

from babysit.agents.models import Job
from babysit.demo.github import bare
from babysit.errors import Problem
from tests.support.sample import ADD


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
