"""Reading a failed job's log from GitHub."""

from babysit.checks import cutting
from babysit.checks.keeping import Keeper
from babysit.github import read
from babysit.github.errors import NotFound, Refused
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.pulls.models import Pull


def fetch(pull: Pull, number: int) -> None:
    check = next((check for check in pull.snapshot.checks if check.number == number), None)
    if not check or pull.job_logs.filter(number=number).exists():
        return
    keeper = Keeper()
    try:
        with access.github(pull.repository.name) as client:
            read.job_log(client, pull.repository.name, number, keeper.receive)
    except (NotFound, Refused) as gone:
        facts = {"error": str(gone)}
    else:
        text = keeper.text()
        excerpt = cutting.excerpt(text)
        facts = {"text": text, "excerpt": excerpt, "cause": cutting.cause(excerpt)}
    with changing(pull):
        pull.job_logs.get_or_create(number=number, defaults={"name": check.name, **facts})
