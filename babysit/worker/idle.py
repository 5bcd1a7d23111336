"""Asking whether there is any work, several times a second and at almost no cost.

This is plain SQL, since the ORM takes longer to build a query than the database takes to answer it.
"""

import time
from typing import Any

from django.conf import settings
from django.db import connection
from django_q.brokers.orm import ORM
from django_q.conf import Conf


def has_tasks() -> bool:
    """Whether any could be due or running. Jobs that wait for a person do not count."""
    started_by_babysit = "%s OR EXISTS (SELECT 1 FROM pulls_site WHERE agent != '')"
    for _ in settings.ROLE_AGENTS:
        started_by_babysit += " OR EXISTS (SELECT 1 FROM agents_job WHERE id = subject AND role = %s)"
    rows = f"cycle_task WHERE NOT stuck AND (kind != 'job' OR {started_by_babysit})"
    return _any(rows, bool(settings.AGENT), *settings.ROLE_AGENTS)


class Broker(ORM):  # type: ignore[misc]
    def dequeue(self) -> Any:
        self.get_connection()  # which drops a broken one
        if _any('django_q_ormq WHERE "key" = %s', self.list_key):
            return super().dequeue()
        time.sleep(Conf.POLL)
        return None


def _any(rows: str, *values: str | bool) -> bool:
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 FROM {rows} LIMIT 1", values)
        return cursor.fetchone() is not None
