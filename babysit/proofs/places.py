"""The functions of a head that a proof's claims lie in."""

from collections.abc import Iterator
from dataclasses import dataclass

from babysit import limits
from babysit.findings.models import Claim
from babysit.git.command import GitError
from babysit.git.mirror import EXECUTABLE, REGULAR, Mirror
from babysit.proofs.functions import Function, SourceFile
from babysit.proofs.models import Proof
from babysit.pulls import access
from babysit.pulls.models import Pull


@dataclass(frozen=True)
class Claimed:
    wirable: list[Function]
    unwirable: list[str]  # labels of those that the head lacks, or that can take no tripwire


def functions(proof: Proof, mirror: Mirror, head: str) -> Claimed:
    """Whatever the target is, or naming another would be a way around the tripwire."""
    found: dict[str, Function | None] = {}
    for claim in proof.claims():
        for claimed, on_head in _followed(claim, proof, mirror, head):
            found[(on_head or claimed).label] = on_head
    wirable = {label: function for label, function in found.items() if function and function.takes_statements}
    return Claimed(list(wirable.values()), [label for label in found if label not in wirable])


def content(mirror: Mirror, revision: str, path: str) -> bytes | None:
    """Only of a plain file that is small enough to read."""
    entry = mirror.files(revision).get(path)
    readable = entry is not None and entry.mode in (REGULAR, EXECUTABLE) and entry.size <= limits.FILE
    return mirror.read(revision, path) if readable else None


def is_available(pull: Pull, commit: str) -> bool:
    try:
        access.mirror(pull, commit)
    except GitError as error:
        if "not our ref" in str(error) or "unadvertised object" in str(error):  # lost in a force-push
            return False
        raise
    return True


def _followed(claim: Claim, proof: Proof, mirror: Mirror, head: str) -> Iterator[tuple[Function, Function | None]]:
    """Each function that the claim was made in, and what has become of it."""
    if not claim.line:
        return
    pull = proof.finding.pull
    commit = _numbered_on(claim, pull)
    if commit != head and not is_available(pull, commit):
        commit = head
    then = _source(mirror, commit, claim.path)
    may_have_moved = claim.path not in mirror.files(head)
    now = _source(mirror, head, proof.target if may_have_moved else claim.path)
    for function in then.holding(claim.line, claim.end_line or claim.line):
        yield function, now.successor(function)


def _numbered_on(claim: Claim, pull: Pull) -> str:
    """The commit whose lines the claim counts. GitHub moves a thread along with the branch until it is outdated."""
    stored = pull.snapshots.filter(taken_at__lte=claim.created_at).order_by("pk").last()
    if not (stored and claim.comment and claim.comment.thread):
        return claim.commit
    snapshot = stored.value
    for thread in snapshot.threads:
        gave_the_line = thread.id == claim.comment.thread and (thread.start_line or thread.line) == claim.line
        if gave_the_line and thread.outdated:
            return thread.comments[0].commit or claim.commit
        if gave_the_line:
            return snapshot.head
    return claim.commit


def _source(mirror: Mirror, revision: str, path: str) -> SourceFile:
    return SourceFile(path, content(mirror, revision, path) or b"")
