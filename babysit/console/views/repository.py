"""A repository's settings, and the environment that follows from them."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from babysit.console.accounts import Request, needs
from babysit.cycle import advance
from babysit.environments import obstacles, recipes, tryouts
from babysit.environments.models import Tryout
from babysit.environments.values import Recipe
from babysit.errors import Problem
from babysit.pulls.models import Event, Repository
from babysit.text import storable


class RepositoryForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Repository
        fields = (
            "image",
            "setup",
            "verify",
            "has_no_ci",
            "expected_reviewers",
            "watch_all",
            "watch_authors",
            "watch_labels",
        )
        labels = {
            "image": "Docker image",
            "setup": "Set-up commands",
            "verify": "Verification commands",
            "has_no_ci": "This repository has no CI",
            "expected_reviewers": "Bots that review every head",
            "watch_all": "Watch its new pull requests as they arrive",
            "watch_authors": "Only by these authors",
            "watch_labels": "Only with one of these labels",
        }
        help_texts = {
            "image": "Leave a field empty to use .babysit.toml on the base branch, or what is detected.",
            "setup": "They install the dependencies, from the repository's root, with the network and no credentials.",
            "verify": "One on each line, run from the repository's root before a push.",
            "expected_reviewers": "Logins, with commas between. They are waited for even if they do not announce it.",
            "watch_labels": "Both lists have commas between their entries. An empty one lets all through.",
        }
        widgets: dict[str, Any] = dict.fromkeys(("setup", "verify"), forms.Textarea({"rows": 3, "class": "mono"}))
        widgets |= dict.fromkeys(("expected_reviewers", "watch_authors", "watch_labels"), forms.TextInput())


@needs("approver")
def page(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    form = RepositoryForm(request.POST if request.method == "POST" else None, instance=repository, label_suffix="")
    if form.is_valid():
        form.save()
        Event.objects.create(actor=request.user.username, text=f"Changed the settings of {repository.name}.")
        obstacles.clear(obstacles.standing(repository))
        advance.advance_all(repository.pulls.all())
        messages.success(request, "Saved.")
        return redirect(repository)
    context = {
        "repository": repository,
        "form": form,
        **_environments(_named(owner, name)),  # as saved: a refused form has changed its instance
        "obstacles": obstacles.standing(repository),
        "tryout": Tryout.objects.filter(pull__repository=repository).order_by("pk").last(),
    }
    return render(request, "repository.html", context, status=400 if form.errors else 200)


@require_POST
@needs("approver")
def test(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    if not (pull := tryouts.subject(repository)):
        raise Problem(f"The test runs on a pull request. Watch one of {repository.name} first.")
    with advance.changing(pull):
        pull.tryouts.get_or_create(path=storable(request.POST.get("path", "")), ended_at=None)
    return redirect(repository)


def _named(owner: str, name: str) -> Repository:
    if repository := Repository.named(f"{owner}/{name}"):
        return repository
    raise Http404


def _environments(repository: Repository) -> dict[str, Any]:
    if not (pull := tryouts.subject(repository)):
        return {}
    try:
        projects = [(path, recipe, _settings(recipe)) for path, recipe in tryouts.projects(pull).items()]
    except obstacles.Blocked:  # it is shown with the other obstacles
        return {"subject": pull}
    except Problem as problem:
        return {"subject": pull, "unreadable": str(problem)}
    return {"subject": pull, "projects": projects, "from_base": recipes.install_commit(pull, pull.head) != pull.head}


def _settings(recipe: Recipe) -> list[tuple[str, str, str]]:
    """Each one's name, value and origin."""
    shown = {
        "image": ("Image", recipe.image),
        "setup": ("Set-up", recipe.setup),
        "verify": ("Verification", "\n".join(recipe.verify)),
        "lint": ("Linters", "\n".join(recipe.lint)),
    }
    return [(label, value, recipe.origins.get(key, "")) for key, (label, value) in shown.items()]
