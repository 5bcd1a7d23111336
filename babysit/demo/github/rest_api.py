"""/api/v3. Any write that has no route here is recorded as a violation."""

import hashlib
import re
from collections.abc import Callable
from urllib.parse import urlencode

from babysit.demo.github import signatures
from babysit.demo.github.checks import CheckRun, Results, Run
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository
from babysit.demo.github.state import State, Write
from babysit.demo.github.wire import REST, Json, Request, Response, refuse, respond, stamp

MAX_BODY = 65_536
MAX_TITLE = 256
Handler = Callable[..., Response]
_routes: list[tuple[str, str, str, Handler]] = []


def answer(hub: State, request: Request) -> Response:
    """Whatever the answer, it is charged, unless it is that nothing has changed."""
    with hub.lock:
        if not hub.caller.quotas["core"].spend(0):
            raise refuse(403, "API rate limit exceeded.")
    is_free = False
    try:
        response = _dispatch(hub, request)
        if request.method == "GET" and response.status == 200:
            tag = _etag(request, response)
            is_free = request.headers.get("If-None-Match") == tag
            response = Response(304) if is_free else response
            response.headers["ETag"] = tag
        return response
    finally:
        if not is_free:
            with hub.lock:
                hub.caller.quotas["core"].spend(1)
                hub.charged.append(str(request))


def _etag(request: Request, response: Response) -> str:
    """As on GitHub, it depends on the token, and covers the body but not the link to the next page."""
    token = request.headers.get("Authorization", "").encode()
    return f'W/"{hashlib.sha256(token + response.body).hexdigest()}"'


def _dispatch(hub: State, request: Request) -> Response:
    where = re.fullmatch(rf"{REST}/(?:repos/([^/]+/[^/]+)|repositories/(\d+))(.*)", request.path)
    name, number, rest = where.groups() if where else ("", "", "")
    for method, pattern, permission, handler in _routes:
        if where and method == request.method and (found := re.fullmatch(pattern, rest)):
            if not (repo := hub.find(name or number)):
                raise refuse(404, "Not Found")
            if name and name.lower() != repo.name.lower():
                return _moved(repo, request, rest)
            hub.caller.require(permission, "write" if request.is_write else "read")
            return handler(hub, repo, request, *found.groups())
    if request.is_write:
        hub.violations.append(str(request))
    raise refuse(404, "Not Found")


def _route(method: str, pattern: str, permission: str) -> Callable[[Handler], Handler]:
    def register(handler: Handler) -> Handler:
        _routes.append((method, pattern, permission, handler))
        return handler

    return register


# Reads


@_route("GET", "", "metadata")
def _repository(hub: State, repo: Repository, request: Request) -> Response:
    return respond({"full_name": repo.name, "private": repo.is_private})


@_route("GET", "/rules/branches/main", "metadata")
def _rules(hub: State, repo: Repository, request: Request) -> Response:
    checks = [
        {"context": each} if isinstance(each, str) else {"context": each[0], "integration_id": each[1]}
        for each in repo.required_checks
    ]
    parameters: dict[str, Json] = {
        "required_status_checks": {"required_status_checks": checks},
        "pull_request": {
            "dismiss_stale_reviews_on_push": repo.dismisses_stale_approvals,
            "require_last_push_approval": repo.last_push_needs_approval,
            "required_review_thread_resolution": repo.threads_must_be_resolved,
        },
    }
    rules = [{"type": kind, "parameters": given} for kind, given in parameters.items() if any(given.values())]
    if "main" in repo.signed_branches:
        rules.append({"type": "required_signatures"})
    if repo.wants_linear_history:
        rules.append({"type": "required_linear_history"})
    return _page(repo, request, rules)


@_route("GET", "/branches/([^/]+)", "contents")
def _branch(hub: State, repo: Repository, request: Request, name: str) -> Response:
    tip = repo.head if name == "main" else repo.bare.branches().get(name)
    if not tip:
        raise refuse(404, "Branch not found")
    protected = name == "main" and bool(repo.protected_checks)
    required = {"enforcement_level": "everyone" if protected else "off", "contexts": repo.protected_checks}
    protection = {"enabled": protected, "required_status_checks": required}
    return respond({"name": name, "commit": {"sha": tip}, "protected": protected, "protection": protection})


@_route("GET", "/pulls", "pull_requests")
def _pulls(hub: State, repo: Repository, request: Request) -> Response:
    state = request.query.get("state", "open")
    by_update = request.query.get("sort") == "updated"
    with hub.lock:
        pulls = sorted(repo.pulls, key=lambda pull: pull.updated_at.timestamp() if by_update else pull.number)
        items = [_pull_json(pull) for pull in reversed(pulls) if not pull.unreadable]
    items = [item for item in items if request.query.get("base") in (None, item["base"]["ref"])]
    items = [item for item in items if request.query.get("head") in (None, item["head"]["label"])]
    return _page(repo, request, [item for item in items if state in ("all", item["state"])])


