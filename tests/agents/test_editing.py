"""A fixer's edits: none is lost, and each changes only what it says."""

import asyncio
import io
import json
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import pytest
from django.db import connection
from mcp import Client

from babysit.agents import mcp_tools
from babysit.agents.models import Job
from babysit.cycle import work
from babysit.errors import Problem
from babysit.git import patches
from babysit.proofs import drafts
from babysit.proofs.models import Fix, Proof
from tests.support import sandboxes
from tests.support.sample import ADD, CALC, DOUBLE

WINDOWS = "\ufeff" + CALC.replace("\n", "\r\n").removesuffix("\r\n")
NAMES = ["one", "two", "three", "four"]
CALLS = [
    *(("write_file", {"path": f"{name}.txt", "text": name}) for name in NAMES),
    *(("edit_file", {"path": "names.txt", "old": name, "new": name.upper()}) for name in NAMES),
]
ALL_EDITS = {f"{name}.txt": name for name in NAMES} | {"names.txt": "ONE\nTWO\nTHREE\nFOUR\n"}


def fix_job(babysit, pull, files):
    pull.push(files)
    ADD.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, "add"), ADD.proof)
    return babysit.next("fix")


def edits(job):
    return Job.objects.get(pk=job["job"]).edits


@pytest.mark.both_databases
@pytest.mark.parametrize("shared", [True, False], ids=["one job object", "one each"])
def test_calls_from_threads_lose_no_edit(babysit, pull, shared):
    job = fix_job(babysit, pull, {"names.txt": "\n".join(NAMES) + "\n"})
    first = work.taken(job["job"], "anyone")
    together = threading.Barrier(len(CALLS))

    def call(tool, arguments):
        try:
            own = first if shared else work.taken(job["job"], "anyone")
            together.wait(30)
            work.call(own, tool, arguments)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(CALLS)) as pool:
        list(pool.map(call, *zip(*CALLS, strict=True)))
    assert edits(job) == ALL_EDITS


@pytest.mark.both_databases
def test_calls_over_mcp_lose_no_edit(babysit, pull):
    job = fix_job(babysit, pull, {"names.txt": "\n".join(NAMES) + "\n"})
    taken = work.taken(job["job"], "anyone")
    offers = mcp_tools.of_role(work.role_named("fix"), partial(work.call, taken), partial(work.submit, taken))

    async def call_all():
        async with Client(mcp_tools.server_of(offers)) as client:
            await asyncio.gather(*(client.call_tool(*call) for call in CALLS))

    asyncio.run(call_all())
    assert edits(job) == ALL_EDITS


@pytest.mark.both_databases
def test_calls_from_processes_lose_no_edit(installation, pull):
    sandboxes.require("bubblewrap")
    job = fix_job(installation, pull, {"names.txt": "\n".join(NAMES) + "\n"})
    children = [installation.start("agent", "call", job["job"], tool, json.dumps(given)) for tool, given in CALLS]
    assert [child.wait(120) for child in children] == [0] * len(CALLS)
    assert installation.call(job, "search", pattern="^(ONE|TWO|THREE|FOUR|one|two|three|four)$")["matches"] == [
        "four.txt:1: four",
        *(f"names.txt:{line}: {name.upper()}" for line, name in enumerate(NAMES, 1)),
        *(f"{name}.txt:1: {name}" for name in ("one", "three", "two")),
    ]


@pytest.mark.both_databases
def test_an_edit_made_while_the_result_is_checked_is_not_left_out(babysit, pull, monkeypatch):
    job = fix_job(babysit, pull, {"notes.txt": "old\n"})
    babysit.call(job, "edit_file", path="calc.py", old="a - b", new="a + b")
    check = drafts.check

    def overtaken(*given):
        babysit.call(job, "write_file", path="notes.txt", text="new\n")
        return check(*given)

    monkeypatch.setattr(drafts, "check", overtaken)
    with pytest.raises(Problem, match="Hand the result in again"):
        babysit.submit(job, {"message": "Fix"})
    assert "+new" in babysit.submit(job, {"message": "Fix"})["patch"]


