"""Why an agent's work pauses: a cap on what it spends, or an outage."""

from datetime import timedelta

from django.db.models import Sum
from django.utils import timezone

from babysit.agents.models import Job, Spend
from babysit.errors import Later, Stuck
from babysit.pulls.models import Site

JOB_SECONDS = 1800
OUTAGE_PAUSE = timedelta(minutes=2)


def check_caps(site: Site) -> None:
    today = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    spent = Spend.objects.filter(at__gte=today).aggregate(tokens=Sum("tokens", default=0), cost=Sum("cost", default=0))
    if spent["tokens"] >= site.day_tokens or spent["cost"] >= site.day_cost:
        text = "Jobs are paused: today's cap on tokens or cost is spent. Raise it on the Set-up page, or wait."
        raise Later(text, today + timedelta(days=1))


def outage(agent: str, detail: object) -> Later:
    return Later(f"Jobs are paused: {agent} is not answering. {detail}", timezone.now() + OUTAGE_PAUSE)


def at_limit(job: Job, detail: str) -> Stuck:
    return Stuck(
        f"Job {job.pk} is paused at its limit, with no verdict. {detail} "
        "Raise the cap on the Set-up page, try again, or work the job yourself."
    )
