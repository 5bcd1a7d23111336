"""A fix's commit message as the person who approved it left it, and the replies that quote its subject."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from babysit.proofs.models import Fix
from babysit.scope import privacy, statements
from babysit.scope.actions import Action, ActionKind
from babysit.scope.ledger import Ledger
from babysit.scope.models import Approval
from babysit.state import answers
from babysit.state.facts import latest
from babysit.state.progress import FindingState
from babysit.text import one_line


@dataclass(frozen=True)
class Rewording:
    """A subject that replies quote, which the commit will not have."""

    finding: int
    old: str
    new: str
    commit: str = ""  # where replies spell it out, since it is not the finding's newest


def of(ruling: FindingState, ledger: Ledger) -> str:
    """Empty without a fix."""
    approval = _approval(ruling, _unpushed(ledger))
    if approval and approval.text:
        return approval.text
    return ruling.fix.message if ruling.fix else ""


def of_fix(fix: Fix, approvals: Iterable[Approval]) -> str:
    """For a fix apart from its finding."""
    approval = latest(each for each in approvals if each.fix_id == fix.pk and not each.withdrawn)
    return approval.text if approval and approval.text else fix.message


def subject(message: str) -> str:
    return one_line(_first_line(message))


def quote(message: str) -> str:
    """Its subject, as a reply has it."""
    return privacy.without_local_paths(statements.the_change(_first_line(message)))


def rewording(finding: int, fix: Fix, message: str, commit: str = "") -> Rewording | None:
    is_reworded = _first_line(message) not in ("", _first_line(fix.message))
    if not is_reworded or not statements.quotes_the_subject(fix):
        return None
    return Rewording(finding, quote(fix.summary), quote(message), commit)


def rewordings(findings: Iterable[FindingState], ledger: Ledger) -> list[Rewording]:
    """In the order of their approvals."""
    unpushed = _unpushed(ledger)
    found = {}
    for state in findings:
        for ruling in state.rulings:
            approval = _approval(ruling, unpushed)
            if approval and ruling.fix:
                spelt_out = approval.commit if ruling.push and not answers.is_newest(ruling.push, state) else ""
                found[approval.pk] = rewording(state.finding.pk, ruling.fix, approval.text, spelt_out)
    in_order = (found[pk] for pk in sorted(found))
    return [each for each in in_order if each]


def requoted(text: str, reply: Action, reworded: Iterable[Rewording]) -> str:
    for each in reworded:
        if each.finding not in reply.findings:
            continue
        lead = _lead(each, reply)
        longest_first = sorted((lead + each.old, lead + each.new), key=len, reverse=True)  # one may start the other
        text = (lead + each.new).join(re.split("|".join(map(re.escape, longest_first)), text))
    return text


def with_subjects(action: Action, reworded: Sequence[Rewording], approvals: Mapping[str, Approval]) -> Action:
    """A reply quotes the approved subjects. An approval of it stands unless its own text quotes a replaced one."""
    its_own = [each for each in reworded if each.finding in action.findings]
    if action.kind is not ActionKind.REPLY or not its_own:
        return action
    texts = [requoted(action.text, action, its_own[:known]) for known in range(len(its_own) + 1)]
    versions = [replace(action, text=text) for text in texts]
    for version in versions:
        approval = approvals.get(version.digest)
        if approval and requoted(approval.text, action, its_own) == approval.text:
            return version
    return versions[-1]


def _lead(reworded: Rewording, reply: Action) -> str:
    """Fixes may share a subject. Where that could mix them up, each is known by the commit that stands before it."""
    if reworded.commit:
        return f"{reworded.commit}. "
    cites_only_this = reply.text.count("Fixed in ") == reply.text.count("Fixed in {commit") == 1
    return "" if cites_only_this else f"{{commit {reworded.finding}}}. "


def _unpushed(ledger: Ledger) -> dict[int | None, Approval]:
    """The latest for each fix."""
    return {approval.fix_id: approval for approval in ledger.approvals if not approval.done_at}


def _approval(ruling: FindingState, unpushed: Mapping[int | None, Approval]) -> Approval | None:
    if ruling.push or not ruling.fix:
        return ruling.push
    return unpushed.get(ruling.fix.pk)


def _first_line(message: str) -> str:
    return next(iter(message.strip().splitlines()), "").strip()
