"""Each kind of conflict, from the job to the pushed merge."""

import json

import pytest

from babysit.agents.roles import Refusal
from babysit.environments import locks
from tests.support import shop
from tests.support.shop import PRICES, diverge, parents, resolve


def push(babysit, approver, pull):
    before = [pull.head, pull.repository.head]
    approver.approve(pull, everything=True)
    babysit.sync()
    assert parents(pull) == before
    assert "conflicts" not in babysit.reasons(pull)


def test_a_conflict_in_text(babysit, hub, approver):
    pull = diverge(hub)
    babysit.watch(pull)
    assert {"conflicts", "resolving"} <= babysit.reasons(pull).keys()

    job = babysit.next("resolve")
    for shown in (shop.ROUNDED, shop.FLOORED, "return sum(prices)", "Round totals", "Never charge less than nothing"):
        assert shown in job["brief"]
    assert "<<<<<<< this branch" in babysit.call(job, "read_file", path="prices.py")["text"]
    babysit.call(job, "write_file", path="prices.py", text=shop.RESOLVED)
    assert "Ran 3 tests" in babysit.call(job, "run", command="python3 -S -m unittest")["output"]
    answer = babysit.submit(job, {"message": "Merge main", "summary": "Totals are rounded, and never negative."})
    assert answer["runs"] == [
        f"{side}: exit 0, from python3 -S -m unittest -v" for side in ("merge", "this branch", "the base")
    ]

    page = approver.scope(pull)
    assert page.ticks == [("Merge main into the branch, resolving 1 file", False)]
    assert shop.BOTH in page.text
    assert "test_floor" not in page.text  # git merged that by itself
    assert hub.writes == []
    push(babysit, approver, pull)
    assert pull.file("prices.py") == shop.RESOLVED
    assert pull.file("test_floor.py") == shop.FLOORING["test_floor.py"]
    assert [write.kind for write in hub.writes] == ["push"]


def test_a_rename_against_an_edit(babysit, hub, approver):
    notes = "".join(f"Line {number}.\n" for number in range(20))
    renamed = {"NOTES": None, "docs/notes.txt": notes.replace("Line 3.", "Line three.")}
    pull = diverge(hub, {"NOTES": notes.replace("Line 3.", "Line 3!")}, renamed, shop.MAIN | {"NOTES": notes})
    babysit.watch(pull)

    job = babysit.next("resolve")
    assert "Round totals" in job["brief"].partition("latest commits to it on this branch")[2].partition("What")[0]
    babysit.call(job, "write_file", path="docs/notes.txt", text=notes.replace("Line 3.", "Line three!"))
    babysit.submit(job, {"message": "Merge main"})

    push(babysit, approver, pull)
    assert "Line three!" in pull.file("docs/notes.txt")
    assert pull.repository.bare.text(pull.head, "NOTES") is None


@pytest.mark.parametrize(
    ("files", "take", "kept"),
    [({"old.py": None}, {}, None), ({"old.py": "a = 2\n"}, {}, "a = 2\n"), ({}, {"old.py": "base"}, None)],
)
def test_a_deletion_against_an_edit(babysit, hub, approver, files, take, kept):
    pull = diverge(hub, {"old.py": "a = 2\n"}, {"old.py": None}, shop.MAIN | {"old.py": "a = 1\n"})
    babysit.watch(pull)
    job = babysit.next("resolve")
    assert "deleted in the base branch and modified in this branch" in job["brief"]
    with pytest.raises(Refusal, match=r"A conflict remains in `old.py`"):
        babysit.submit(job, {"message": "Merge main"})

    for path, text in files.items():
        babysit.call(job, "write_file", path=path, text=text)
    babysit.submit(job, {"message": "Merge main", "take": take})

    assert f"old.py {'as this branch has it' if kept else 'deleted'}" in approver.scope(pull).text
    push(babysit, approver, pull)
    assert pull.repository.bare.text(pull.head, "old.py") == kept


def test_a_binary_file(babysit, hub, approver):
    old, ours, theirs = (b"\x89PNG\0\xff" + bytes([number]) for number in range(3))
    pull = diverge(hub, {"logo.png": ours}, {"logo.png": theirs}, shop.MAIN | {"logo.png": old})
    babysit.watch(pull)
    job = babysit.next("resolve")
    with pytest.raises(Refusal, match=r"A conflict remains in `logo.png`"):
        babysit.submit(job, {"message": "Merge main"})
    with pytest.raises(Refusal, match=r"no conflict in `prices.py`"):
        babysit.submit(job, {"message": "Merge main", "take": {"prices.py": "base"}})

    babysit.submit(job, {"message": "Merge main", "take": {"logo.png": "base"}})

    assert "logo.png as the base has it" in approver.scope(pull).text
    push(babysit, approver, pull)
    assert pull.repository.bare.run("cat-file", "blob", f"{pull.head}:logo.png") == theirs


