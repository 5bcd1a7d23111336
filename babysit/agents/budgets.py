"""What agents spend, and the caps on that for a job, a pull request and a day."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal

from django.db.models import Sum
from django.utils import timezone

from babysit.agents.models import Job, Spend
from babysit.errors import Later, Stuck
from babysit.pulls.models import Pull, Site

JOB_SECONDS = 1800


class OverBudget(Stuck):
    """No job of a pull request is started."""


@dataclass(frozen=True)
class Spent:
    tokens: int
    cached: int
    cost: Decimal | None  # None if no price is known
    saved: Decimal | None

    @classmethod
    def of(cls, **spends: object) -> "Spent":
        counts = {"tokens": Sum("tokens", default=0), "cached": Sum("cached", default=0)}
        return cls(**Spend.objects.filter(**spends).aggregate(**counts, cost=Sum("cost"), saved=Sum("saved")))

    def reaches(self, tokens: int, cost: Decimal) -> bool:
        return self.tokens >= tokens or (self.cost or 0) >= cost


@dataclass(frozen=True)
class Allowance:
    tokens: int
    cost: Decimal
    seconds: int


def today() -> Spent:
    return Spent.of(at__gte=_midnight())


def check_day(site: Site) -> None:
    if today().reaches(site.day_tokens, site.day_cost):
        text = "Jobs are paused: today's cap on tokens or cost is spent. Raise it on the Set-up page, or wait."
        raise Later(text, _midnight() + timedelta(days=1))


def check_pull(pull: Pull, site: Site) -> None:
    if Spent.of(job__pull=pull).reaches(site.pull_tokens, site.pull_cost):
        raise OverBudget(
            f"This pull request has spent its budget of {site.pull_tokens:,} tokens or ${site.pull_cost:,.2f}, so its "
            "jobs are not started. Raise the cap per pull request on the Set-up page, or work them yourself."
        )


def allowance(job: Job, site: Site, began: datetime) -> Allowance:
    """What is left of an attempt's caps for its next conversation."""
    spent = Spent.of(job=job, at__gte=began)
    return Allowance(
        tokens=max(site.job_tokens - spent.tokens, 0),
        cost=max(site.job_cost - (spent.cost or 0), Decimal(0)),
        seconds=max(JOB_SECONDS - int((timezone.now() - began).total_seconds()), 1),
    )


def saved_by_cache(provider: str, model: str, **tokens: int) -> Decimal | None:
    """On one request, at list price. Writing to the cache costs extra, so this can be below zero.

    `tokens` are named as genai-prices has them: `input_tokens` includes those read and written.
    """
    from genai_prices import Usage, calc_price  # late, for start-up time

    try:
        paid = calc_price(Usage(**tokens), model, provider_id=provider)
        without = calc_price(Usage(input_tokens=tokens["input_tokens"]), model, provider_id=provider)
    except (LookupError, ValueError):
        return None
    return without.total_price - paid.total_price


def _midnight() -> datetime:
    return timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
