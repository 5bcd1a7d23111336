"""What only REST can say about CI: workflow runs, branch rules, and checks for a restricted token.

A token or a server may lack any of these endpoints, so a refusal means "none". A failure is still a failure.
"""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from urllib.parse import quote

from babysit.github import attempts, parse
from babysit.github.client import Client, Json
from babysit.github.errors import NotFound, Refused
from babysit.github.parse import dig
from babysit.github.values import Check, RequiredCheck, Rules, WorkflowRun

_ANY_APP = -1


def workflow_runs(client: Client, repository: str, head: str) -> tuple[WorkflowRun, ...]:
    items = _list(client, f"/repos/{repository}/actions/runs?head_sha={head}", "workflow_runs")
    return tuple(parse.rest_run(item) for item in items if item.get("head_sha", head) == head)


def visible_checks(client: Client, repository: str, head: str, runs: Iterable[WorkflowRun]) -> list[Check]:
    """Actions jobs and commit statuses: all that a token without the Checks API can see."""
    jobs = [parse.rest_job(item, run) for run in runs for item in _latest_jobs(client, repository, run.number)]
    # Not kept, since a scanner's status may quote a secret.
    statuses = _list(client, f"/repos/{repository}/commits/{head}/status", "statuses", keep=False)
    return [*jobs, *map(parse.rest_status, statuses)]


def with_replaced_marked(client: Client, repository: str, checks: Sequence[Check]) -> tuple[Check, ...]:
    """Checks of one name in one run are attempts of one job, or jobs of a matrix. Only the run's own list tells."""
    namesakes = defaultdict(list)
    for check in checks:
        if check.run:
            namesakes[check.run, check.name].append(check)
    latest: dict[int, list[Json]] = {}
    replaced: set[int] = set()
    for (run, _), alike in namesakes.items():
        all_passed = all(check.conclusion in attempts.PASSED for check in alike)
        if len(alike) == 1 or all_passed:
            continue
        if run not in latest:
            latest[run] = _latest_jobs(client, repository, run)
        replaced |= _replaced(alike, latest[run])
    return tuple(replace(check, replaced=check.number in replaced) for check in checks)


def _replaced(alike: Sequence[Check], latest_jobs: Sequence[Json]) -> set[int]:
    if not latest_jobs:  # refused, or a new attempt is still queued
        return set()
    seen = {check.number for check in alike}
    current = {job["id"] for job in latest_jobs if job["name"] == alike[0].name}
    if not current:  # reports that a job posted, and no jobs themselves
        return seen - {max(seen)}
    began_since_read = not current <= seen
    return set() if began_since_read else seen - current


def _latest_jobs(client: Client, repository: str, run: int) -> list[Json]:
    return _list(client, f"/repos/{repository}/actions/runs/{run}/jobs", "jobs")


def rules(client: Client, repository: str, branch: str, update_rule: Json | None) -> Rules:
    branch = quote(branch, safe="")
    sources = [_from_ruleset(rule) for rule in _list(client, f"/repos/{repository}/rules/branches/{branch}")]
    sources.append(_from_update_rule(update_rule))
    summary = _object(client, f"/repos/{repository}/branches/{branch}")
    if summary.get("protected"):
        sources.append(_from_protection(summary.get("protection")))
        sources.append(_from_protection(client.rest_if_allowed(f"/repos/{repository}/branches/{branch}/protection")))
    return _union(sources)


def with_those_of_the_head(rules: Rules, ref: Json | None) -> Rules:
    """Only what it says of commits."""
    kinds = {rule["type"] for rule in parse.nodes(dig(ref, "rules"))}
    by_ruleset = Rules(signatures="REQUIRED_SIGNATURES" in kinds, linear_history="REQUIRED_LINEAR_HISTORY" in kinds)
    return _union([rules, by_ruleset, _from_update_rule(dig(ref, "refUpdateRule"))])


def _from_ruleset(rule: Json) -> Rules:
    given = rule.get("parameters") or {}
    checks = given.get("required_status_checks") or ()
    return Rules(
        checks=tuple(_required(check["context"], check.get("integration_id")) for check in checks),
        dismisses_stale_approvals=bool(given.get("dismiss_stale_reviews_on_push")),
        last_push_needs_approval=bool(given.get("require_last_push_approval")),
        threads_must_be_resolved=bool(given.get("required_review_thread_resolution")),
        signatures=rule.get("type") == "required_signatures",
        linear_history=rule.get("type") == "required_linear_history",
    )


def _from_update_rule(rule: Json | None) -> Rules:
    return Rules(
        checks=tuple(_required(name) for name in dig(rule, "requiredStatusCheckContexts") or () if name),
        threads_must_be_resolved=bool(dig(rule, "requiresConversationResolution")),
        signatures=bool(dig(rule, "requiresSignatures")),
        linear_history=bool(dig(rule, "requiresLinearHistory")),
    )


def _from_protection(protection: Json | None) -> Rules:
    required = dig(protection, "required_status_checks") or {}
    if required.get("enforcement_level") == "off":
        required = {}
    reviews = dig(protection, "required_pull_request_reviews")
    return Rules(
        checks=(
            *(_required(check["context"], check.get("app_id")) for check in required.get("checks") or ()),
            *map(_required, required.get("contexts") or ()),
        ),
        dismisses_stale_approvals=bool(dig(reviews, "dismiss_stale_reviews")),
        last_push_needs_approval=bool(dig(reviews, "require_last_push_approval")),
        threads_must_be_resolved=bool(dig(protection, "required_conversation_resolution", "enabled")),
        signatures=bool(dig(protection, "required_signatures", "enabled")),
        linear_history=bool(dig(protection, "required_linear_history", "enabled")),
    )


def _required(name: str, app_id: int | None = None) -> RequiredCheck:
    return RequiredCheck(name=name, app_id=None if app_id == _ANY_APP else app_id)


def _union(sources: list[Rules]) -> Rules:
    checks = dict.fromkeys(check for source in sources for check in source.checks)
    pinned = {check.name for check in checks if check.app_id}
    return Rules(
        checks=tuple(check for check in checks if check.app_id or check.name not in pinned),
        dismisses_stale_approvals=any(source.dismisses_stale_approvals for source in sources),
        last_push_needs_approval=any(source.last_push_needs_approval for source in sources),
        threads_must_be_resolved=any(source.threads_must_be_resolved for source in sources),
        signatures=any(source.signatures for source in sources),
        linear_history=any(source.linear_history for source in sources),
    )


def _list(client: Client, path: str, key: str | None = None, *, keep: bool = True) -> list[Json]:
    with suppress(NotFound, Refused):
        return client.rest_list(path, key, keep=keep)
    return []


def _object(client: Client, path: str) -> Json:
    with suppress(NotFound, Refused):
        return client.rest("GET", path) or {}
    return {}