@_route("GET", "/issues", "issues")
def _issues(hub: State, repo: Repository, request: Request) -> Response:
    theirs = [issue for issue in reversed(repo.issues) if request.query.get("creator") in (None, issue.author)]
    return _page(repo, request, [{"html_url": issue.url, "body": issue.body} for issue in theirs])


@_route("GET", "/collaborators/([^/]+)/permission", "metadata")
def _permission(hub: State, repo: Repository, request: Request, login: str) -> Response:
    _require(repo.is_writable)
    role = repo.role_of(login)
    permission = {"maintain": "write", "triage": "read"}.get(role, role)
    return respond({"permission": permission, "role_name": role, "user": {"id": hub.account_number(login)}})


@_route("GET", r"/git/commits/(\w+)", "contents")
def _commit(hub: State, repo: Repository, request: Request, sha: str) -> Response:
    is_verified = sha not in signatures.unverified(repo, f"{sha}^", sha)
    reason = "valid" if is_verified else "unknown_key"
    return respond({"sha": sha, "verification": {"verified": is_verified, "reason": reason}})


@_route("GET", "/actions/runs", "actions")
def _runs(hub: State, repo: Repository, request: Request) -> Response:
    head = request.query.get("head_sha")
    runs = [run for _, results in _results(repo) for run in results.runs if head in (None, run.head)]
    return _page(repo, request, [_run_json(run) for run in reversed(runs)], "workflow_runs")


@_route("GET", r"/actions/runs/(\d+)", "actions")
def _one_run(hub: State, repo: Repository, request: Request, number: str) -> Response:
    return respond(_run_json(_run(repo, number)[1]))


@_route("GET", r"/actions/runs/(\d+)/jobs", "actions")
def _jobs(hub: State, repo: Repository, request: Request, number: str) -> Response:
    return _page(repo, request, [_job_json(job) for job in _run(repo, number)[1].jobs], "jobs")


@_route("GET", r"/actions/jobs/(\d+)/logs", "actions")
def _log(hub: State, repo: Repository, request: Request, number: str) -> Response:
    for _, results in _results(repo):
        for job in results.checks:
            if job.run and job.number == int(number):
                return Response(302, headers={"Location": hub.publish(f"\ufeff{job.log}".encode())})
    raise refuse(404, "Not Found")


@_route("GET", r"/commits/(\w+)/status", "statuses")
def _statuses(hub: State, repo: Repository, request: Request, head: str) -> Response:
    statuses = [
        {
            "context": status.name,
            "state": status.state,
            "description": status.description,
            "target_url": status.url,
            "created_at": stamp(status.created_at),
        }
        for _, results in _results(repo)
        if results.head == head
        for status in results.statuses.values()
    ]
    return _page(repo, request, statuses, "statuses")


# Writes


@_route("POST", r"/pulls/(\d+)/comments/(\d+)/replies", "pull_requests")
def _reply(hub: State, repo: Repository, request: Request, number: str, first: str) -> Response:
    pull, body = _pull(repo, number), _body(request)
    thread = next((t for t in pull.threads if t.comments and t.comments[0].number == int(first)), None)
    if not thread:
        raise refuse(404, "Not Found")
    with hub.writing(Write("reply", pull, thread.id, body)):
        if pull.viewer_has_draft:
            raise refuse(422, "Validation Failed", "user_id can only have one pending review per pull request")
        comment = thread.reply(hub.caller.login, body)
        pull.review(hub.caller.login)  # GitHub wraps every reply in a review with no body
    return respond({"id": comment.number, "html_url": comment.url}, 201)


@_route("POST", r"/issues/(\d+)/comments", "pull_requests")
def _comment(hub: State, repo: Repository, request: Request, number: str) -> Response:
    pull, body = _pull(repo, number), _body(request)
    with hub.writing(Write("comment", pull, body=body)):
        comment = pull.comment(hub.caller.login, body)
    return respond({"id": comment.number, "html_url": comment.url}, 201)


@_route("POST", "/issues", "issues")
def _open_issue(hub: State, repo: Repository, request: Request) -> Response:
    title = request.json.get("title")
    body = _body(request)
    if not repo.has_issues:
        raise refuse(410, "Issues are disabled for this repo")
    if not title or len(title) > MAX_TITLE:
        raise refuse(422, "Validation Failed", f"Title must have between 1 and {MAX_TITLE} characters")
    with hub.writing(Write("issue", None, title, body)):
        issue = repo.open_issue(title, body, hub.caller.login)
    return respond({"number": issue.number, "html_url": issue.url}, 201)


