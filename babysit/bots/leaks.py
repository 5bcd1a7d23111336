"""Reports of a leaked secret. They may quote it, so their text is dropped before a snapshot is stored."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace

from babysit.bots import known
from babysit.github import attempts
from babysit.github.values import Author, Check, Comment, SecretAlert, Snapshot, Thread
from babysit.text import digest

CONCEALED = "It is about a leaked secret, so Babysit keeps none of its text. Read it on GitHub."
# The names of tools and rules, as a check's name or an alert's heading gives them.
SCANNERS = re.compile(
    r"(?i)secret[ -]scanning|gitleaks|trufflehog|gitguardian|detect-secrets|deepsource: secrets"
    r"|hard.?coded (?:credential|secret|password)"
)
ALERT_LINK = re.compile(r"/security/secret-scanning/\d|/category_secrets?\.svg")
INCIDENT = re.compile(r"/incidents/(\d+)")
OCCURRENCE = re.compile(r"(?m)^\|[^|\n]{0,200}/incidents/[^|\n]*+\|([^|\n]*)\|")  # the second cell is its status
ALL_CLEAR = re.compile(r"(?i)[^\w\n]{0,12}(?:✅|there are no secrets present)")
MARKUP = re.compile(r"(?:</?\w++ ?/?>|```\w*+|[\W_])*+")  # a line that any comment may have


def conceal(snapshot: Snapshot, earlier: Collection[str] = ()) -> Snapshot:
    """Lists the open alerts, and blanks each report, the replies to it and what others quote of it.

    `earlier` is the last snapshot's `concealed`, since replies and quotations outlast their report.
    """
    reports = [comment for comment in snapshot.comments if _scanner_of(comment)]
    scans = [check for check in snapshot.checks if _scanner_behind(check)]
    if not reports and not scans and not earlier:
        return snapshot
    alerts = [_alert(report) for report in reports if _is_open(report, snapshot)]
    commented = {alert.scanner for alert in alerts}
    for check in attempts.newest_checks(snapshot):
        scanner = _scanner_behind(check)
        if scanner and scanner not in commented and check.conclusion == "failure":
            key = digest(check.name, snapshot.head)
            alerts.append(SecretAlert(scanner=scanner, key=key, url=check.page or check.url))
    concealed = {*earlier, *_echoes(reports, snapshot)}
    return replace(
        snapshot,
        secret_alerts=tuple(alerts),
        concealed=tuple(sorted(concealed)),
        threads=tuple(_thread_without(thread, concealed) for thread in snapshot.threads),
        reviews=tuple(without(comment, concealed) for comment in snapshot.reviews),
        conversation=tuple(without(comment, concealed) for comment in snapshot.conversation),
        checks=tuple(replace(check, summary=CONCEALED) if check in scans else check for check in snapshot.checks),
    )


def has_reports(concealed: Snapshot) -> bool:
    return any(comment.body == CONCEALED for comment in concealed.comments)


def without(comment: Comment, concealed: Collection[str]) -> Comment:
    """As it is stored, in a snapshot with this `concealed`."""
    if _scanner_of(comment):
        return replace(comment, body=CONCEALED)
    own = [line for line in comment.body.split("\n") if _quoted(line) not in concealed]
    return replace(comment, body="\n".join(own))


def _scanner_of(comment: Comment) -> str:
    """Empty for a comment that is no such report. A reviewer that mentions a secret makes a claim like any other."""
    name = _analyser(comment.author)
    if not name or not comment.body.strip():
        return ""
    heading = comment.body.strip().partition("\n")[0]
    scans_only_for_secrets = SCANNERS.search(comment.author.login)
    return name if scans_only_for_secrets or SCANNERS.search(heading) or ALERT_LINK.search(comment.body) else ""


def _scanner_behind(check: Check) -> str:
    name = _analyser(Author(login=check.app, is_bot=True))
    return name if SCANNERS.search(f"{check.app} {check.name}") else ""


def _analyser(author: Author) -> str:
    bot = known.identify(author)
    if bot:
        return bot.name if bot.is_analyser else ""
    return author.login if author.is_bot and SCANNERS.search(author.login) else ""


def _is_open(report: Comment, snapshot: Snapshot) -> bool:
    """GitHub resolves the thread of an alert that is closed. GitGuardian rewrites its comment."""
    if any(thread.resolved and report in thread.comments for thread in snapshot.threads):
        return False
    statuses = {status.strip() for status in OCCURRENCE.findall(report.body)}
    if statuses:
        return not statuses <= {"Resolved", "Ignored"}
    return not ALL_CLEAR.match(report.body.lstrip())


def _alert(report: Comment) -> SecretAlert:
    incidents = sorted(set(INCIDENT.findall(report.body)))
    return SecretAlert(scanner=_scanner_of(report), key=digest(report.id, incidents or report.body), url=report.url)


def _echoes(reports: Sequence[Comment], snapshot: Snapshot) -> set[str]:
    """The threads that the reports open, and the digests of their lines that others quote."""
    threads = {thread.id for thread in snapshot.threads if thread.comments and thread.comments[0] in reports}
    lines = [line.strip() for report in reports for line in report.body.splitlines()]
    quotable = {digest(line) for line in lines if not MARKUP.fullmatch(line)}
    quoted = {_quoted(line) for comment in snapshot.comments for line in comment.body.split("\n")}
    return threads | (quotable & quoted)


def _quoted(line: str) -> str:
    """The digest of what a line quotes, if it does."""
    return digest(line.lstrip("> ").strip()) if line.startswith(">") else ""


def _thread_without(thread: Thread, concealed: Collection[str]) -> Thread:
    if thread.id in concealed:
        return replace(thread, hunk="", comments=tuple(replace(each, body=CONCEALED) for each in thread.comments))
    return replace(thread, comments=tuple(without(each, concealed) for each in thread.comments))
