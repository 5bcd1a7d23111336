"""What came of a try of `reviews`, for someone who labels each remark and checks each reply."""

import json
import subprocess
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from babysit.agents.models import Job
from babysit.findings.models import Claim, Comment
from babysit.pulls.models import Pull
from babysit.reports import report
from babysit.state.loading import overview_of
from babysit.state.overview import Overview
from babysit.state.progress import Stage
from babysit.text import clip, fenced, one_line
from scripts.benchmarks import harness

LONGEST_NEXT = 30_000
CLAIM = 400  # characters, enough to tell which remark it is
PATCH = 20_000

Row = dict[str, Any]


def markdown(folder: Path, pull: Pull) -> str:
    facts = json.loads((folder / "try.json").read_text())
    overview = overview_of(pull)
    document = report.document(overview)
    sections = {
        "Figures": (f"- {line}" for line in figures(folder, pull)),
        "What the person did": (f"- {row['text']}" for row in _lines(folder / "person.jsonl")),
        "Comments": _comments(pull, facts["comments"], document),
        "Findings": _findings(document),
        "Questions for a person": _questions(overview),
        "Commits pushed": _commits(facts, _lines(folder / "writes.jsonl")),
        "Replies posted": _replies(pull, facts["comments"], _lines(folder / "writes.jsonl")),
        "Still open": (f"- `{each['code']}`: {each['text']}" for each in document["readiness"]["reasons"]),
        "Jobs given up": (f"- Job {job.pk}, {job.role}: {job.note}" for job in pull.jobs.filter(end=Job.End.GAVE_UP)),
        "Refusals": _refusals(_lines(folder / "commands.jsonl")),
    }
    blocks = [f"# {pull.repository.name} at {facts['head']}"]
    for title, section in sections.items():
        blocks += [f"## {title}", *(list(section) or ["None."])]
    return "\n\n".join(blocks) + "\n"


def figures(folder: Path, pull: Pull) -> Iterator[str]:
    jobs = list(pull.jobs.order_by("pk"))
    for role in dict.fromkeys(job.role for job in jobs):
        yield f"Jobs, {role}: {_counted([job.end or 'open' for job in jobs if job.role == role])}"
    withdrawn = sum(job.end == Job.End.WITHDRAWN for job in jobs)
    yield f"Withdrawn: {withdrawn} of {len(jobs)} jobs, {withdrawn / max(len(jobs), 1):.0%} (target: under 10%)"
    commands = _lines(folder / "commands.jsonl")
    sizes = [row["characters"] for row in commands if row["arguments"][:2] == ["agent", "next"]]
    yield f"Largest `agent next`: {max(sizes, default=0):,} characters (target: under {LONGEST_NEXT:,})"
    failed = sum(row["exit"] != 0 for row in commands)
    seconds = sum(row["seconds"] for row in commands)
    yield f"Commands: {len(commands)}, which took {seconds:.0f} s; {failed} refused"
    yield f"Findings: {_counted([state.outcome for state in overview_of(pull).findings])}"
    yield f"Writes: {_counted([row['kind'] for row in _lines(folder / 'writes.jsonl')])}"


def _comments(pull: Pull, ids: dict[str, str], document: Row) -> Iterator[str]:
    outcomes = {claim["id"]: claim["outcome"] for finding in document["findings"] for claim in finding["claims"]}
    ignored = {each["url"]: each["reason"] for each in document["ignored"]}
    comments = {comment.url: comment for comment in pull.comments.all()}
    for url, name in ids.items():
        comment = comments.get(url)
        if not comment:
            yield f"### {name}\n\nBabysit has not read it."
            continue
        yield f"### {name}: {comment.author}, {comment.place}"
        if url in ignored:
            yield f"Ignored: {ignored[url]}"
        yield from (_claim(claim, outcomes) for claim in comment.claims.order_by("pk"))


def _claim(claim: Claim, outcomes: dict[int, str]) -> str:
    is_listed = claim.pk in outcomes
    end = f"finding {claim.finding_id}, {outcomes[claim.pk]}" if is_listed else claim.set_aside or claim.retired
    place = f" at {claim.path}:{claim.line}" if claim.path else ""
    return f"- Claim {claim.pk}{place} (**{end}**): {one_line(claim.title)}: {one_line(claim.text, CLAIM)}"


def _findings(document: Row) -> Iterator[str]:
    for finding in document["findings"]:
        claims = ", ".join(str(claim["id"]) for claim in finding["claims"])
        commits = ", ".join(commit[:7] for commit in finding["commits"]) or "none"
        yield f"### Finding {finding['id']}: {finding['label']}"
        yield f"Outcome `{finding['outcome']}`, stage `{finding['stage']}`. Claims: {claims}. Commits: {commits}."
        yield finding["summary"]
        citations = (finding["investigation"] or {}).get("citations", [])
        yield from (f"- Cites {each['path']}:{each['line']}: {one_line(each['code'])}" for each in citations)


def _questions(overview: Overview) -> Iterator[str]:
    for state in overview.findings:
        for ruling in state.rulings:
            if ruling.stage is Stage.DECIDE:
                yield f"Finding {state.finding.pk}, `{ruling.outcome}`:\n\n{fenced(ruling.why)}"


def _commits(facts: Row, writes: list[Row]) -> Iterator[str]:
    heads = [write["body"] for write in writes if write["kind"] == "push"]
    if not heads:
        return
    for commit in _git(facts["git"], "rev-list", "--reverse", f"{facts['head']}..{heads[-1]}").split():
        yield f"### {commit[:7]}"
        yield fenced(clip(_git(facts["git"], "show", "--format=%B", "--stat", "--patch", commit), PATCH), "diff")


def _replies(pull: Pull, ids: dict[str, str], writes: list[Row]) -> Iterator[str]:
    opening = Comment.objects.filter(pull=pull, url__in=ids).exclude(thread="")
    names = {comment.thread: ids[comment.url] for comment in opening}
    resolved = {write["target"] for write in writes if write["kind"] == "resolve"}
    for write in writes:
        if write["kind"] == "reply":
            yield f"### To {names[write['target']]}{', resolved' if write['target'] in resolved else ''}"
            yield fenced(write["body"])
        elif write["kind"] == "comment":
            named = [name for url, name in ids.items() if url in write["body"]]
            yield f"### In the conversation{''.join(f', to {name}' for name in named)}"
            yield fenced(write["body"])


def _refusals(commands: list[Row]) -> Iterator[str]:
    for row in commands:
        if row["exit"] != 0:
            yield f"`{one_line(' '.join(row['arguments']), 200)}`\n\n{fenced(row['error'].strip())}"


def _git(folder: str, *arguments: str) -> str:
    return subprocess.check_output(["git", "--git-dir", folder, *arguments]).decode(errors="replace")


def _counted(names: list[str]) -> str:
    return ", ".join(f"{number} {name}" for name, number in Counter(names).most_common()) or "none"


def _lines(file: Path) -> list[Row]:
    return harness.rows(file) if file.exists() else []