def test_what_the_tools_keep_and_how_to_change_it(babysit, pull):
    job = fix_job(babysit, pull, {"f": "\ufeffa\r\nb\nc\r\nd", "wide": "a\n".encode("utf-16")})
    for tool, arguments, right in [
        ("write_file", {"text": "a\nB\nc\nd\ne\n"}, "\ufeffa\r\nB\nc\r\nd\r\ne"),
        ("edit_file", {"old": "a\nB\nc\n", "new": "A\nB\nC\n"}, "\ufeffA\r\nB\nC\r\nd\r\ne"),
        ("edit_file", {"old": "e\n", "new": "E\n"}, "\ufeffA\r\nB\nC\r\nd\r\nE"),
        ("edit_file", {"old": "E", "new": "E\n"}, "\ufeffA\r\nB\nC\r\nd\r\nE\r\n"),
        ("edit_file", {"old": "A\r\n", "new": "A\n"}, "\ufeffA\nB\nC\r\nd\r\nE\r\n"),
        ("write_file", {"text": "a\n", "exact": True}, "a\n"),
    ]:
        babysit.call(job, tool, path="f", **arguments)
        assert edits(job) == {"f": right}
    with pytest.raises(Problem, match="not UTF-8"):
        babysit.call(job, "write_file", path="wide", text="b\n")


def replayed(approver, pull, folder, patch):
    """The exit code of the latest proof's replay, with one of its patches, under a Windows user's settings."""
    proof = Proof.objects.latest("pk")
    zipfile.ZipFile(io.BytesIO(approver.client.get(f"/-/proofs/{proof.pk}/replay/").content)).extractall(folder)
    settings = ["-c", "apply.whitespace=error", "-c", "core.autocrlf=true"]
    subprocess.run(["git", "clone", "-q", *settings, pull.repository.bare.path, folder / "clone"], check=True)
    bundle = folder / f"proof-{proof.pk}"
    command = ["bash", bundle / "replay.sh", pull.head, bundle / patch]
    return subprocess.run(command, cwd=folder / "clone", capture_output=True).returncode


@pytest.mark.both_databases
@pytest.mark.parametrize("how", ["write_file", "patch"])
def test_a_fix_to_a_windows_file_changes_one_line_wherever_it_goes(babysit, pull, approver, tmp_path, how):
    job = fix_job(babysit, pull, {"calc.py": WINDOWS})
    if how == "patch":
        assert babysit.call(job, "run", command="python3 proof.py", patch=ADD.patch)["exit_code"] == 0
        babysit.submit(job, {"message": "Fix", "patch": ADD.patch})
    else:
        babysit.call(job, "write_file", path="calc.py", text=CALC.replace("a - b", "a + b"))
        babysit.submit(job, {"message": "Fix"})
    (file,) = patches.parse(Fix.objects.get().patch)
    assert (file.removed, file.added) == (("    total = a - b\r",), ("    total = a + b\r",))
    assert replayed(approver, pull, tmp_path, "fix.patch") == 0

    link = approver.scope(pull).soup.find("a", string="Download the patch")
    git = ["git", "-C", tmp_path / "clone"]
    subprocess.run([*git, "checkout", "-q", pull.head], check=True)
    subprocess.run([*git, "apply", "--whitespace=nowarn"], input=approver.client.get(link["href"]).content, check=True)
    right = WINDOWS.replace("a - b", "a + b").encode()
    assert (tmp_path / "clone/calc.py").read_bytes() == right

    approver.approve(pull)
    babysit.sync()
    assert pull.repository.bare.run("cat-file", "blob", f"{pull.head}:calc.py") == right


def test_a_flip_written_with_lf_turns_a_proof_of_a_windows_file(babysit, pull, approver, tmp_path):
    pull.push({"calc.py": WINDOWS})
    DOUBLE.raise_on(pull)
    babysit.watch(pull)
    assert babysit.prove(babysit.finding(pull, "Twice"), DOUBLE.proof)["flipped"]
    assert replayed(approver, pull, tmp_path, "flip.patch") == 1


def test_a_proofs_crs_survive_its_form(babysit, pull, approver):
    pull.push({"calc.py": WINDOWS})
    DOUBLE.raise_on(pull)
    babysit.watch(pull)
    finding = babysit.finding(pull, "Twice")
    flip = DOUBLE.proof["flip"].replace("* 2\n", "* 2\r\n")
    files = DOUBLE.proof["files"] | {"rows.csv": "a\r\nb\r\n", "old.txt": "a\rb"}
    babysit.prove(finding, DOUBLE.proof | {"flip": flip, "files": files})
    page = approver.open(f"/-/findings/{finding}/proof/")
    for area in page.soup.select("textarea"):  # as a browser reads them
        area.string = area.text.replace("\r\n", "\n").replace("\r", "\n").replace("a\nb\n", "a\nb\nc\n")
    page.press("Save")
    babysit.sync()
    saved = Proof.objects.latest("pk")
    assert (saved.flip, saved.files) == (flip, files | {"rows.csv": "a\r\nb\r\nc\r\n"})
    assert saved.verdicts.latest("pk").flipped
