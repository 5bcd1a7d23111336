"""Filters and tags that every template has."""

import json
import re
from datetime import datetime
from typing import Any

from django import template
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.safestring import SafeString

from babysit import text
from babysit.console import live, markup, stack_view
from babysit.environments.models import Run
from babysit.findings.models import Decision
from babysit.git import patches
from babysit.learning import log
from babysit.outcomes import Outcome
from babysit.pulls.models import Pull
from babysit.state import sentences
from babysit.state.progress import FindingState

register = template.Library()

OUTCOMES = {  # label and tone
    Outcome.PENDING: ("Pending", "neutral"),
    Outcome.REPRODUCED: ("Reproduced", "danger"),
    Outcome.NOT_REPRODUCED: ("Not reproduced", "success"),
    Outcome.ALREADY_FIXED: ("Already fixed", "done"),
    Outcome.UNABLE: ("Unable to check", "attention"),
    Outcome.SKIP: ("Skipped", "neutral"),
    Outcome.DISAGREE: ("Out of scope", "neutral"),
    Outcome.UNSURE: ("Unsure", "attention"),
    Outcome.CONFIRMED: ("Confirmed", "accent"),
    Outcome.REQUEST: ("Requested", "accent"),
    Outcome.FIXED: ("Fixed", "done"),
    Outcome.DISMISSED: ("Dismissed", "neutral"),
    Outcome.DEFERRED: ("Deferred", "neutral"),
}
RUNS = {
    "head": "The proof, on the pull request's head.",
    "control": "With a tripwire planted or the target broken, to see whether the proof runs that code.",
    "error": "With the function raising an unrelated error, the proof must not report the bug.",
    "base": "The proof, on the merge base.",
    "reviewed": "The proof, on the commit that was reviewed.",
    "flip": "With the flip applied, the verdict must turn.",
    "fixed": "The proof, with the fix applied.",
    "head, fault": "The project's tests, with the fault planted.",
    "head, no fault": "The project's tests as they are, to tell their own failures apart.",
    "reviewed, fault": "The project's tests with the fault, on the commit that was reviewed.",
    "new test, fault": "The new test must fail with the fault.",
    "new test, no fault": "The new test must pass without the fault.",
    "fixed, fault": "With the fix applied, the project's tests must catch the fault.",
    "fixed, no fault": "The project's tests, with the fix and without the fault.",
    "test, head": "The regression test, without the fix.",
    "test, fixed": "The regression test, with the fix.",
    "merge": "On the merge of the base, as it was resolved.",
    "this branch": "On the pull request's head, to compare the merge with.",
    "the base": "On the base branch, to compare the merge with.",
    "the merge base": "On the two sides' common ancestor, to tell which tests a side removed.",
    "trunk": "Where this stack leaves its trunk.",
    "lower layer": "On a pull request that this one builds on.",
    "lock file": "The lock file's own tool, with the network.",
    "build": "Made offline, for this tree alone.",
    "services": "Makes the blank data that each run gets a copy of.",
    "trial": "An agent's experiment. It decides nothing.",
}
EXCERPT = 12  # lines

