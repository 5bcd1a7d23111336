"""What a verdict costs over running its command in Docker three times."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from django.conf import settings

from babysit.demo.github import LocalGitHub
from babysit.proofs import trials
from babysit.proofs.models import Proof
from scripts.benchmarks import harness
from tests.support import sample
from tests.support.driver import Babysit

RUNS = 3  # two of the proof, and the control
PROOF = sample.proof("double(-2)", -4, command="python3 proof.py")
PROJECT = sample.BRANCH | {"requirements.txt": "inflection==0.5.1\n"}  # so that the cache of dependencies takes part
TARGETS = {0: 1.5, 10_000: 3.0}  # by the number of further files


def run() -> bool:
    image = os.environ.get("BABYSIT_TEST_IMAGE")
    if not (image and shutil.which("docker")):
        sys.exit("This needs Docker, and BABYSIT_TEST_IMAGE naming an image with Python. See scripts/test-docker.")
    settings.SANDBOX, settings.IMAGE = "docker", image
    with harness.stand_ins() as (babysit, hub):
        met = [compare(babysit, hub, padding, most) for padding, most in TARGETS.items()]
    return all(met)


def compare(babysit: Babysit, hub: LocalGitHub, padding: int, most: float) -> bool:
    files = PROJECT | {f"lib/{n // 100}/m{n}.py": f"VALUE = {n}\n" * 80 for n in range(padding)}
    proof = proven(babysit, hub, f"sample/files-{padding}", files)
    with tempfile.TemporaryDirectory() as folder:
        for name, text in (sample.BRANCH | PROOF["files"]).items():
            Path(folder, name).write_text(text)
        ours, bare = harness.medians(lambda: verdict(proof), lambda: bare_runs(folder))
    name = f"A warm verdict on {len(files):,} files"
    figure = f"{ours:.2f} s against {bare:.2f} s bare, {ours / bare:.2f}x"
    return harness.report(name, figure, ours <= most * bare, f"within {most:g}x")


def proven(babysit: Babysit, hub: LocalGitHub, repository: str, files: dict[str, str]) -> Proof:
    """The first verdict, which is not timed, fetches the code and installs the dependencies."""
    pull = hub.repository(repository, files | {"calc.py": ""}).open_pull("Add arithmetic", sample.BRANCH)
    sample.DOUBLE.raise_on(pull)
    babysit.watch(pull)
    babysit.prove(babysit.finding(pull, sample.DOUBLE.comment), PROOF)
    return Proof.objects.latest("pk")


def verdict(proof: Proof) -> None:
    judged = trials.judge(proof, proof.finding.pull.head)
    if (judged.verdict.outcome, len(judged.runs)) != ("not_reproduced", RUNS):
        sys.exit(f"The verdict was {judged.verdict.outcome}, after {len(judged.runs)} runs. {judged.verdict.reason}")


def bare_runs(folder: str) -> None:
    """With the files mounted and no limits: the least that Docker can do."""
    command = ["docker", "run", "--rm", "--network=none", f"--volume={folder}:/work:ro", "--workdir=/work"]
    for _ in range(RUNS):
        subprocess.run([*command, settings.IMAGE, "sh", "-c", PROOF["command"]], check=True, capture_output=True)
