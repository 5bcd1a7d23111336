"""Every route of the console, found from its URLconf so that a new one cannot be forgotten."""

import itertools
import re

from django.urls import URLResolver, get_resolver

from babysit.agents.models import Job
from babysit.environments.models import Run, Screenshot
from babysit.findings.models import Finding
from babysit.merges.models import Merge
from babysit.proofs.models import Fix, Proof
from babysit.pulls import access
from babysit.pulls.models import Pull

MODELS = {"findings": Finding, "runs": Run, "fixes": Fix, "jobs": Job, "proofs": Proof, "screenshots": Screenshot}
MODELS |= {"merges": Merge}
OPEN = ("/healthz", "/accounts/login/", "/-/join/sample/")
FOR_GITHUB = (
    "/accounts/login/github/",
    "/accounts/login/github/callback/",
    "/-/hook/",
)  # open, with checks of their own


def paths(pull=None):
    pull = Pull.objects.get(pk=pull) if pull else Pull.objects.earliest("pk")
    Screenshot.objects.get_or_create(run=Run.objects.earliest("pk"), kind="image/png", width=1, height=1)
    pull.job_logs.get_or_create(number=0, name="sample", text="<script>x()</script>")
    if not Merge.objects.exists():
        _merge_with_itself(pull)
    for route in _walk(get_resolver().url_patterns, "/"):
        if route in FOR_GITHUB:
            continue
        model = MODELS.get([*route.split("/"), ""][2])
        values = {"owner": ["acme"], "name": ["widgets"], "number": [1], "secret": ["sample"], "check": [0]}
        values |= {"pk": [model.objects.earliest("pk").pk] if model else []}
        names = re.findall(r"<\w+:(\w+)>", route)
        assert all(values[name] for name in names), f"{route} needs sample values"
        for chosen in itertools.product(*(values[name] for name in names)):
            yield re.sub(r"<.*?>", "{}", route).format(*chosen)


def _merge_with_itself(pull):
    resolution = pull.resolutions.create(job=Job.objects.earliest("pk"), message="Sample")
    tree = access.mirror(pull, pull.head).tree(pull.head)
    pull.merges.create(resolution=resolution, head=pull.head, base=pull.head, tree=tree, result="passed")


def _walk(patterns, prefix):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from _walk(each.url_patterns, prefix + str(each.pattern))
        else:
            yield prefix + str(each.pattern)
