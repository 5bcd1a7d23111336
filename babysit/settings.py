import os
import re
import sqlite3
from pathlib import Path
from typing import Any

from babysit import capacity, home, limits
from babysit.errors import Problem


def _number(name: str, default: int, least: int = 0) -> int:
    value = os.environ.get(name, "").strip() or str(default)
    if not value.isdecimal() or int(value) < least:
        raise Problem(f"{name} is {value!r}. Set it to a whole number, {least} or more.")
    return int(value)


def _database() -> dict[str, Any]:
    database: dict[str, Any] = {"ENGINE": "django.db.backends.sqlite3", "NAME": HOME / "babysit.sqlite3"}
    if url := os.environ.get("DATABASE_URL"):
        import dj_database_url  # late, for start-up time

        try:
            database = dict(dj_database_url.parse(url))
        except ValueError:
            raise Problem("DATABASE_URL cannot be read. Use postgres://USER:PASSWORD@HOST/NAME.") from None
    if "sqlite" in database["ENGINE"]:
        if sqlite3.sqlite_version_info < (3, 34):  # the first with trigram indexes
            raise Problem(
                f"This Python has SQLite {sqlite3.sqlite_version}. Use one with 3.34 or later, or PostgreSQL."
            )
        # Deferred transactions fail at once when two writers meet; immediate ones wait their turn.
        database["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            "init_command": "PRAGMA journal_mode=WAL;PRAGMA synchronous=FULL;",
        }
    elif "postgresql" in database["ENGINE"]:
        database["OPTIONS"] = {"connect_timeout": 10} | database.get("OPTIONS", {})
    else:
        raise Problem("DATABASE_URL names a database that Babysit does not use. Use postgres:// or sqlite://.")
    return database | {"CONN_MAX_AGE": 600, "CONN_HEALTH_CHECKS": True}


HOME = home.locate()
SHARED_KEY = os.environ.get("BABYSIT_SECRET_KEY", "")
_own_key = home.prepare(HOME)
SECRET_KEY = SHARED_KEY or _own_key
FORMER_KEYS = [key for key in (os.environ.get("BABYSIT_OLD_SECRET_KEY"), _own_key) if key]  # of the saved secrets
CACHE_MB = _number("BABYSIT_CACHE_MB", 10_240)
GITHUB_SERVER_URL = os.environ.get("GITHUB_SERVER_URL") or "https://github.com"
AGENT = os.environ.get("BABYSIT_AGENT", "").strip()
ROLE_AGENTS = {
    name.removeprefix("BABYSIT_AGENT_").lower(): agent.strip()
    for name, agent in os.environ.items()
    if name.startswith("BABYSIT_AGENT_") and agent.strip()
}
SANDBOX = os.environ.get("BABYSIT_SANDBOX", "").strip()
IMAGE = os.environ.get("BABYSIT_IMAGE", "").strip()
SETTLE_SECONDS = _number("BABYSIT_SETTLE_SECONDS", 300)
POLL_SECONDS = _number("BABYSIT_POLL_SECONDS", 30, least=1)
RUN_SECONDS = _number("BABYSIT_RUN_SECONDS", 120, least=1)
RUN_MEMORY_MB = _number("BABYSIT_RUN_MEMORY_MB", 4096, least=32)
MACHINE = capacity.measure()
WORKERS_ARE_SET = bool(os.environ.get("BABYSIT_WORKERS", "").strip())
_sandboxes = _number("BABYSIT_WORKERS", MACHINE.sandboxes(RUN_MEMORY_MB), least=1)
QUEUES = {"quick": 3, "long": _sandboxes}  # and how many workers each has
DISK_MB = _number("BABYSIT_DISK_MB", 10_240, least=1)
TOOLS = os.environ.get("BABYSIT_TOOLS", "").strip() or "conda-forge"
if not re.fullmatch(r"off|conda-forge|(https?|file)://\S+", TOOLS):
    raise Problem(f"BABYSIT_TOOLS is {TOOLS!r}. Set it to conda-forge, to the address of a mirror of that, or to off.")
CHROMIUM = os.environ.get("BABYSIT_CHROMIUM", "").strip()
PUBLIC_URL = os.environ.get("BABYSIT_URL", "").strip().rstrip("/")
SERVED_AT = HOME / "served-at"  # where `serve` last listened, for links that other processes make
CONSOLE_URL = PUBLIC_URL or (SERVED_AT.read_text() if SERVED_AT.exists() else "http://127.0.0.1:8470")
WEBHOOK_URL = os.environ.get("BABYSIT_WEBHOOK_URL", "").strip()
DEMO = bool(os.environ.get("BABYSIT_DEMO"))

# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
PACKAGE = Path(__file__).parent
_assets = PACKAGE if (PACKAGE / "templates").is_dir() else PACKAGE.parent

DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    if not re.fullmatch(r"https://[\w.-]+(:\d+)?", PUBLIC_URL):
        raise Problem(f"BABYSIT_URL is {PUBLIC_URL!r}. Set it to https://HOST, with no path.")
    ALLOWED_HOSTS.append(PUBLIC_URL.split(":")[1].strip("/"))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
ROOT_URLCONF = "babysit.urls"
DATABASES = {"default": _database()}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
USE_I18N = False
USE_TZ = True
TIME_ZONE = "UTC"

INSTALLED_APPS = [
    "babysit.pulls",
    "babysit.environments",
    "babysit.agents",
    "babysit.findings",
    "babysit.proofs",
    "babysit.merges",
    "babysit.checks",
    "babysit.scope",
    "babysit.readiness",
    "babysit.learning",
    "babysit.cycle",
    "babysit.console",
    "babysit.demo",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "django_q",
    "axes",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "babysit.console.middleware.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "babysit.console.middleware.SignInRequired",
    "babysit.console.screening.HideRepositories",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "babysit.console.middleware.ShowProblems",
    "babysit.console.middleware.put_clicks_first",
    "babysit.console.live.answer_polls",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "babysit.console.templatetags.console",
                "babysit.console.templatetags.table",
                "django.templatetags.static",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "babysit.console.context.frame",
            ],
        },
    }
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # spares users a collectstatic step

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "inbox"
LOGOUT_REDIRECT_URL = "login"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies ignore ports, so the demo and other local Django sites would sign each other out.
SESSION_COOKIE_NAME = "babysit_demo_session" if DEMO else "babysit_session"
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = 0.25  # hours
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked.html"
AXES_RESET_ON_SUCCESS = True
AXES_VERBOSE = False
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.UPLOAD
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000  # a table's open row has about fifteen

# django-q2 only calls for a worker. Leases and retries are in babysit.worker, so its own are set not
# to interfere: `retry` must pass three timeouts, or a prefetched task is handed out twice.
Q_CLUSTER = {
    "name": "quick",
    "orm": "default",
    "broker_class": "babysit.worker.idle.Broker",
    "workers": QUEUES["quick"],
    "timeout": 2 * 3600,
    "retry": 7 * 3600,
    "queue_limit": 1,
    "poll": 0.5,
    "guard_cycle": 3,  # must divide the timeout, whose countdown has to hit zero
    "max_attempts": 1,
    "ack_failures": True,
    "save_limit": -1,
    "recycle": 200,
    "scheduler": False,
    "log_level": "WARNING",
    "ALT_CLUSTERS": {"long": {"workers": QUEUES["long"]}},
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": "babysit.logs.JsonFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"django.request": {"level": "ERROR"}, "waitress.queue": {"level": "ERROR"}},
}
