"""Naming a pull request, and starting to watch it."""

from django.db import transaction
from django.db.models import Q

from babysit.bots.known import bare
from babysit.errors import Problem
from babysit.github.address import Address, parse_pull, parse_repository
from babysit.pulls import access
from babysit.pulls.changes import changing
from babysit.pulls.models import Event, Pull, Repository
from babysit.text import digest

REDISCOVER_SECONDS = 1800  # in a very busy repository, a new pull request can leave the first page unseen


def find(text: str) -> Pull:
    address = parse_pull(text, access.server())
    pull = known(address)
    if pull:
        return pull
    raise Problem(f"{address} is not watched. Start with `babysit watch URL`.")


def known(address: Address) -> Pull | None:
    pulls = Pull.objects.select_related("repository")
    return pulls.filter(repository=Repository.named(address.repository), number=address.number).first()


def watch(text: str, by: object) -> Pull:
    """Ask GitHub first, so that a mistake is reported now and leaves nothing behind."""
    from babysit.github import read  # late, for start-up time

    address = parse_pull(text, access.server())
    with access.github(address.repository) as client:
        snapshot = read.snapshot(client, address)
    if snapshot.state != "open":
        remedy = "Reopen it on GitHub, or watch" if snapshot.state == "closed" else "Watch"
        raise Problem(f"{snapshot.repository}#{snapshot.number} is {snapshot.state}. {remedy} an open one.")
    with transaction.atomic():
        repository = Repository.objects.filter(node_id=snapshot.repository_id).first()
        repository = repository or repository_named(snapshot.repository)
        rename(repository, snapshot.repository, snapshot.repository_id)
    return add(repository, snapshot.number, by, node_id=snapshot.id, title=snapshot.title)


def watch_repository(text: str, authors: str, labels: str, by: object) -> list[Pull]:
    """Watch its open pull requests and those to come. The filters are lists, with commas between."""
    from babysit.github import read  # late, for start-up time

    name = parse_repository(text, access.server())
    with access.github(name) as client:
        read.open_pulls(client, name)  # so that a mistake leaves nothing behind
    repository = Repository.named(name) or repository_named(name)
    repository.watch_all = True
    repository.watch_authors = authors
    repository.watch_labels = labels
    repository.save(update_fields=["watch_all", "watch_authors", "watch_labels"])
    Event.tell(f"Started watching {repository.name}.", by)
    return discover(repository)


def discover(repository: Repository) -> list[Pull]:
    """One that a person stopped watching stays so; one that was closed and reopened comes back."""
    from babysit.github import read  # late, for start-up time

    with access.github(repository.name) as client:
        found = read.open_pulls(client, repository.name)
    authors = _listed(repository.watch_authors)
    labels = _listed(repository.watch_labels)
    had = _had(repository)
    added = []
    for each in found:
        author_fits = not authors or each.author.login.lower() in authors
        label_fits = not labels or any(label.lower() in labels for label in each.labels)
        if each.number not in had and author_fits and label_fits:
            added.append(add(repository, each.number, "Babysit", node_id=each.id))
    return added


def discover_if_stirred(repository: Repository) -> None:
    """Listing them all is charged. It waits until a glance shows a change in one that is not known yet."""
    from babysit.github import glances  # late, for start-up time

    def stirring() -> str:
        had = _had(repository)
        strangers = [(each.number, each.updated_at) for each in latest or () if each.number not in had]
        return digest(strangers, repository.watch_authors, repository.watch_labels)

    with access.github(repository.name) as client:
        latest = glances.latest_pulls(client, repository.name)
        memory = client.memory
    if latest is None or repository.watch_error or memory.recall("discovery", repository.name) != stirring():
        discover(repository)
        memory.note("discovery", repository.name, stirring(), REDISCOVER_SECONDS)


def _had(repository: Repository) -> set[int]:
    return set(repository.pulls.filter(Q(state="open") | Q(watching=True)).values_list("number", flat=True))


def _listed(text: str) -> set[str]:
    return {bare(each.strip()) for each in text.split(",")} - {""}


def add(repository: Repository, number: int, by: object, **facts: str) -> Pull:
    with transaction.atomic():
        pull, new = Pull.objects.get_or_create(repository=repository, number=number, defaults=facts)
        with changing(pull):
            if new or not pull.watching:
                pull.want_read(watching=True)
                pull.record("Started watching.", by=by)
    return Pull.current(pull.pk)


def repository_named(name: str) -> Repository:
    return Repository.objects.get_or_create(name__iexact=name, defaults={"name": name})[0]


def rename(repository: Repository, name: str, node_id: str) -> None:
    """Follow GitHub's spelling; the old name goes on working in commands and addresses."""
    if repository.name == name and repository.node_id == node_id:
        return
    if repository.name.lower() != name.lower():
        repository.former_names += f" {repository.name.lower()} "
    repository.name = name
    repository.node_id = node_id
    repository.save(update_fields=["name", "former_names", "node_id"])
