"""What a standing grant covers."""

from collections.abc import Collection

from babysit.scope.actions import Action, ActionKind
from babysit.scope.models import Approval, Grant
from babysit.scope.table import Table


def lapsed(table: Table, grant: Grant, *, suspended: bool, spent: bool) -> list[Approval]:
    """The grant's approvals that it no longer covers. A spent one still answers for its last push."""
    found = []
    for action, approval in table.approved:
        takes_a_push = action.kind is ActionKind.COMMIT or bool(action.needs)
        is_covered = action.routine and not suspended and not (spent and takes_a_push)
        if approval.grant_id == grant.pk and not is_covered:
            found.append(approval)
    return found


def covered(table: Table, declined: Collection[str], *, working: bool, may_sign_off: bool = False) -> list[Action]:
    """While agents are `working` on findings, commits wait, so that one round of review costs one pass."""
    routine = [action for action in table.undecided if action.routine and action.digest not in declined]
    if working or (table.manner.signs_off and not may_sign_off):
        routine = [action for action in routine if action.kind is not ActionKind.COMMIT]
    return table.approvable(routine)
