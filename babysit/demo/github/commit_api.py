"""`createCommitOnBranch`. As with a push, it takes commits only on a pull request's branch."""

import base64

from graphql import GraphQLError

from babysit.demo.github import nodes, signatures
from babysit.demo.github.callers import NOT_ACCESSIBLE
from babysit.demo.github.state import State, Write
from babysit.demo.github.wire import Json


def create(hub: State, given: Json) -> Json:
    repo = hub.find(given["branch"]["repositoryNameWithOwner"])
    branch = given["branch"]["branchName"]
    pull = next((each for each in repo.pulls_from_here() if each.branch == branch), None) if repo else None
    if not repo or not pull:
        raise nodes.not_found(f"a branch named {branch}")
    parent = given["expectedHeadOid"]
    message = "\n\n".join(filter(None, [given["message"]["headline"], given["message"].get("body")]))
    changes = given.get("fileChanges", {})
    files: dict[str, bytes | None] = {each["path"]: None for each in changes.get("deletions", ())}
    files |= {each["path"]: base64.b64decode(each["contents"]) for each in changes.get("additions", ())}
    with hub.writing(Write("commit", pull, parent, message)):
        with hub.lock:
            if not pull.viewer_can_push or not hub.caller.has("contents", "write") or pull.in_merge_queue:
                raise nodes.forbidden(NOT_ACCESSIBLE)
            if parent != pull.head:
                stale = f'Expected branch to point to "{parent}" but it did not.'
                raise GraphQLError(stale, extensions={"type": "STALE_DATA"})
            head = signatures.commit(repo, repo.bare.tree_with(parent, files), parent, message, hub.caller.login)
            repo.bare.git("update-ref", f"refs/heads/{branch}", head)
        repo.notice_pushes()
    return {"commit": {"oid": head}}
