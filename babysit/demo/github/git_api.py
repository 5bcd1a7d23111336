"""Git over HTTP, by `git http-backend`. The only push it takes adds commits to a pull request's branch."""

import re

from babysit.demo.github import signatures
from babysit.demo.github.pull import Pull
from babysit.demo.github.repository import Repository
from babysit.demo.github.state import State, Write
from babysit.demo.github.wire import Refusal, Request, Response

_NO_COMMIT = "0" * 40


def answer(hub: State, request: Request) -> Response:
    _, owner, name, service = request.path.split("/", 3)
    if not (repo := hub.find(f"{owner}/{name.removesuffix('.git')}")):
        raise _refuse(404, "Repository not found.")
    is_push = "git-receive-pack" in request.target
    if not hub.caller.has("contents", "write" if is_push else "read") or (is_push and not _may_push(repo)):
        raise _refuse(403, f"Permission to {repo.name}.git denied to {hub.caller.login}.")
    return _push(hub, repo, request, service) if request.is_write else _backend(repo, request, service)


def _may_push(repo: Repository) -> bool:
    return repo.is_writable or any(pull.viewer_can_push for pull in repo.pulls_from_here())


def _push(hub: State, repo: Repository, request: Request, service: str) -> Response:
    updates = _updates(request.body)
    pull = next((p for p in repo.pulls_from_here() if list(updates) == [f"refs/heads/{p.branch}"]), None)
    if not pull or _NO_COMMIT in updates.values():
        verb = "delete" if _NO_COMMIT in updates.values() else "push to"
        hub.violations.append(f"{verb} {', '.join(updates)} in {repo.name}")
        raise _refuse(403, "Only new commits on a pull request's branch are taken here.")
    (head,) = updates.values()
    with hub.writing(Write("push", pull, pull.branch, head)):
        if not pull.viewer_can_push:
            raise _refuse(403, f"Permission to {repo.name}.git denied to {hub.caller.login}.")
        if pull.in_merge_queue:
            hub.violations.append(f"push to {pull.branch} in the merge queue")
            raise _refuse(403, "GH006: A pull request for this branch has been added to a merge queue.")
        response = _backend(repo, request, service)
        if b"non-fast-forward" in response.body:
            hub.violations.append(f"force-push to {pull.branch} in {repo.name}")
        if f"ok refs/heads/{pull.branch}".encode() not in response.body:
            raise Refusal(response)
        if objection := _objection(hub, pull, head):
            repo.bare.git("update-ref", f"refs/heads/{pull.branch}", pull.head)
            raise Refusal(_rejected(pull.branch, objection))
        repo.notice_pushes()
    return response


def _objection(hub: State, pull: Pull, head: str) -> str:
    """To commits that git itself has taken."""
    repo = pull.source
    if not hub.caller.has("workflows", "write") and repo.bare.git("diff", pull.head, head, "--", ".github/workflows"):
        return "refusing to allow a GitHub App to create or update workflow without `workflows` permission"
    if repo.wants_signatures(pull.branch) or pull.repository.wants_signatures("main"):
        if b"\ngpgsig " not in repo.bare.run("cat-file", "commit", head):
            hub.violations.append(f"an unsigned commit on {pull.branch} in {repo.name}")
        if repo.wants_signatures(pull.branch) and signatures.unverified(repo, pull.head, head):
            return "GH013: Commits must have verified signatures."
    return ""


def _rejected(branch: str, why: str) -> Response:
    def line(content: bytes) -> bytes:
        return b"%04x%b" % (len(content) + 4, content)

    report = line(b"unpack ok\n") + line(f"ng refs/heads/{branch} {why}\n".encode()) + b"0000"
    return Response(200, line(b"\1" + report) + b"0000", {"Content-Type": "application/x-git-receive-pack-result"})


def _updates(body: bytes) -> dict[str, str]:
    """The new commit for each ref, from the length-prefixed lines that come before the pack."""
    updates, at = {}, 0
    while length := int(body[at : at + 4] or b"0", 16):
        if command := re.match(rb"\w{40} (\w{40}) ([^\0\n]+)", body[at + 4 : at + length]):
            updates[command[2].decode()] = command[1].decode()
        at += length
    return updates


def _backend(repo: Repository, request: Request, service: str) -> Response:
    cgi = {
        "GIT_PROJECT_ROOT": str(repo.bare.path),
        "GIT_HTTP_EXPORT_ALL": "1",
        "GIT_PROTOCOL": request.headers.get("Git-Protocol", ""),
        "PATH_INFO": f"/{service}",
        "QUERY_STRING": request.target.partition("?")[2],
        "REQUEST_METHOD": request.method,
        "CONTENT_TYPE": request.headers.get("Content-Type", ""),
        "CONTENT_LENGTH": str(len(request.body)),
    }
    # The backend also exits non-zero for a client's mistake, which its output then explains to that client.
    output = repo.bare.run("http-backend", stdin=request.body, env=cgi, check=False)
    head, _, body = output.partition(b"\r\n\r\n")
    headers = dict(line.split(": ", 1) for line in head.decode().splitlines())
    return Response(int(headers.pop("Status", "200")[:3]), body, headers)


def _refuse(status: int, message: str) -> Refusal:
    return Refusal(Response(status, f"{message}\n".encode(), {"Content-Type": "text/plain"}))
