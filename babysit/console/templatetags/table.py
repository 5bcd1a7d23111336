"""Filters and tags for the table of findings."""

import re

from django import template
from django.contrib.auth.models import User
from django.utils.html import format_html
from django.utils.safestring import SafeString

from babysit import text
from babysit.console import edits, handoffs
from babysit.console.listing import Listing
from babysit.console.submission import Shown, as_typed, short, version_of
from babysit.pulls.models import Pull
from babysit.scope.actions import Action
from babysit.scope.table import Table

COLLEAGUES = "babysit.colleagues"

register = template.Library()
register.filter("short", short)


@register.filter(is_safe=True)
def tight(html: str) -> str:
    """Without the template's own line breaks and indentation."""
    return re.sub(r"(?<=>)\s*\n\s*|\s*\n\s*(?=<|$)|^\s+", "", html)


@register.simple_tag(takes_context=True)
def sort_head(context: template.RequestContext, sort: str, label: str) -> SafeString:
    listing = context["listing"]
    if context.get("routine"):
        return format_html("<th>{}</th>", label)
    html = '<th aria-sort="other"><a href="?{}&amp;sort={}">{}</a></th>'
    if listing.sort != sort:
        html = '<th><a href="?{}&amp;sort={}">{}</a></th>'
    return format_html(html, listing.filters, sort, label)


@register.simple_tag
def act_url(pull: Pull, editing: bool, listing: Listing) -> str:
    path = f"{pull.scope_url}act/" if editing else f"{pull.get_absolute_url()}do/act/"
    return f"{path}?{listing.query}"


@register.simple_tag(takes_context=True)
def tab(context: template.RequestContext) -> str:
    return edits.new_tab(context["user"])


@register.simple_tag(takes_context=True)
def colleagues(context: template.RequestContext) -> list[User]:
    """Once for a page, however many rows ask."""
    cache = context.request.META
    if COLLEAGUES not in cache:
        cache[COLLEAGUES] = list(handoffs.colleagues(context["user"]))
    return list(cache[COLLEAGUES])


@register.simple_tag
def was(pull: Pull, kind: str, subject: object, value: str, title: str, version: str = "") -> SafeString:
    """Tells `edits.record` what the field named `kind-subject` showed."""
    name = f"{kind}-{subject}" if subject else kind
    shown = Shown(version, text.digest(as_typed(value)), title)
    return format_html('<input type="hidden" name="was-{}-{}" value="{}">', pull.pk, name, shown)


@register.filter
def needed(action: Action, table: Table) -> str:
    """The versions of the commits that must be ticked with it."""
    waiting = table.undecided_by_key
    return " ".join(version_of(waiting[key]) for key in action.needs if key in waiting)
