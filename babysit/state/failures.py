"""Failed checks on the head, by cause, and what each needs next. A failure was observed, so it needs no proof."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from babysit.checks.models import Diagnosis, JobLog
from babysit.github import attempts
from babysit.github.values import Check
from babysit.pulls.models import Pull
from babysit.state import facts, outcomes
from babysit.state.outcomes import JobNeed, Standing, TaskNeed


@dataclass(frozen=True)
class Failure:
    """The checks that fail for one cause."""

    checks: tuple[Check, ...]
    standing: Standing
    log: JobLog | None = None
    diagnosis: Diagnosis | None = None

    @property
    def title(self) -> str:
        others = len(self.checks) - 1
        return self.checks[0].name + (f" and {others} more" if others else "")

    @property
    def verdict(self) -> str:
        return self.diagnosis.verdict if self.diagnosis else ""

    @property
    def key(self) -> str:
        return f"check:{self.log.cause if self.log else self.checks[0].number}"


def of(pull: Pull, checks: Iterable[Check]) -> Iterator[Failure]:
    failed = [check for check in attempts.newest_checks(checks) if check.conclusion in attempts.FAILED]
    if not failed:
        return
    logs = {log.number: log for log in pull.job_logs.filter(number__in=[c.number for c in failed]).defer("text")}
    by_cause = defaultdict(list)
    for check in failed:
        log = logs.get(check.number)
        if not check.run:
            yield _for_a_person(check, check.summary or "It is from another CI system, and gave no summary.")
        elif not log:
            yield Failure((check,), Standing("pending", "investigate", TaskNeed("read_log", check.number)))
        elif log.error:
            yield _for_a_person(check, f"Its log cannot be read. {log.error}")
        else:
            by_cause[log.cause].append(check)
    diagnoses = {diagnosis.cause: diagnosis for diagnosis in pull.diagnoses.filter(head=pull.head)}
    for cause, alike in by_cause.items():
        diagnosis = diagnoses.get(cause)
        yield Failure(tuple(alike), _standing(pull, cause, diagnosis), logs[alike[0].number], diagnosis)


def _for_a_person(check: Check, why: str) -> Failure:
    return Failure((check,), Standing("unsure", "decide", why=why))


def _standing(pull: Pull, cause: str, diagnosis: Diagnosis | None) -> Standing:
    about = {"cause": cause}
    if not diagnosis:
        return Standing("pending", "investigate", JobNeed("diagnose", pull.head, about=about))
    if diagnosis.verdict != "branch":
        return Standing(diagnosis.verdict, "decide" if diagnosis.verdict == "unsure" else "settled")
    job = JobNeed("fix", pull.head, about=about)
    now = Standing("branch", "fix", job)
    if not (fix := pull.fixes.filter(job__head=pull.head, job__about__cause=cause).order_by("pk").last()):
        return now
    check = facts.current_check(fix.checks.select_related("obstacle").order_by("pk"), fix, pull.head)
    return outcomes.drafted(Standing("branch", "fix", fix=fix), fix, check, job, fix.sent_back)
