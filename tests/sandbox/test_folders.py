"""The host's folders that a request brings along: tools, a working copy, reports and the scratch folder."""

import os
import shutil
import stat
import tempfile
from pathlib import Path

import pytest

from babysit.sandbox.choose import choose
from babysit.sandbox.kit import TOOLS
from babysit.sandbox.values import Request, SandboxError

LOCK = "mkdir locked; echo kept >locked/file; chmod 0 locked/file locked ."


def owners_rights(path):
    """Root reads anything, so only the mode shows what an ordinary user could do."""
    return stat.filemode(path.stat().st_mode)[1:4]


def test_a_tool_can_be_run_and_keeps_its_owner(run, name, tool):
    place = tool if name == "process" else TOOLS / "greeter-1.2"

    assert run(f"'{place}/greet'", tools={"greeter-1.2": tool}).output == "hello\n"
    assert {path.stat().st_uid for path in (tool, tool / "greet")} == {os.geteuid()}


def test_a_given_working_copy_is_filled_and_left_in_place(run, archive, folder, traces):
    work = folder("work")

    result = run(f"setsid {traces.sleep} & sleep 0.1; cp source built", archive({"source": "text"}), work=work)

    assert result.exit_code == 0
    assert (work / "built").read_text() == "text"
    assert traces.all() == []


@pytest.mark.parametrize("ending", ["true", "yes | head -c 1M; sleep 60"], ids=["finished", "stopped"])
@pytest.mark.parametrize("option", ["work", "reports"])
def test_what_a_run_leaves_can_be_read_and_deleted(run, folder, option, ending):
    left = folder(option)

    run(f'cd "${option.upper()}"; {LOCK}; {ending}', limits={"output": 1000}, **{option: left})

    assert [owners_rights(left / path) for path in (".", "locked", "locked/file")] == ["rwx", "rwx", "r--"]
    assert (left / "locked" / "file").read_text() == "kept\n"
    shutil.rmtree(left)


def test_a_link_that_a_run_leaves_unlocks_nothing_else(run, folder):
    outside = folder("outside")
    outside.chmod(0o500)

    run(f"ln -s '{outside}' link", work=folder("work"))

    assert owners_rights(outside) == "r-x"


def test_reports_are_named_only_when_asked_for(run):
    assert run("echo ${REPORTS-none}").output == "none\n"


@pytest.mark.parametrize("name", ["bubblewrap", "docker"])
@pytest.mark.parametrize(("option", "in_memory"), [("reports", 4), ("work", 0), ("installing", 0)])
def test_only_an_install_or_a_build_keeps_its_files_on_disk(run, folder, option, in_memory):
    given = folder(option)
    own = "$WORK $HOME /tmp /var/tmp"
    command = f"for f in {own}; do touch $f/new && stat -c %d $f; done; stat -c %d $DEPS"

    *devices, disk = run(command, **{option: option == "installing" or given}).output.split()

    assert len(devices) == 4
    assert sum(device != disk for device in devices) == in_memory


def test_runs_keep_to_the_scratch_folder(name, image, data, folder, tool, monkeypatch):
    scratch = data / "not yet" / "scratch"
    monkeypatch.setattr(tempfile, "tempdir", str(data / "missing"))
    seen = []

    def look(_output):
        seen.extend(path.name for path in scratch.glob("*/home/*"))
        (tool / "seen").touch()

    place = tool if name == "process" else TOOLS / "signal"
    command = f"touch ~/mine; echo ready; until [ -e '{place}/seen' ]; do sleep 0.05; done"
    request = Request(command=command, archives=(), image=image, work=folder("work"), tools={"signal": tool})
    result = choose(name, hide=[data], scratch=scratch).run(request, look)

    assert result.exit_code == 0
    assert seen == ["mine"]
    assert list(scratch.iterdir()) == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"tools": {"../etc": Path("/usr")}}, "tool's name"),
        ({"tools": {"..": Path("/usr")}}, "tool's name"),
        ({"tools": {"gone": Path("/no/such")}}, "no folder /no/such"),
        ({"work": Path("/no/such")}, "no folder /no/such"),
        ({"reports": Path("/no/such")}, "no folder /no/such"),
        ({"hosts": ("db\n127.0.0.2 other",)}, "host's name"),
        ({"hosts": ("",)}, "host's name"),
    ],
)
def test_a_bad_name_or_a_missing_folder_is_refused(run, options, complaint):
    with pytest.raises(SandboxError, match=complaint):
        run("true", **options)
