"""What needs no token: a plain page for each pull request, so that links lead somewhere, and downloads."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from babysit.demo.github.feedback import Comment
from babysit.demo.github.pull import Pull
from babysit.demo.github.state import State
from babysit.demo.github.wire import Request, Response, refuse

_HEADERS = {
    "Content-Type": "text/html; charset=utf-8",
    "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
}
_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; max-width: 48rem; margin: 2rem auto; padding: 0 1rem }
article { border: 1px solid #bbb; margin: .5rem 0; padding: .5rem 1rem }
pre { font: inherit; white-space: pre-wrap; overflow-wrap: anywhere }
:target { outline: 3px solid #c80 }
"""


def answer(hub: State, request: Request) -> Response:
    if request.is_write:
        hub.violations.append(str(request))
    elif request.path in hub.downloads:
        if "Authorization" in request.headers:
            hub.violations.append("the token was sent with a download")
        return Response(200, hub.downloads[request.path], {"Content-Type": "text/plain"})
    elif found := re.fullmatch(r"/([^/]+/[^/]+)/pull/(\d+)(/.*)?", request.path):
        for pull in hub.pulls:
            if pull.repository is hub.find(found[1]) and pull.number == int(found[2]):
                return page(f"{pull.title} ({pull.repository.name}#{pull.number})", _of_pull(pull))
    raise refuse(404, "Not Found")


def page(title: str, html: Iterable[str]) -> Response:
    lines = [
        f'<!doctype html><html lang="en"><title>Sample: {escape(title)}</title><style>{_STYLE}</style>',
        "<p><strong>Sample data.</strong> This is Babysit's local stand-in for GitHub.</p>",
        f"<h1>{escape(title)}</h1>",
        *html,
    ]
    return Response(200, "\n".join(lines).encode(), dict(_HEADERS))


def _of_pull(pull: Pull) -> Iterator[str]:
    yield f"<pre>{escape(pull.body)}</pre><h2>Commits</h2>"
    for sha, message in pull.commits():
        yield f"<p><code>{sha[:7]}</code> {escape(message.splitlines()[0] if message else '')}</p>"
    yield "<h2>Checks</h2>"
    for name, conclusion in pull.results_on().latest().items():
        yield f"<p>{escape(name)}: {escape(conclusion or 'running')}</p>"
    yield "<h2>Conversation</h2>"
    yield from _comments(sorted([*pull.reviews, *pull.conversation], key=lambda each: each.number))
    for thread in pull.threads:
        place = f"{thread.path}:{thread.original_line}" if thread.original_line else thread.path
        yield f"<h2>{escape(place)}{' (resolved)' if thread.resolved else ''}</h2>"
        yield from _comments(thread.comments)


def _comments(comments: list[Comment]) -> Iterator[str]:
    for comment in comments:
        if comment.body and comment.state != "PENDING":
            author, body = escape(comment.author or "ghost"), escape(comment.body)
            yield f'<article id="{comment.anchor}"><strong>{author}</strong><pre>{body}</pre></article>'
