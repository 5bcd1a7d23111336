"""Claims about released packages, each turned into a pull request and judged by its proof."""

import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from babysit.demo.github import LocalGitHub, Pull
from scripts.benchmarks import harness
from tests.support.sample import BOT

TRUE_OUTCOME = {"real": "reproduced", "false": "not_reproduced", "already_fixed": "already_fixed"}


def run(folder: Path) -> bool:
    cases, right = harness.rows(folder / "claims.jsonl"), 0
    with harness.stand_ins() as (babysit, hub):
        for case in cases:
            pull = as_pull(hub, case)
            babysit.run("watch", pull.url)
            babysit.run("sync", pull.url)
            ruling = babysit.prove(babysit.status(pull)["findings"][0]["id"], case["proof"])
            right += (correct := babysit.outcomes(pull) == [TRUE_OUTCOME[case["truth"]]])
            print(
                f"{case['id']:<38}{ruling['outcome']:<16}{'' if correct else 'WRONG: ' + ruling['reason']}", flush=True
            )
    return harness.report("True outcomes", f"{right} of {len(cases)}", right == len(cases), "all")


def as_pull(hub: LocalGitHub, case: dict[str, Any]) -> Pull:
    files = release(case, case["version"])
    pull = hub.repository(f"sample/{case['id']}").open_pull(f"Import {case['package']}", files)
    pull.thread(BOT, case["path"], case["line"], case["comment"])
    if case["truth"] == "already_fixed":
        pull.push(dict.fromkeys(files) | release(case, case["fixed_version"]), "Take the next release")
    return pull


def release(case: dict[str, Any], version: str) -> dict[str, bytes]:
    pip = [sys.executable, "-m", "pip", "download", "--no-deps", "--only-binary", ":all:"]
    command = {
        "pypi": [*pip, f"{case['package']}=={version}"],
        "npm": ["npm", "pack", "--ignore-scripts", f"{case['package']}@{version}"],
    }[case["registry"]]
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=300)
        (archive,) = Path(folder).iterdir()
        if case["registry"] == "pypi":
            with zipfile.ZipFile(archive) as wheel:
                return {name: wheel.read(name) for name in wheel.namelist() if not name.endswith("/")}
        with tarfile.open(archive) as tar:
            return {each.name.partition("/")[2]: tar.extractfile(each).read() for each in tar if each.isfile()}
