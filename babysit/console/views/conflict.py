"""The page about a pull request's conflicts with its base, and a resolution as a download."""

from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from babysit.console import forms
from babysit.console.accounts import Request, needs
from babysit.console.views.evidence import download
from babysit.console.views.lookup import pull_at
from babysit.console.views.pull import heading
from babysit.cycle import resolving
from babysit.errors import Problem
from babysit.git import merging
from babysit.merges import resolved, sides
from babysit.merges.models import Merge, Resolution
from babysit.pulls import access
from babysit.pulls.models import Pull
from babysit.scope import merge_offer
from babysit.state.loading import overview_of

HOW_TO_APPLY = """\
# All that the pull request changes, with its conflicts resolved, as one patch on its base:
#
#   git switch --detach {base}
#   git apply --index resolution-{pk}.patch
#
# After a rebase or a merge by hand, `git write-tree` prints {tree}
# if your files are those that Babysit checked.

"""


@needs("approver")
def page(request: Request, **address: Any) -> HttpResponse:
    """A POST asks for the conflicts to be resolved again."""
    pull = pull_at(**address)
    if not pull.head:
        return redirect(pull)
    typed = ""
    if request.method == "POST":
        given = forms.GuideForm.given(request)
        typed = given["guidance"]
        try:
            messages.success(request, resolving.guide(pull, request.user, typed, given["seen"]))
            return redirect(pull.conflict_url)
        except Problem as problem:
            messages.error(request, str(problem))

    overview = overview_of(pull)
    context = heading(overview) | {
        "conflict": overview.conflict,
        "offer": overview.table.undecided_by_key.get(merge_offer.KEY),
        "typed": typed,
    }
    if overview.conflict:
        context |= _sides(pull)
        context["last_checked"] = _last_checked(overview.conflict.to_check, pull.head)
    return render(request, "conflict.html", context, status=409 if request.method == "POST" else 200)


@require_safe
def patch(request: Request, pk: int) -> HttpResponse:
    merge = get_object_or_404(Merge.objects.exclude(tree=""), pk=pk)
    diff = resolved.rebuilt(merge).git("diff", "--binary", merge.base, merge.tree)
    lead = HOW_TO_APPLY.format(pk=pk, base=merge.base, tree=merge.tree)
    return download(lead.encode() + diff, f"resolution-{pk}.patch")


def _last_checked(resolution: Resolution | None, head: str) -> Merge | None:
    """None from an earlier head, whose download would lack the commits since."""
    merge = resolution.merges.filter(head=head).order_by("pk").last() if resolution else None
    return merge if merge and merge.is_sound else None


def _sides(pull: Pull) -> dict[str, Any]:
    base = pull.snapshot.base
    try:
        attempt = merging.attempt(access.mirror(pull, pull.head, base), pull.head, base)
        files = sides.of(attempt)
    except Problem as problem:
        return {"error": str(problem)}
    return {"files": files, "more_files": len(attempt.conflicts) - len(files)}
