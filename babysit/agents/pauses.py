"""Why an agent's work pauses. What one job finds out about its provider is stored, and holds for the others too."""

from datetime import UTC, timedelta

from django.db.models import QuerySet
from django.utils import timezone

from babysit.agents import choice
from babysit.agents.models import Job, Pause
from babysit.errors import Later, Stuck
from babysit.pulls.models import Site
from babysit.text import storable

OUTAGE_PAUSE = timedelta(minutes=2)
REFUSAL_PAUSE = timedelta(minutes=30)  # since nothing tells Babysit of a top-up or a new sign-in
# Seconds, whatever the provider asks for
SHORTEST_WAIT = 1
LONGEST_WAIT = 6 * 3600


class Paused(Later):
    def __init__(self, pause: Pause) -> None:
        until = pause.until
        if pause.cause == Pause.Cause.REFUSAL:  # to look for a new key, which takes no request
            until = min(until, timezone.now() + OUTAGE_PAUSE)
        super().__init__(pause.text, until)
        self.subject = pause.subject


def holding(agent: str) -> Pause | None:
    return Pause.objects.filter(subject__in=subjects(agent), until__gt=timezone.now()).order_by("until").last()


def subjects(agent: str) -> tuple[str, str]:
    return agent, choice.provider_of(agent)


def over(site: Site) -> list[Pause]:
    """Those whose time is up, or whose agent or key is no longer in use."""
    agents = choice.by_role(site).values()
    in_use = {(subject, choice.key_mark(agent, site)) for agent in agents for subject in subjects(agent)}
    now = timezone.now()
    return [pause for pause in Pause.objects.all() if pause.until <= now or (pause.subject, pause.key) not in in_use]


def refusals() -> QuerySet[Pause]:
    return Pause.objects.filter(cause=Pause.Cause.REFUSAL)


def failed(agent: str, detail: object) -> Later:
    """For one job only. Its own request may be the cause, and then it must not hold up the others."""
    return Later(_not_answering(agent, detail), timezone.now() + OUTAGE_PAUSE)


def outage(agent: str, site: Site, detail: object) -> Paused:
    return _begin(agent, agent, site, Pause.Cause.OUTAGE, _not_answering(agent, detail), OUTAGE_PAUSE)


def asked_to_wait(agent: str, site: Site, seconds: float) -> Paused:
    wait = timedelta(seconds=min(max(seconds, SHORTEST_WAIT), LONGEST_WAIT))
    until = (timezone.now() + wait).astimezone(UTC)
    text = f"Jobs are paused until {until:%H:%M} UTC: {agent} has asked Babysit to wait."
    return _begin(agent, agent, site, Pause.Cause.WAIT, text, wait)


def bad_key(agent: str, site: Site, what_to_do: str) -> Paused:
    provider = choice.provider_of(agent)
    text = f"Jobs are paused: {provider} has no valid key or sign-in. {what_to_do}"
    return _begin(provider, agent, site, Pause.Cause.REFUSAL, text, REFUSAL_PAUSE)


def spent_balance(agent: str, site: Site) -> Paused:
    provider = choice.provider_of(agent)
    text = (
        f"Jobs are paused: {provider} says that the account's balance or quota is spent. "
        "Add credit or raise its limit there and try again, or choose another key or agent."
    )
    return _begin(provider, agent, site, Pause.Cause.REFUSAL, text, REFUSAL_PAUSE)


def no_such_model(agent: str, site: Site) -> Paused:
    text = f"Jobs are paused: {agent} was not found, or the key may not use it. Check its name, key and address."
    return _begin(agent, agent, site, Pause.Cause.REFUSAL, text, REFUSAL_PAUSE)


def at_limit(job: Job, detail: str) -> Stuck:
    return Stuck(
        f"Job {job.pk} is paused at its limit, with no verdict. {detail} "
        "Raise the cap on the Set-up page, try again, or work the job yourself."
    )


def _begin(subject: str, agent: str, site: Site, cause: Pause.Cause, text: str, length: timedelta) -> Paused:
    """Of two pauses that jobs meet side by side, the longer holds."""
    until = timezone.now() + length
    fields = {"key": choice.key_mark(agent, site), "cause": cause, "text": storable(text), "until": until}
    pause, _ = Pause.objects.get_or_create(subject=subject, defaults=fields)
    if pause.until < until:
        Pause.objects.filter(subject=subject, until__lt=until).update(**fields)
        pause = Pause(subject=subject, **fields)
    return Paused(pause)


def _not_answering(agent: str, detail: object) -> str:
    return f"Jobs are paused: {agent} is not answering. {detail}"
