"""The part of a page that updates itself. A poll names what the browser has, and gets nothing if that stands."""

import re
from collections.abc import Mapping

from django.http import HttpRequest, HttpResponse
from django.utils.html import format_html
from django.utils.safestring import SafeString

from babysit.console.middleware import Handler
from babysit.text import digest

# These differ from one answer to the next, and the reader sees no difference.
UNSEEN = re.compile(r'name="csrfmiddlewaretoken" value="\w+"|<time [^<>]*>')
REGION = '<div id="live" hx-get="{}?{}" hx-trigger="every {}s" hx-select="#live" hx-swap="outerHTML">{}</div>'
SEEN = "babysit.seen"
UNCHANGED = "babysit.unchanged"


def region(request: HttpRequest, content: SafeString, seconds: int, query: Mapping[str, str]) -> SafeString:
    shown = digest(UNSEEN.sub("", content))
    request.META[UNCHANGED] = request.META.get(SEEN) == shown
    parameters = request.GET.copy()
    for name, value in {**query, "seen": shown}.items():
        parameters[name] = value
    return format_html(REGION, request.path, parameters.urlencode(), seconds, content)


def answer_polls(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        if "seen" in request.GET:  # taken out, or the page's own links would carry it on
            parameters = request.GET.copy()
            request.META[SEEN] = parameters.pop("seen")[-1]
            request.GET = parameters  # type: ignore[assignment]
        response = get_response(request)
        return HttpResponse(status=204) if request.META.get(UNCHANGED) else response

    return middleware
