"""A repository's settings, and the environment that follows from them."""

from enum import StrEnum, auto
from typing import Any

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from babysit.agents.models import Job
from babysit.agents.questions import RoleName
from babysit.console import accounts
from babysit.console.accounts import Request, needs
from babysit.cycle import configuring
from babysit.environments import obstacles, overrides, proposals, recipes, runs, subjects, tryouts
from babysit.environments.folder import Folder
from babysit.environments.models import Proposal, Tryout
from babysit.environments.values import Part, Recipe
from babysit.errors import Problem
from babysit.pulls.models import Pull, Repository
from babysit.text import storable

LABELS = {
    Part.TOOLS: "Tools",
    Part.SETUP: "Set-up",
    Part.BUILD: "Build",
    Part.SERVICES: "Services",
    Part.ENV: "Variables",
    Part.VERIFY: "Verification",
}


class Approver(StrEnum):
    ANYONE = auto()
    NOT_THE_AUTHOR = auto()


class RepositoryForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Repository
        fields = (
            "image",
            "tools",
            "setup",
            "build",
            "services",
            "env",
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
            "build": "Build commands",
            "env": "Variables",
            "verify": "Verification commands",
            "has_no_ci": "This repository has no CI",
            "expected_reviewers": "Bots that review every head",
            "watch_all": "Watch its new pull requests as they arrive",
            "watch_authors": "Only by these authors",
            "watch_labels": "Only with one of these labels",
        }
        help_texts = {
            "image": "Leave a field empty to use .babysit.toml on the trunk, or what is detected.",
            "setup": "They install the dependencies, from the repository's root, with the network and no credentials.",
            "tools": "One on each line, such as python 3.12. Those that the sandbox lacks come from conda-forge.",
            "build": "They generate, compile or migrate, offline, once for each version of the code.",
            "services": "One on each line, such as redis 7 or postgres://USER:PASSWORD@localhost:5432/NAME.",
            "env": "NAME=value, one on each line. Every pull request's code can read them, so give no secret.",
            "verify": "One on each line, run from the repository's root before a push.",
            "expected_reviewers": "Logins, with commas between. They are waited for even if they do not announce it.",
            "watch_labels": "Both lists have commas between their entries. An empty one lets all through.",
        }
        widgets: dict[str, Any] = dict.fromkeys(Part, forms.Textarea({"rows": 2, "class": "mono"}))
        widgets |= dict.fromkeys(("expected_reviewers", "watch_authors", "watch_labels"), forms.TextInput())

    def clean(self) -> None:
        for name, read in overrides.READERS.items():
            typed = self.cleaned_data.get(name)
            try:
                if typed:
                    read(typed, "this field")
            except Problem as problem:
                self.add_error(name, str(problem)[0].upper() + str(problem)[1:].replace("`", ""))


class DecisionForm(forms.Form):
    proposal = forms.IntegerField(min_value=1, max_value=2**63 - 1)
    state = forms.ChoiceField(choices=[(state, state) for state in (Proposal.State.ACCEPTED, Proposal.State.DISCARDED)])


@needs("approver")
def page(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    if "approver" in request.POST:
        _choose_approver(request, repository)
        return redirect(repository)
    form = RepositoryForm(request.POST if request.method == "POST" else None, instance=repository, label_suffix="")
    if form.is_valid():
        configuring.save_repository(form.save(commit=False), RepositoryForm.Meta.fields, request.user)
        messages.success(request, "Saved.")
        return redirect(repository)
    tryout = Tryout.objects.filter(pull__repository=repository).order_by("pk").last()
    setup_jobs = list(Job.objects.filter(pull__repository=repository, role=RoleName.SETUP, end=""))
    is_trying = tryout is not None and not tryout.ended_at
    context = {
        "repository": repository,
        "form": form,
        **_environments(_named(owner, name)),  # as saved: a refused form has changed its instance
        "obstacles": obstacles.uncleared(repository),
        "tryout": tryout,
        "setup_jobs": setup_jobs,
        "under_way": is_trying or bool(setup_jobs),
        "proposals": list(map(_proposal, proposals.of(repository, Proposal.State.OPEN, Proposal.State.ACCEPTED))),
    }
    return render(request, "repository.html", context, status=400 if form.errors else 200)


@require_POST
@needs("approver")
def test(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    pull = _pull_to_try(repository)
    tryouts.ask(pull, storable(request.POST.get("path", "")))
    return redirect(repository)


@require_POST
@needs("approver")
def ask(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    pull = _pull_to_try(repository)
    recipe = recipes.recipe_for(pull, pull.head, storable(request.POST.get("path", "")))
    proposals.ask(pull, recipe)
    return redirect(repository)


@require_POST
@needs("approver")
def decide(request: Request, owner: str, name: str) -> HttpResponse:
    repository = _named(owner, name)
    form = DecisionForm(request.POST)
    if not form.is_valid():
        raise Problem("That names no recipe. Look at the page again.")
    state = Proposal.State(form.cleaned_data["state"])
    proposals.decide(repository, form.cleaned_data["proposal"], state, request.user.username)
    messages.success(request, f"The recipe is {state}.")
    return redirect(repository)


def _choose_approver(request: Request, repository: Repository) -> None:
    """A form of its own, so that saving the other settings can never turn the rule off."""
    if not accounts.may(request.user, "admin"):
        raise PermissionDenied("Only an admin may change who approves. Ask one.")
    if request.POST["approver"] not in list(Approver):
        raise Problem("Choose who may approve. Look at the page again.")
    required = request.POST["approver"] == Approver.NOT_THE_AUTHOR
    messages.success(request, configuring.require_another_approver(repository, request.user, required=required))


def _named(owner: str, name: str) -> Repository:
    repository = Repository.named(f"{owner}/{name}")
    if not repository:
        raise Http404
    return repository


def _pull_to_try(repository: Repository) -> Pull:
    pull = tryouts.pull_to_try(repository)
    if not pull:
        raise Problem(f"That needs a pull request. Watch one of {repository.name} first.")
    return pull


def _proposal(proposal: Proposal) -> tuple[Proposal, list[tuple[str, str]]]:
    given = subjects.proposed(proposal.parts, "", proposal.language)
    recipe = overrides.apply(Recipe(image=""), [given], Folder((), str))
    return proposal, [(LABELS[part], "\n".join(recipe.lines(part))) for part in Part if part in proposal.parts]


def _environments(repository: Repository) -> dict[str, Any]:
    pull = tryouts.pull_to_try(repository)
    if not pull:
        return {}
    try:
        projects = [(path, recipe, _settings(recipe)) for path, recipe in tryouts.projects(pull).items()]
    except obstacles.Blocked:  # it is shown with the other obstacles
        return {"subject": pull}
    except Problem as problem:
        return {"subject": pull, "unreadable": str(problem)}
    return {
        "subject": pull,
        "projects": [(path, recipe, shown, runs.last_install(repository, recipe)) for path, recipe, shown in projects],
        "from_base": subjects.install_commit(pull, pull.head) != pull.head,
    }


def _settings(recipe: Recipe) -> list[tuple[str, str, str]]:
    """Each one's name, value and origin."""
    shown: dict[str, tuple[str, str]] = {
        "image": ("Image", recipe.image),
        **{part.value: (LABELS[part], "\n".join(recipe.lines(part))) for part in Part},
        "lint": ("Linters", "\n".join(recipe.lint)),
    }
    return [(label, value, recipe.origins.get(key, "")) for key, (label, value) in shown.items()]
