"""Reports of a leaked secret. They may quote it, so their text is dropped before a snapshot is stored."""

import re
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


def conceal(snapshot: Snapshot) -> Snapshot:
    """Lists the open alerts, and blanks each report, the replies to it and what others quote of it."""
    reports = [comment for comment in snapshot.comments if _scanner_of(comment)]
    scans = [check for check in snapshot.checks if _scanner_behind(check)]
    if not reports and not scans:
        return snapshot
    alerts = [_alert(report) for report in reports if _is_open(report, snapshot)]
    commented = {alert.scanner for alert in alerts}
    for check in attempts.newest_checks(snapshot):
        scanner = _scanner_behind(check)
        if scanner and scanner not in commented and check.conclusion == "failure":
            key = digest(check.name, snapshot.head)
            alerts.append(SecretAlert(scanner=scanner, key=key, url=check.page or check.url))
    lines = {line.strip() for report in reports for line in report.body.splitlines()} - {""}
    return replace(
        snapshot,
        secret_alerts=tuple(alerts),
        threads=tuple(_thread_without(thread, lines) for thread in snapshot.threads),
        reviews=tuple(_without(comment, lines) for comment in snapshot.reviews),
        conversation=tuple(_without(comment, lines) for comment in snapshot.conversation),
        checks=tuple(replace(check, summary=CONCEALED) if check in scans else check for check in snapshot.checks),
    )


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


def _thread_without(thread: Thread, lines: set[str]) -> Thread:
    if thread.comments and _scanner_of(thread.comments[0]):
        return replace(thread, hunk="", comments=tuple(replace(each, body=CONCEALED) for each in thread.comments))
    return replace(thread, comments=tuple(_without(each, lines) for each in thread.comments))


def _without(comment: Comment, lines: set[str]) -> Comment:
    if _scanner_of(comment):
        return replace(comment, body=CONCEALED)
    own = [
        line for line in comment.body.split("\n") if not (line.startswith(">") and line.lstrip("> ").strip() in lines)
    ]
    return replace(comment, body="\n".join(own))
