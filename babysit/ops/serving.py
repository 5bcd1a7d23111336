"""Running the console."""

import contextlib
import signal
import socket
from collections.abc import Callable, Iterator

from django.conf import settings

from babysit import home, limits
from babysit.agents import choice
from babysit.errors import Problem
from babysit.pulls import access
from babysit.readiness import notices
from babysit.sandbox.choose import NAMES

PORT = 8470
BEHIND_PROXY = {"url_scheme": "https", "trusted_proxy": "127.0.0.1", "trusted_proxy_headers": {"x-forwarded-for"}}


def serve(port: int, when_listening: Callable[[], None]) -> None:
    # Late, for the start-up time of `sync`.
    from django.core.wsgi import get_wsgi_application
    from waitress.server import create_server

    from babysit.worker.supervisor import supervising

    check_configuration()
    with until_stopped(), alone(), _listening(port) as listener, supervising():
        server = create_server(
            get_wsgi_application(),
            sockets=[listener],
            threads=8,
            max_request_body_size=2 * limits.UPLOAD,
            **BEHIND_PROXY if settings.PUBLIC_URL else {},
        )
        when_listening()
        server.run()


def check_configuration() -> None:
    """A mistake in the environment stops a command at its start, not in a worker later."""
    access.server()
    choice.check_variables()
    if settings.WEBHOOK_URL:
        notices.check_webhook(settings.WEBHOOK_URL)
    if settings.SANDBOX and settings.SANDBOX not in NAMES:
        raise Problem(f"BABYSIT_SANDBOX is {settings.SANDBOX!r}. Set it to one of: {', '.join(NAMES)}.")


@contextlib.contextmanager
def until_stopped() -> Iterator[None]:
    """Ctrl-C, SIGTERM and a closed terminal all unwind in order, and a second one cannot cut that short."""
    stops = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)

    def stop(*_: object) -> None:
        for each in stops:
            signal.signal(each, signal.SIG_IGN)
        raise KeyboardInterrupt

    for each in stops:
        if not (each == signal.SIGHUP and signal.getsignal(each) == signal.SIG_IGN):  # nohup
            signal.signal(each, stop)
    with contextlib.suppress(KeyboardInterrupt):
        yield


@contextlib.contextmanager
def alone() -> Iterator[None]:
    with contextlib.ExitStack() as stack:
        try:
            stack.enter_context(home.locked(settings.HOME / "serve.lock", wait=False))
        except BlockingIOError:
            raise Problem(
                f"Babysit is already running on {settings.HOME}. Use that one, stop it, or set BABYSIT_HOME."
            ) from None
        yield


def _listening(port: int) -> socket.socket:
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except (OSError, OverflowError) as error:
        raise Problem(f"Port {port} cannot be used ({error}). Choose another with --port.") from None
    address = f"http://127.0.0.1:{listener.getsockname()[1]}"
    settings.SERVED_AT.write_text(address)
    settings.CONSOLE_URL = settings.PUBLIC_URL or address
    return listener
