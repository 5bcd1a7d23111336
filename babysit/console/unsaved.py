"""A table sent after its sign-in has expired. Its edits are kept once that person signs in; nothing is approved."""

from django.contrib import messages
from django.contrib.auth.models import User
from django.http import HttpRequest, QueryDict

from babysit.console import accounts, edits
from babysit.console.forms import number
from babysit.pulls import sight
from babysit.pulls.models import Pull
from babysit.state.loading import overview_of

KEY = "unsaved"
MOST_TABS = 5
MOST_PULLS = 15  # in one form


def put_aside(request: HttpRequest) -> bool:
    tab = request.POST.get("tab", "")
    if edits.typist(tab) is None:
        return False
    waiting = request.session.get(KEY, {}) | {tab: request.POST.urlencode()}
    request.session[KEY] = dict(list(waiting.items())[-MOST_TABS:])
    return True


def recover(request: HttpRequest, person: User) -> None:
    if KEY not in request.session or not accounts.may(person, "approver"):
        return
    theirs = [QueryDict(sent) for tab, sent in request.session.pop(KEY).items() if edits.typist(tab) == person.pk]
    for data in theirs:
        for pull in pulls_in(data, person):
            edits.record(overview_of(pull), person, data)
    if theirs:
        messages.info(request, "Your sign-in had expired. Your edits are kept, and nothing was approved or decided.")


def pulls_in(data: QueryDict, person: User) -> list[Pull]:
    ids = [pk for pk in map(number, data.getlist("pull")[:MOST_PULLS]) if pk]
    named = Pull.objects.filter(pk__in=ids).exclude(head="").select_related("repository").order_by("pk")
    return list(sight.of(person).only(named, "repository"))
