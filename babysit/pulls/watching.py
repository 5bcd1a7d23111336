"""Naming a pull request, and starting to watch it."""

from django.db import transaction
from django.utils import timezone

from babysit.errors import Problem
from babysit.github.address import Address, parse_pull
from babysit.pulls import access
from babysit.pulls.models import Pull, Repository


def find(text: str) -> Pull:
    address = parse_pull(text, access.server())
    if pull := known(address):
        return pull
    raise Problem(f"{address.repository}#{address.number} is not watched. Start with `babysit watch URL`.")


def known(address: Address) -> Pull | None:
    pulls = Pull.objects.select_related("repository")
    return pulls.filter(repository=Repository.named(address.repository), number=address.number).first()


def watch(text: str, by: object) -> Pull:
    """Ask GitHub first, so that a mistake is reported now and leaves nothing behind."""
    from babysit.github import read

    address = parse_pull(text, access.server())
    with access.github() as client:
        snapshot = read.snapshot(client, address)
    if snapshot.state != "open":
        remedy = "Reopen it on GitHub, or watch" if snapshot.state == "closed" else "Watch"
        raise Problem(f"{snapshot.repository}#{snapshot.number} is {snapshot.state}. {remedy} an open one.")
    with transaction.atomic():
        repository = Repository.objects.filter(node_id=snapshot.repository_id).first()
        repository = repository or repository_named(snapshot.repository)
        rename(repository, snapshot.repository, snapshot.repository_id)
        return add(repository, snapshot.number, by, node_id=snapshot.id, title=snapshot.title)


def add(repository: Repository, number: int, by: object, **facts: str) -> Pull:
    pull, new = Pull.objects.get_or_create(repository=repository, number=number, defaults=facts)
    if new or not pull.watching:
        Pull.objects.filter(pk=pull.pk).update(watching=True, read_wanted_at=timezone.now())
        pull.record("Started watching.", by=by)
    return Pull.current(pull.pk)


def repository_named(name: str) -> Repository:
    return Repository.objects.get_or_create(name__iexact=name, defaults={"name": name})[0]


def rename(repository: Repository, name: str, node_id: str) -> None:
    """Follow GitHub's spelling; the old name goes on working in commands and addresses."""
    if (repository.name, repository.node_id) == (name, node_id):
        return
    if repository.name.lower() != name.lower():
        repository.former_names += f" {repository.name.lower()} "
    repository.name, repository.node_id = name, node_id
    repository.save(update_fields=["name", "former_names", "node_id"])