@_route("POST", r"/actions/runs/(\d+)/rerun-failed-jobs", "actions")
def _rerun(hub: State, repo: Repository, request: Request, number: str) -> Response:
    pull, run = _run(repo, number)
    with hub.writing(Write("rerun", pull, number)), hub.lock:
        _require(repo.is_writable)
        if run.conclusion is None:
            raise refuse(403, "This workflow is already running")
        pull.results_on(run.head).rerun_failed_jobs(run)
    return respond({}, 201)


@_route("PUT", r"/pulls/(\d+)/update-branch", "pull_requests")
def _update_branch(hub: State, repo: Repository, request: Request, number: str) -> Response:
    pull = _pull(repo, number)
    expected = request.json.get("expected_head_sha", pull.head)
    with hub.writing(Write("update_branch", pull, expected)):
        _require(pull.viewer_can_push)
        if expected != pull.head:
            raise refuse(422, "expected head sha didn't match current head ref.")
        if repo.bare.contains(pull.head, pull.base):
            raise refuse(422, "There are no new commits on the base branch.")
        if pull.conflicts:
            raise refuse(422, "merge conflict between base and head")
        pull.update_branch()
    return respond({"message": "Updating pull request branch."}, 202)


@_route("POST", r"/pulls/(\d+)/requested_reviewers", "pull_requests")
def _request_review(hub: State, repo: Repository, request: Request, number: str) -> Response:
    pull = _pull(repo, number)
    for login in request.json.get("reviewers", ()):
        with hub.writing(Write("request_review", pull, login)):
            _require(repo.is_writable)
            if login == pull.author:
                raise refuse(422, "Review cannot be requested from pull request author.")
            pull.request_review(login)
    return respond({"number": pull.number}, 201)


# Helpers


def _moved(repo: Repository, request: Request, rest: str) -> Response:
    query = request.target.removeprefix(request.path)
    location = f"{repo.hub.url}{REST}/repositories/{repo.number}{rest}{query}"
    return respond({"message": "Moved Permanently"}, 307 if request.is_write else 301, {"Location": location})


def _page(repo: Repository, request: Request, items: list[Json], key: str = "") -> Response:
    size, page = min(100, int(request.query.get("per_page", 30))), int(request.query.get("page", 1))
    shown = items[(page - 1) * size : page * size]
    response = respond({"total_count": len(items), key: shown} if key else shown)
    if page * size < len(items):
        query = urlencode({**request.query, "page": page + 1})
        response.headers["Link"] = f'<{repo.hub.url}{request.path}?{query}>; rel="next"'
    return response


def _require(permitted: bool) -> None:
    if not permitted:
        raise refuse(403, "Must have write access to the repository.")


def _body(request: Request) -> str:
    body = request.json.get("body")
    if not isinstance(body, str) or not body.strip() or len(body) > MAX_BODY:
        raise refuse(422, "Validation Failed", f"Body must have between 1 and {MAX_BODY} characters")
    return body


def _pull(repo: Repository, number: str) -> Pull:
    for pull in repo.pulls:
        if pull.number == int(number) and not pull.unreadable:
            return pull
    raise refuse(404, "Not Found")


def _results(repo: Repository) -> list[tuple[Pull, Results]]:
    return [(pull, results) for pull in repo.pulls for results in list(pull.results.values())]


def _run(repo: Repository, number: str) -> tuple[Pull, Run]:
    for pull, results in _results(repo):
        for run in results.runs:
            if run.number == int(number):
                return pull, run
    raise refuse(404, "Not Found")


def _pull_json(pull: Pull) -> Json:
    return {
        "number": pull.number,
        "state": "open" if pull.state == "open" else "closed",
        "updated_at": stamp(pull.updated_at),
        "merged_at": stamp(pull.updated_at) if pull.state == "merged" else None,
        "title": pull.title,
        "html_url": pull.url,
        "head": {
            "sha": pull.head,
            "ref": pull.branch,
            "label": f"{pull.source.name.partition('/')[0]}:{pull.branch}",
            "repo": None if pull.fork_deleted else {"full_name": pull.source.name},
        },
        # GitHub includes the repository, so that a push to it changes the answer.
        "base": {"ref": pull.base_branch, "repo": {"pushed_at": stamp(pull.repository.pushed_at)}},
    }


def _run_json(run: Run) -> Json:
    return {
        "id": run.number,
        "name": run.name,
        "head_sha": run.head,
        "workflow_id": run.workflow_id,
        "path": run.path,
        "event": run.event,
        "status": "completed" if run.conclusion else "in_progress" if run.jobs else "queued",
        "conclusion": run.conclusion,
        "run_attempt": run.attempt,
        "html_url": run.url,
    }


def _job_json(job: CheckRun) -> Json:
    return {
        "id": job.number,
        "name": job.name,
        "status": "completed" if job.conclusion else "in_progress",
        "conclusion": job.conclusion,
        "html_url": job.url,
        "started_at": stamp(job.started_at),
        "completed_at": stamp(job.ended_at),
    }
