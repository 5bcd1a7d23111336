"""Packs as they appear in a brief."""

from babysit.findings.packs.selection import Selection
from babysit.findings.packs.values import Pack, Rule
from babysit.text import fenced

HOW_TO_USE = """\
## Stack packs
Take the severity from these tables. If a rule fits, give its id as `rule`, with its severity; a finding needs no
rule. A valid pattern is sound code that reviewers often flag. It does not excuse a failure that a run could show."""


def describe(selection: Selection) -> str:
    parts = [HOW_TO_USE, *map(_pack, selection.packs)] if selection.packs else []
    if selection.left_out:
        reasons = fenced("\n".join(selection.left_out))
        parts.append(f"## Packs that were left out\nThey apply once they are mended on the trunk.\n{reasons}")
    return "\n\n".join(parts)


def _pack(pack: Pack) -> str:
    table = [f"{severity}: {text}" for severity, text in pack.severity.items()]
    rules = [f"- {name} ({_kind(rule)}): {rule.text}" for name, rule in pack.rules()]
    return "\n".join(filter(None, [f"### {pack.name}", pack.advice, *table, *rules]))


def _kind(rule: Rule) -> str:
    words: list[str] = [rule.severity]
    if rule.style:
        words.append("style")
    if rule.valid:
        words.append("valid pattern")
    return ", ".join(words)
