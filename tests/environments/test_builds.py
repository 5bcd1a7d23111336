"""Each tree gets its own build, and no run sees another's."""

import io
import json
import os
import subprocess
import tarfile
import zipfile

from babysit.environments import outputs
from babysit.environments.models import Run
from babysit.proofs import replay
from babysit.proofs.models import Proof
from babysit.pulls.models import Repository
from tests.support import sample
from tests.support.recipes import logs, prove, prove_and_fix, run_on_head

EXTENSION = """\
#include <Python.h>

static PyObject *add(PyObject *self, PyObject *args) {
    long a, b;
    return PyArg_ParseTuple(args, "ll", &a, &b) ? PyLong_FromLong(a + b) : NULL;
}

static PyMethodDef methods[] = {{"add", add, METH_VARARGS, ""}, {NULL}};
static struct PyModuleDef module = {PyModuleDef_HEAD_INIT, "calc", NULL, -1, methods};
PyMODINIT_FUNC PyInit_calc(void) { return PyModule_Create(&module); }
"""
SETUP = "from setuptools import Extension, setup\nsetup(name='calc', ext_modules=[Extension('calc', ['calc.c'])])\n"
PROOF = sample.proof("add(2, 3)", 5, command="python proof.py")


def what_each_run_saw():
    """By label, what its proofs printed first."""
    proofs = Run.objects.exclude(markers=[]).exclude(label__in=("control", "error"))
    return {(run.label, run.commit, run.output.split()[0]) for run in proofs}


def check_that_no_build_was_stale(pull, before, base):
    fixed = pull.head
    assert what_each_run_saw() == {
        ("head", before, "-1"),
        ("base", base, "5"),
        ("fixed", before, "5"),
        ("verify", fixed, "5"),
        ("head", fixed, "5"),
    }
    assert not any("IS_" in run.output for run in Run.objects.filter(label="control"))
    # The head and its control; then the base, which is the fix's tree too, and its control.
    assert Run.objects.filter(label="build").count() == 4


def test_a_c_extension(babysit, approver, hub, either_sandbox, kept_tools):
    repo = hub.repository("acme/calc", {"setup.py": SETUP, "calc.c": EXTENSION, ".python-version": "3.12"})
    wrong = EXTENSION.replace("a + b", "a - b")
    pull = repo.open_pull("Tidy", {"calc.c": wrong})
    before = pull.head
    prove_and_fix(babysit, approver, pull, "calc.c", PROOF, sample.diff("calc.c", wrong, EXTENSION))
    check_that_no_build_was_stale(pull, before, repo.head)


SOURCE = "exports.add = (a, b) => a + b;\n"
WORKSPACE = {
    "package.json": json.dumps({"workspaces": ["packages/*"]}),
    "packages/calc/package.json": json.dumps(
        {
            "name": "calc",
            "main": "dist/index.js",
            "scripts": {"build": "node --check src.js && install -D src.js dist/index.js"},
        }
    ),
    "packages/calc/src.js": SOURCE,
    "packages/app/package.json": json.dumps({"name": "app", "dependencies": {"calc": "*"}}),
}
NODE_PROOF = {
    "files": {
        "packages/app/proof.js": "const got = require('calc').add(2, 3);\n"
        "console.log(String(got), got === 5 ? 'IS_' + 'RIGHT' : 'IS_' + 'WRONG');\n"
        "process.exitCode = got === 5 ? 0 : 1;\n"
    },
    "command": "node packages/app/proof.js",
}
PATH, WRONG = "packages/calc/src.js", SOURCE.replace("a + b", "a - b")


def test_a_workspace_package(babysit, approver, hub, either_sandbox):
    repo = hub.repository("acme/calc", WORKSPACE)
    pull = repo.open_pull("Tidy", {PATH: WRONG})
    before = pull.head
    prove_and_fix(babysit, approver, pull, PATH, NODE_PROOF, sample.diff(PATH, WRONG, SOURCE))
    check_that_no_build_was_stale(pull, before, repo.head)


GENERATED = {
    ".babysit.toml": "build = 'python3 -S -m py_compile source.py && cp source.py calc.py'",
    "source.py": sample.CALC,
    "calc.py": sample.CALC,  # committed, and stale as soon as the source changes
}


def test_a_flip_whose_build_fails_shows_nothing_though_an_old_output_is_committed(babysit, hub):
    right = sample.CALC.replace("a - b", "a + b")
    pull = hub.repository("acme/calc", GENERATED).open_pull("Mend", {"source.py": right})
    proof = sample.ADD.proof | {"target": "notes.txt", "flip": sample.patch("a + b", "a +", "source.py", right)}
    assert prove(babysit, pull, "source.py", proof)["outcome"] == "unable"
    flip = Run.objects.get(label="flip")
    assert ("IS_WRONG" in flip.output, flip.unbuilt) == (True, True)


def test_a_head_that_does_not_build_names_the_cause_and_is_tried_again_after_a_push(babysit, approver, hub):
    files = GENERATED | {"calc.py": None}
    pull = hub.repository("acme/calc", files).open_pull("Break", {"source.py": "def add(:\n"})
    ruling = prove(babysit, pull, "source.py", sample.ADD.proof)
    assert ruling["outcome"] == "unable"
    assert ruling["reason"].startswith(
        "The build failed at `python3 -S -m py_compile source.py && cp source.py calc.py`"
    )
    assert "SyntaxError" in babysit.reasons(pull)["environment"]
    assert "See the build's log" in approver.open(Run.objects.filter(label="head").first().get_absolute_url()).text
    pull.push({"source.py": sample.CALC + "# Mended.\n"})
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"], logs()