register.filter("markdown", markup.markdown)
register.filter("brief", markup.brief)
register.filter("ticks", lambda value: markup.ticks(str(value)))
register.filter("count", text.count)
register.filter("dismissal", lambda state: log.verdict_for(Decision.Kind.DISMISS, state.outcome))
register.filter("ruling_on", FindingState.ruling_on)
register.filter("sentence", sentences.summary)
register.filter("whereabouts", sentences.whereabouts)
register.filter("words", lambda name: name.replace("_", " "))
register.filter("explain_run", lambda label: RUNS.get(label, ""))
register.filter("is_text", lambda value: isinstance(value, str))
register.filter("is_link", lambda url: bool(re.match(r"https?://|/(?![/\\])", url)))  # a check chooses its own
register.filter("rows", lambda value: min(16, max(2, sum(len(row) // 75 + 1 for row in value.split("\n")))))
register.filter("label", lambda name: OUTCOMES[Outcome(name)][0])


@register.simple_tag
def outcome(name: str, number: int | None = None) -> SafeString:
    label, tone = OUTCOMES[Outcome(name)]
    return format_html('<span class="tag {}">{}</span>', tone, f"{number} {label.lower()}" if number else label)


@register.simple_block_tag(takes_context=True, name="live")
def live_region(
    context: template.RequestContext, content: SafeString, seconds: int = 3, *, updates: bool = True, **query: str
) -> SafeString:
    """Keeps its content up to date, by fetching its own page again."""
    if not updates:
        return format_html('<div id="live">{}</div>', content)
    return live.region(context.request, content, seconds, query)


@register.simple_tag(takes_context=True)
def nav_link(context: template.RequestContext, name: str, label: str) -> SafeString:
    here = reverse(name) == context.request.path
    return format_html(
        '<a href="{}" aria-current="page">{}</a>' if here else '<a href="{}">{}</a>', reverse(name), label
    )


@register.simple_tag
def rate(part: int, whole: int, tone: str = "neutral") -> SafeString:
    """A share as a small bar, with the count behind it."""
    if not whole:
        return format_html('<span class="muted">{}</span>', "none")
    bar = format_html('<progress class="{}" value="{}" max="{}" aria-hidden="true"></progress>', tone, part, whole)
    html = '<span class="rate">{} {}% <span class="muted">{} of {}</span></span>'
    return format_html(html, bar, round(100 * part / whole), part, whole)


@register.filter
def sha(commit: str) -> SafeString:
    return format_html('<code title="{}">{}</code>', commit, commit[:7])


@register.filter
def duration(seconds: float) -> str:
    for unit, size in (("d", 86_400), ("h", 3_600), ("min", 60)):
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"


@register.filter
def ago(moment: datetime | None) -> SafeString | str:
    if not moment:
        return "never"
    seconds = (timezone.now() - moment).total_seconds()
    words = "just now" if seconds < 60 else f"{duration(seconds)} ago"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), f"{moment:%F %R} UTC", words)


@register.filter
def pretty(value: Any) -> str:
    """JSON for reading: long texts stand as they are, unescaped."""
    if not isinstance(value, dict):
        return json.dumps(value, ensure_ascii=False)
    shown = {
        key: item if isinstance(item, str) else json.dumps(item, ensure_ascii=False) for key, item in value.items()
    }
    return "\n".join(f"{key}:\n{item}" if "\n" in item else f"{key}: {item}" for key, item in shown.items())


@register.inclusion_tag("parts/code.html")
def code(source: str, path: str, start: int = 1, line: int = 0, quote: str = "") -> dict[str, Any]:
    cited = range(line, line + len(text.lines(quote.strip())))
    rows = enumerate(markup.code_lines(source, path), start)
    return {"path": path, "rows": [(number, html, "cited" if number in cited else "") for number, html in rows]}


@register.inclusion_tag("parts/diff.html")
def diff(patch: str) -> dict[str, Any]:
    kinds = {"+": "added", "-": "removed", "@": "hunk"}
    files = []
    for file in patches.parse(patch) or [patches.FilePatch("", patch, (), ())]:
        header, hunk, rest = file.text.partition("\n@@")
        notes = [row for row in text.lines(header)[1:] if not row.startswith(("index ", "--- ", "+++ "))]
        rows = [(kinds.get(row[:1], ""), row) for row in text.lines(f"@@{rest}")] if hunk else []
        files.append((file, [*(("hunk", note) for note in notes), *rows]))
    return {"files": files}


@register.inclusion_tag("parts/run.html")
def run_card(run: Run) -> dict[str, Any]:
    rows = list(markup.log_lines(run.output))
    deciding = deciding_line(run)
    last = min(len(rows), max(deciding + 2, EXCERPT))
    shown = [(n, rows[n - 1], "cited" if n == deciding else "") for n in range(max(1, last - EXCERPT + 1), last + 1)]
    return {"run": run, "rows": shown if run.output else [], "deciding": deciding, "path": f"Output of run {run.pk}"}


def deciding_line(run: Run) -> int:
    """The last line that has the run's marker, else its last line."""
    rows = text.lines(text.plain(run.output))
    marker = run.markers[run.exit_code == 0] if run.markers else None
    return next((n for n in range(len(rows), 0, -1) if marker and marker in rows[n - 1]), len(rows))


@register.inclusion_tag("parts/stack.html")
def stack(pull: Pull) -> dict[str, object]:
    layers = stack_view.layers_of(pull)
    return {"layers": layers, "trunk": pull.snapshot.trunk_branch if layers else ""}
