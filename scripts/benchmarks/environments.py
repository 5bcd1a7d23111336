"""What PostgreSQL adds to a warm verdict, and what a second pull request installs."""

from functools import partial

from django.conf import settings

from babysit.demo.github import LocalGitHub
from babysit.environments.models import Run
from babysit.proofs.models import Proof
from scripts.benchmarks import harness
from scripts.benchmarks.sandbox import PROJECT, PROOF, RUNS, proven, verdict
from tests.support import sample
from tests.support.driver import Babysit
from tests.support.recipes import WORKFLOW

MOST_SECONDS = 2
JOB = "on: pull_request\njobs:\n  test:\n    services: {%s}\n    steps: [{run: python -m unittest}]\n"


def run() -> bool:
    settings.SANDBOX = "bubblewrap"
    with harness.stand_ins() as (babysit, hub):
        plain = proven(babysit, hub, "sample/plain", PROJECT | {WORKFLOW: JOB % ""})
        served = proven(babysit, hub, "sample/served", PROJECT | {WORKFLOW: JOB % "db: {image: 'postgres:16'}"})
        return all([database_cost(plain, served), second_pull_request(babysit, hub)])


def database_cost(plain: Proof, served: Proof) -> bool:
    if Run.objects.filter(label="services", exit_code=0).count() != 1:
        raise SystemExit("PostgreSQL was not set up.")
    without, with_it = harness.medians(partial(verdict, plain), partial(verdict, served))
    added = (with_it - without) / RUNS
    figure = f"{added:.2f} s more per run ({with_it:.2f} s against {without:.2f} s, {with_it / without:.1f}x)"
    return harness.report("A warm verdict with PostgreSQL", figure, added <= MOST_SECONDS, f"{MOST_SECONDS} s")


def second_pull_request(babysit: Babysit, hub: LocalGitHub) -> bool:
    def installed() -> int:
        tools = list(settings.HOME.glob("cache/tools/*/complete"))
        return len(tools) + Run.objects.filter(label__in=["set-up", "services"]).count()

    before = installed()
    pull = hub.find("sample/served").open_pull("Add more", {"calc.py": f"{sample.CALC}# More.\n"})
    sample.DOUBLE.raise_on(pull)
    babysit.watch(pull)
    outcome = babysit.prove(babysit.finding(pull, sample.DOUBLE.comment), PROOF)["outcome"]
    added = installed() - before
    met = (added, outcome) == (0, "not_reproduced")
    return harness.report("A second pull request", f"{added} installs, {outcome}", met, "none")