def test_a_control_runs_even_though_its_build_fails(babysit, hub):
    pull = hub.repository("acme/calc", GENERATED).open_pull("Note", {"source.py": "LIMIT = 0\n"})
    ruling = prove(babysit, pull, "source.py", {"command": "echo IS_$(echo WRONG); exit 1"})
    assert "The control gave a verdict" in ruling["reason"]


def test_a_tripwire_is_built_with_its_tree_and_does_nothing_in_the_build(babysit, hub):
    build = "build = 'python3 -SBc \"import source; source.add(1, 1)\" && cp source.py calc.py'"
    files = GENERATED | {".babysit.toml": build, "calc.py": None}
    pull = hub.repository("acme/calc", files).open_pull("Note", {"notes.txt": ""})
    assert prove(babysit, pull, "source.py", sample.ADD.proof)["outcome"] == "reproduced", logs()
    finding = babysit.finding(pull, "wrong")
    assert "never tripped" in babysit.prove(finding, sample.HALF.proof)["reason"]
    assert babysit.prove(finding, sample.ADD.proof)["outcome"] == "reproduced"


def test_a_version_from_git(babysit, hub):
    pyproject = """\
[build-system]
requires = ["hatchling", "hatch-vcs"]
build-backend = "hatchling.build"
[project]
name = "calc"
dynamic = ["version"]
scripts = {calc = "calc:main"}
[tool.hatch]
version.source = "vcs"
build.hooks.vcs.version-file = "src/calc/_version.py"
"""
    module = "from calc._version import version\n\n\ndef main():\n    print(version)\n"
    repo = hub.repository("acme/calc", {"pyproject.toml": pyproject, "src/calc/__init__.py": module})
    repo.git("tag", "v2.3.0", "main")
    babysit.watch(repo.open_pull("Note", {"notes.txt": ""}))
    assert run_on_head("calc").output.startswith("2.3.1.dev1+g"), logs()


def test_a_working_copy_has_a_git_of_its_own_with_no_history_remote_or_credential(babysit, hub, pull):
    babysit.watch(pull)
    script = "git status --short; git remote; git rev-list --count HEAD; git commit -q --allow-empty -m a && echo done"
    assert run_on_head(f"{script}; grep -rlF {hub.token} .git ~").output == "1\ndone\n"


def test_django_gets_its_static_files(babysit, repo):
    settings = """\
SECRET_KEY, STATIC_URL, STATIC_ROOT, STATICFILES_DIRS = "sample", "/s/", "collected", ["assets"]
INSTALLED_APPS = ["django.contrib.staticfiles"]
STORAGES = {"staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.ManifestStaticFilesStorage"}}
"""
    manage = "import os, django.core.management as m\nos.environ['DJANGO_SETTINGS_MODULE'] = 'settings'\n"
    files = {"requirements.txt": "django<6", "settings.py": settings, "assets/a.css": ""}
    babysit.watch(repo.open_pull("Add a site", files | {"manage.py": manage + "m.execute_from_command_line()"}))
    shown = run_on_head(
        "python manage.py shell -v0 -c 'import django.templatetags.static as s; print(s.static(\"a.css\"))'"
    )
    assert shown.output == "/s/a.d41d8cd98f00.css\n"


def test_an_install_and_a_build_use_the_disk_up_to_its_limit(babysit, repo, settings):
    settings.RUN_MEMORY_MB, settings.DISK_MB = 64, 200
    write = "head -c {}M /dev/zero >big && sleep 0.3 && rm big"
    repo.commit({".babysit.toml": f"setup = '{write.format(100)}'\nbuild = 'head -c 300M /dev/zero >big'"})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    assert run_on_head("true").note == "The build reached its limit on disk, which BABYSIT_DISK_MB sets."


def test_no_link_or_pipe_that_a_run_left_is_read(tmp_path):
    (work := tmp_path / "work").mkdir()
    (tmp_path / "private").mkdir()
    (tmp_path / "private" / "secret").write_text("canary")
    (work / "folder").symlink_to(tmp_path / "private")
    (work / "file").symlink_to(tmp_path / "private" / "secret")
    os.mkfifo(work / "pipe")
    outputs.pack(work, {}, tmp_path / "built.tar")
    with tarfile.open(tmp_path / "built.tar") as tar:
        assert {(member.name, member.issym()) for member in tar} == {("folder", True), ("file", True)}
    assert outputs.reports(work) == []


def test_a_replay_builds_too_and_asks_before_it_uses_a_service(babysit, hub, tmp_path):
    repo = hub.repository("acme/calc", GENERATED | {"calc.py": None})
    prove(babysit, pull := repo.open_pull("Note", {"notes.txt": ""}), "source.py", sample.ADD.proof)
    subprocess.run(["git", "clone", "-q", repo.bare.path, tmp_path / "clone"], check=True)

    def replayed():
        zipfile.ZipFile(io.BytesIO(replay.bundle(Proof.objects.get()))).extractall(tmp_path)
        (script,) = tmp_path.glob("proof-*/replay.sh")
        done = subprocess.run(["bash", script, pull.head], cwd=tmp_path / "clone", capture_output=True, text=True)
        return done.returncode, done.stdout + done.stderr

    code, said = replayed()
    assert (code, "The proof fails." in said) == (1, True)
    Repository.objects.update(services="redis")
    code, said = replayed()
    assert (code, "SERVICES_ARE_DISPOSABLE" in said, "IS_WRONG" in said) == (2, True, False)
