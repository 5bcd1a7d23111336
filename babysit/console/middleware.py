import functools
from collections.abc import Callable
from typing import Any

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from babysit.console import unsaved
from babysit.console.referrer import came_from
from babysit.cycle import clicks
from babysit.errors import FULL_DISK, Problem, is_full_disk
from babysit.pulls import access

POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)
TYPED = ("reason", "note", "hint", "text", "constraints", "protected_paths")  # given back with a refusal
Handler = Callable[[HttpRequest], HttpResponse]


def content_security_policy(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        return response

    return middleware


def posts_to_github(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """For the one page with a form that leaves the console."""

    @functools.wraps(view)
    def allowed(request: HttpRequest) -> HttpResponse:
        response = view(request)
        own = "form-action 'self'"
        response.headers["Content-Security-Policy"] = POLICY.replace(own, f"{own} {access.server().url}")
        return response

    return allowed


def put_clicks_first(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        with clicks.prompting(request.method == "POST"):
            return get_response(request)

    return middleware


class SignInRequired(LoginRequiredMiddleware):
    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> Any:
        refusal = super().process_view(request, view_func, view_args, view_kwargs)
        if refusal is None and request.user.is_authenticated:
            unsaved.recover(request, request.user)
        return refusal

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if request.method == "POST" and unsaved.put_aside(request):
            if not request.accepts("text/html"):
                return HttpResponse(status=401)
            return redirect_to_login(came_from(request) or "/")
        # A live update would otherwise swap the sign-in page into the middle of another.
        if getattr(request, "htmx", False):
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)


class ShowProblems(MiddlewareMixin):
    """A Problem that no form caught is still the person's to mend, not a server error."""

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        if is_full_disk(exception):
            return HttpResponse(FULL_DISK, content_type="text/plain", status=507)
        if isinstance(exception, Problem):
            context = {"title": "That did not work", "text": exception, "back": came_from(request)}
            context["typed"] = [request.POST[name] for name in TYPED if request.POST.get(name)]
            return render(request, "problem.html", context, status=400)
        return None