def test_line_ends_and_encodings_stay_as_they_are(babysit, hub, approver):
    def files(total, word):
        return {"prices.py": PRICES.replace(shop.SUM, total).replace("\n", "\r\n"), "café.txt": word.encode("latin-1")}

    pull = diverge(hub, files(shop.ROUNDED, "é1\n"), files(shop.FLOORED, "é2\n"), shop.MAIN | files(shop.SUM, "é\n"))
    babysit.watch(pull)
    resolve(babysit, take={"café.txt": "branch"})

    assert approver.pull(pull, "conflict/").status == 200
    push(babysit, approver, pull)
    assert pull.file("prices.py") == shop.RESOLVED.replace("\n", "\r\n")
    assert pull.repository.bare.run("cat-file", "blob", f"{pull.head}:café.txt") == b"\xe91\n"


def manifest(*names):
    return json.dumps({"name": "shop", "dependencies": {name: f"file:lib/{name}" for name in names}}, indent=2) + "\n"


def project(*names):
    """Its dependencies are folders of its own, so npm asks no registry."""
    packages = {"": json.loads(manifest(*names))}
    packages |= {f"lib/{name}": {"version": "1.0.0"} for name in names}
    packages |= {f"node_modules/{name}": {"resolved": f"lib/{name}", "link": True} for name in names}
    lock = {"name": "shop", "lockfileVersion": 3, "requires": True, "packages": packages}
    libraries = {f"lib/{name}/package.json": json.dumps({"name": name, "version": "1.0.0"}) for name in names}
    libraries |= {f"lib/{name}/index.js": "" for name in names}
    return {"package.json": manifest(*names), "package-lock.json": json.dumps(lock, indent=2) + "\n", **libraries}


def with_locks(hub, branch=None, **options):
    loads_all = "for (const name in require('./package.json').dependencies) require(name);\n"
    main = {".babysit.toml": 'verify = ["node check.js"]\n', "check.js": loads_all, **project("a")}
    return diverge(hub, branch or project("a", "b"), project("a", "c"), main, **options)


def test_a_lock_file_is_made_again_by_its_tool(babysit, hub, approver):
    pull = with_locks(hub)
    babysit.watch(pull)

    answer = resolve(babysit, {"package.json": manifest("a", "b", "c"), "package-lock.json": '{"forged": true}'})

    assert answer["runs"][:2] == [f"lock file: exit 0, from {locks.NPM.command}", "merge: exit 0, from node check.js"]
    assert "package-lock.json made again by its own tool" in approver.scope(pull).text
    push(babysit, approver, pull)
    lock = json.loads(pull.file("package-lock.json"))
    assert "forged" not in lock
    assert {"node_modules/a", "node_modules/b", "node_modules/c"} <= lock["packages"].keys()


def test_a_resolver_cannot_have_its_own_words_installed(babysit, hub):
    babysit.watch(with_locks(hub))
    with pytest.raises(Refusal, match=r"may only combine the two sides. Neither has `d`"):
        resolve(babysit, {"package.json": manifest("a", "b", "c", "d")})


def test_an_outsiders_lock_file_is_not_made_with_the_network(babysit, hub):
    pull = with_locks(hub, fork=True, author="sample-visitor", association="NONE")
    babysit.watch(pull)
    assert resolve(babysit, {"package.json": manifest("a", "b", "c")})["runs"] == []
    assert "comes from outside" in babysit.reasons(pull)["resolve_by_hand"]


def test_a_change_to_the_lock_file_alone_is_not_undone(babysit, hub):
    pull = with_locks(hub, {"package-lock.json": project("a", "b")["package-lock.json"]})
    babysit.watch(pull)
    resolve(babysit, {})
    assert "would undo that" in babysit.reasons(pull)["resolve_by_hand"]


def test_a_lock_file_of_another_tool_goes_to_a_person(babysit, hub, approver):
    pull = diverge(hub, {"Gemfile.lock": "b\n"}, {"Gemfile.lock": "c\n"}, shop.MAIN | {"Gemfile.lock": "a\n"})
    babysit.watch(pull)
    resolve(babysit, {"Gemfile.lock": "b\nc\n"})
    assert "whose tool Babysit does not run" in babysit.reasons(pull)["resolve_by_hand"]
    assert approver.scope(pull).ticks == []


def test_the_briefs_example_is_a_file_that_has_tests(babysit, hub):
    project = {"pytest.ini": "", "conftest.py": "", "setup.py": ""}
    babysit.watch(diverge(hub, {"tax.py": "a = 1\n"}, {"tax.py": "a = 2\n"}, shop.MAIN | project))
    assert "test_prices.py" in babysit.next("resolve")["brief"].partition("To run one file of tests")[2]
