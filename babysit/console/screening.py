"""An address in a repository that a person may not read is answered as if there were nothing."""

from typing import Any

from django.db.models import Model
from django.http import Http404, HttpRequest
from django.utils.deprecation import MiddlewareMixin

from babysit.agents.models import Job
from babysit.environments.models import Run, Screenshot
from babysit.findings.models import Finding
from babysit.merges.models import Merge
from babysit.proofs.models import Fix, Proof
from babysit.pulls import sight
from babysit.pulls.models import Repository

# For each route under "-/" that takes a `pk`: its model, and the way from that to the repository.
SUBJECTS: dict[str, tuple[type[Model], str]] = {
    "findings": (Finding, "pull__repository"),
    "fixes": (Fix, "pull__repository"),
    "jobs": (Job, "pull__repository"),
    "merges": (Merge, "pull__repository"),
    "proofs": (Proof, "finding__pull__repository"),
    "runs": (Run, "pull__repository"),
    "screenshots": (Screenshot, "run__pull__repository"),
}


class HideRepositories(MiddlewareMixin):
    """Pages that list things filter them with `request.sight`."""

    def process_view(self, request: HttpRequest, view_func: Any, view_args: Any, view_kwargs: Any) -> None:
        if not request.user.is_authenticated:
            return
        seen = sight.of(request.user)
        request.sight = seen  # type: ignore[attr-defined]
        if seen.hidden and _repository_of(request.path, view_kwargs) in seen.hidden:
            raise Http404


def _repository_of(path: str, arguments: dict[str, Any]) -> int | None:
    if "owner" in arguments:
        repository = Repository.named(f"{arguments['owner']}/{arguments['name']}")
        return repository.pk if repository else None
    if "pk" in arguments:
        model, way = SUBJECTS[path.split("/")[2]]
        return model._default_manager.filter(pk=arguments["pk"]).values_list(way, flat=True).first()
    return None
