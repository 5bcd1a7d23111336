"""The code that an environment is made for: a pull request's head, its trunk, or a folder on this machine."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from django.conf import settings

from babysit.environments.models import Proposal
from babysit.environments.overrides import Override
from babysit.environments.values import Language, Origin, Part
from babysit.git import working_copy
from babysit.git.checkout import Checkout
from babysit.git.mirror import Mirror
from babysit.pulls import access
from babysit.pulls.models import Pull, Repository
from babysit.text import digest


@dataclass(frozen=True, kw_only=True)
class Subject:
    mirror: Mirror
    head: str
    trunk: str  # whose settings and workflows count
    trunk_name: str
    installed_from: str  # whose manifests and install scripts count
    owner: object  # subjects share what is installed only if this is equal
    accepted: tuple[Override, ...] = ()
    page: tuple[Override, ...] = ()
    pull: Pull | None = None  # where runs are recorded
    meets_obstacles: bool = False  # a failure holds up the repository's findings
    checkout: Checkout | None = None

    @classmethod
    def of_pull(cls, pull: Pull, head: str) -> Self:
        trunk, installed_from = pull.snapshot.trunk, install_commit(pull, head)
        # What an outsider's scripts installed is never handed to another pull request.
        outsider = pull.number if pull.installs_from_head and is_outside(pull) else None
        accepted = pull.repository.proposals.filter(state=Proposal.State.ACCEPTED)
        return cls(
            mirror=access.mirror(pull, head, trunk),
            head=head,
            trunk=trunk,
            trunk_name=pull.snapshot.trunk_branch,
            installed_from=installed_from,
            owner=[pull.repository_id, outsider],
            accepted=tuple(proposed(each.parts, each.folder, each.language) for each in accepted),
            page=(page_settings(pull.repository),),
            pull=pull,
            meets_obstacles=True,
        )

    @classmethod
    def of_trunk(cls, pull: Pull, trunk: str) -> Self:
        """Nothing of the pull request's code takes part."""
        subject = cls.of_pull(pull, trunk)
        owner = [pull.repository_id, "trunk"]  # not even through what its scripts installed
        return replace(subject, trunk=trunk, installed_from=trunk, owner=owner, meets_obstacles=False)

    @classmethod
    def of_merge(cls, pull: Pull, commit: str, installed_from: str = "") -> Self:
        """A merge of the base, or one of its parents. Its failure to install holds up no finding."""
        subject = cls.of_pull(pull, pull.head)
        installed_from = install_commit(pull, installed_from or commit)
        return replace(subject, head=commit, installed_from=installed_from, meets_obstacles=False)

    @classmethod
    def of_checkout(cls, checkout: Checkout) -> Self:
        owner = str(checkout.top)
        mirror = Mirror.open(settings.HOME / "cache" / "git" / digest(owner))
        tree = checkout.tree(mirror)
        return cls(
            mirror=mirror, head=tree, trunk=tree, trunk_name=owner, installed_from=tree, owner=owner, checkout=checkout
        )

    @cached_property
    def tag(self) -> str:
        return self.checkout.tag if self.checkout else working_copy.nearest_tag(self.mirror.folder, self.trunk)


def is_outside(pull: Pull) -> bool:
    return pull.snapshot.from_fork or not pull.snapshot.author.is_insider


def may_install(pull: Pull) -> bool:
    """An install has the network, so an outsider's manifests and scripts take part only if a person allows it."""
    return pull.installs_from_head or not is_outside(pull)


def install_commit(pull: Pull, head: str) -> str:
    return head if may_install(pull) else pull.snapshot.trunk


def proposed(parts: Mapping[str, object], folder: str, language: str) -> Override:
    return replace(Override.read(parts, Origin.ACCEPTED, folder), language=Language(language))


def page_settings(repository: Repository) -> Override:
    given: dict[str, object] = {key: text for key in ("image", *Part) if (text := getattr(repository, key).strip())}
    if Part.VERIFY in given:
        given[Part.VERIFY] = repository.verify.splitlines()
    return Override.read(given, Origin.PAGE)
