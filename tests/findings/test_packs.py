import re

import pytest

from babysit.errors import Problem
from babysit.findings.packs import detection, selection
from babysit.findings.packs.values import built_in, parse
from babysit.pulls.models import Pull
from tests.support.sample import ADD

OWN = """\
name = "house"
[sections.money.rules.no-floats]
severity = "critical"
text = "An amount is held in a float."
"""
MONOREPO = {
    "web/package.json": '{"dependencies": {"react": "^19", "@xyflow/react": "^12", "vitest": "^3"}}',
    "shop/package.json": '{"dependencies": {"react": "^18", "@remix-run/react": "^2.9", "tailwindcss": "^3"}}',
    "shop/components.json": '{"$schema": "https://ui.shadcn.com/schema.json"}',
    "old/package.json": '{"dependencies": {"react": "^18", "@remix-run/react": "^1.19"}}',
    "server/package.json": '{"dependencies": {"preact": "^10"}}',
    "site/mix.exs": '[{:phoenix, "~> 1.7"}, {:phoenix_live_view, "~> 1.0"}, {:ex_doc, "~> 0.34"}]',
    "bus/mix.exs": '[{:phoenix_pubsub, "~> 2.1"}]',
    "phone/App.xcodeproj/project.pbxproj": "SDKROOT = iphoneos;",
}


def fitting(*paths):
    return {pack.name: list(pack.sections) for pack in detection.fitting(built_in(), paths, MONOREPO, MONOREPO.get)}


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("web/src/App.tsx", {"react": ["core", "react-flow"]}),
        ("web/src/App.test.tsx", {"react": ["core", "react-flow", "vitest"]}),
        ("shop/app/root.tsx", {"react": ["core", "shadcn", "tailwind", "remix-v2"]}),
        ("old/app/root.tsx", {"react": ["core"]}),
        ("server/index.js", {}),
        ("site/lib/page.ex", {"elixir": ["core", "phoenix", "liveview", "exdoc"]}),
        ("bus/test/bus_test.exs", {"elixir": ["core", "exunit"]}),
        ("server/main.swift", {}),
        ("README.md", {}),
    ],
)
def test_each_project_of_a_monorepo_gets_its_own_sections(path, expected):
    assert fitting(path) == expected


def test_several_files_get_all_their_packs():
    assert list(fitting("a.go", "phone/App/A.swift", "web/a.py", "a.rs")) == ["go", "ios", "python", "rust"]


@pytest.mark.parametrize("pack", built_in(), ids=lambda pack: pack.name)
def test_a_built_in_pack_is_complete(pack):
    rules = dict(pack.rules())
    assert list(pack.severity) == ["critical", "major", "minor"]
    assert all(re.fullmatch(r"[a-z-]+/[a-z0-9-]+:[a-z-]+", name) for name in rules)
    assert any(rule.valid for rule in rules.values())
    assert {rule.severity for rule in rules.values() if rule.style} == {"minor"}


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("name = ", "not valid TOML"),
        ("", "name: Field required"),
        (OWN.replace("critical", "huge"), "no-floats.severity"),
        (OWN.replace("house", "a/b"), "name: String should match"),
        (OWN + "stile = true", "stile"),
    ],
)
def test_a_malformed_pack_says_what_is_wrong(text, reason):
    with pytest.raises(Problem, match=reason):
        parse(text)


def test_a_repository_adds_packs_on_its_base_branch_only(babysit, repo):
    packs = {"house": OWN, "broken": "name = ", "taken": OWN.replace("house", "python")}
    repo.commit({f".babysit/packs/{name}.toml": text for name, text in packs.items()})
    changes = {".babysit/packs/house.toml": OWN.replace("critical", "minor"), "calc.py": "\n\n", "main.go": ""}
    pull = repo.open_pull("Change the rules", changes | {".babysit/packs/new.toml": OWN.replace("house", "new")})
    ADD.raise_on(pull)
    babysit.watch(pull)
    brief = babysit.next("investigate")["brief"]
    assert "house/money:no-floats (critical)" in brief
    assert "you must run `lint`" in brief
    assert "broken.toml: It is not valid TOML" in brief
    assert "taken.toml: There is a pack named python already" in brief
    assert "new/money" not in brief
    assert "### go" not in brief
    row = Pull.objects.get()
    assert [pack.name for pack in selection.for_paths(row, pull.head, row.latest_head.paths).packs] == [
        "go",
        "python",
        "house",
    ]
