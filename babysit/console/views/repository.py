"""A repository's settings."""

from django import forms
from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from babysit.console.accounts import Request, needs
from babysit.cycle import advance
from babysit.environments import obstacles
from babysit.pulls.models import Event, Repository


class RepositoryForm(forms.ModelForm):  # type: ignore[type-arg]
    class Meta:
        model = Repository
        fields = ("image", "verify", "has_no_ci")
        labels = {"image": "Docker image", "verify": "Verification commands", "has_no_ci": "This repository has no CI"}
        help_texts = {"verify": "One on each line, run from the repository's root before a push."}
        widgets = {"verify": forms.Textarea({"rows": 3, "class": "mono"})}


@needs("approver")
def page(request: Request, owner: str, name: str) -> HttpResponse:
    if not (repository := Repository.named(f"{owner}/{name}")):
        raise Http404(f"No pull request of {owner}/{name} is watched.")
    form = RepositoryForm(request.POST if request.method == "POST" else None, instance=repository, label_suffix="")
    if form.is_valid():
        form.save()
        Event.objects.create(actor=request.user.username, text=f"Changed the settings of {repository.name}.")
        obstacles.clear(obstacles.standing(repository))
        advance.advance_all(repository.pulls.all())
        messages.success(request, "Saved.")
        return redirect(repository)
    context = {"repository": repository, "form": form, "obstacles": obstacles.standing(repository)}
    return render(request, "repository.html", context, status=400 if form.errors else 200)
