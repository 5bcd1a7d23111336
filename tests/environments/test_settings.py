"""Where settings come from, whose manifests count, and how a broken environment is mended."""

import tarfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from babysit.environments import links
from babysit.environments.cache import Slot
from babysit.environments.models import Obstacle, Run
from babysit.environments.recipes import recipe_for
from babysit.environments.workbench import workbench
from babysit.pulls.models import Pull
from tests.support import sample
from tests.support.driver import Person
from tests.support.sample import ADD, HALF

PAGE = "/acme/widgets/"
COPYING = {".babysit.toml": "setup = 'cp pins.txt \"$DEPS\"'", "pins.txt": "base"}


def recipe(path="calc.py"):
    pull = Pull.objects.get()
    return recipe_for(pull, pull.head, path)


def installed():
    pull = Pull.objects.get()
    with workbench(pull, pull.head, "calc.py") as bench:
        return bench.run("look", 'cat "$DEPS/pins.txt"').output


def set_ups():
    return Run.objects.filter(label="set-up").count()


def block_two_findings(babysit, pull):
    for case in (ADD, HALF):
        case.raise_on(pull)
    babysit.watch(pull)
    for case in (ADD, HALF):
        assert babysit.prove(babysit.finding(pull, case.comment), case.proof)["outcome"] == "unable"
    babysit.sync()
    assert Obstacle.objects.count() == 1
    return babysit.reasons(pull)["environment"]


def test_the_page_beats_the_file_which_beats_detection(babysit, repo, approver, settings):
    text = 'verify = ["make a", "make b"]\n[folders.web]\nimage = "web:1"\nverify = "make c"\n'
    repo.commit({".babysit.toml": text, "requirements.txt": "attrs"})
    babysit.watch(repo.open_pull("Add arithmetic", sample.BRANCH))
    assert (recipe().image, recipe().verify) == ("python:3.12-bookworm", ("make a", "make b"))
    settings.IMAGE = "ours:1"
    assert (recipe("web/a.js").image, recipe("web/a.js").verify) == ("web:1", ("cd ./web && make c",))
    assert recipe("website/a.js").image == "ours:1"
    shown = approver.open(PAGE).text
    for words in ("Image From BABYSIT_IMAGE", "Set-up Detected pip install", "Verification From.babysit.toml make a"):
        assert words in shown
    assert "From this page make d" in approver.open(PAGE).press("Save", image="page:1", verify="make d").text
    assert (recipe("web/a.js").image, recipe("web/a.js").verify) == ("page:1", ("make d",))


def test_requirements_as_powershell_saves_them_are_installed(babysit, repo):
    babysit.watch(repo.open_pull("Pin", {"requirements.txt": "six==1.16.0\r\n".encode("utf-16")}))
    assert recipe().setup == "pip install -r requirements.txt"


def test_the_pull_requests_own_settings_are_ignored(babysit, repo):
    repo.commit({".babysit.toml": 'verify = "make"'})
    babysit.watch(repo.open_pull("Change settings", {".babysit.toml": 'verify = "true"\nsetup = "env"\nimage = "x"'}))
    assert (recipe().verify, recipe().setup, recipe().origins) == (("make",), "", {"verify": ".babysit.toml"})


@pytest.mark.parametrize("outside", [{"fork": True}, {"association": "CONTRIBUTOR"}])
def test_an_outsider_gets_the_bases_manifests_until_a_person_allows_more(babysit, repo, approver, outside):
    repo.commit(COPYING)
    babysit.watch(pull := repo.open_pull("Change pins", {"pins.txt": "head"}, **outside))
    assert installed() == "base"
    approver.pull(pull).press("Install from this pull request")
    assert installed() == "head"
    approver.pull(pull).press("Install from the trunk")
    assert (installed(), set_ups()) == ("base", 2)


def test_only_a_changed_manifest_installs_again(babysit, repo):
    repo.commit(COPYING)
    babysit.watch(pull := repo.open_pull("Add arithmetic", sample.BRANCH))
    for change, seen in (({"a.py": ""}, ("base", 1)), ({"b.py": ""}, ("base", 1)), ({"pins.txt": "new"}, ("new", 2))):
        pull.push(change)
        babysit.sync()
        assert (installed(), set_ups()) == seen


@pytest.mark.parametrize("mended_by", ["saving", "the base branch"])
def test_a_broken_set_up_is_one_problem_and_mending_it_retries_all(babysit, repo, approver, mended_by):
    repo.commit({".babysit.toml": 'setup = "echo no such package; exit 3"'})
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    assert "2 findings could not be checked. The set-up failed with exit status 3" in block_two_findings(babysit, pull)
    assert set_ups() == 1
    log = approver.open(PAGE).soup.find("a", string="See the log")["href"]
    assert "no such package" in approver.open(log).text
    if mended_by == "saving":
        approver.open(PAGE).press("Save", setup="true")
    else:
        repo.commit({".babysit.toml": 'setup = "true"'})
    babysit.sync()
    assert (babysit.outcomes(pull), set_ups()) == (["reproduced"] * 2, 2)


@pytest.mark.both_databases
def test_a_malformed_file_is_one_problem_until_it_is_mended(babysit, repo, approver):
    repo.commit({".babysit.toml": "verify = 3"})
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    assert "`verify` must be a string or a list of strings" in block_two_findings(babysit, pull)
    assert "on main cannot be used" in approver.open(PAGE).text
    repo.commit({".babysit.toml": "verify = []"})
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"] * 2


def test_a_passing_test_retries_what_a_passing_fault_blocked(babysit, repo, approver, settings, tmp_path):
    settings.SANDBOX = "process"  # so that the set-up can depend on a file outside the repository
    repo.commit({".babysit.toml": f'setup = "test -e {tmp_path}/up"\nverify = "python3 calc.py"'})
    pull = repo.open_pull("Add arithmetic", sample.BRANCH)
    block_two_findings(babysit, pull)
    assert "Test this environment" not in Person("viewer").open(PAGE).text
    assert "A test is under way" in approver.open(PAGE).press("Test this environment").text
    babysit.sync()
    assert "The last test failed. The set-up failed" in approver.open(PAGE).text
    assert (babysit.outcomes(pull), set_ups()) == (["unable"] * 2, 2)

    (tmp_path / "up").touch()
    approver.open(PAGE).press("Test this environment")
    babysit.sync()
    shown = approver.open(PAGE).text
    assert "The last test passed" in shown
    assert "Log of the set-up · Log of the environment test" in shown
    assert (babysit.outcomes(pull), set_ups()) == (["reproduced"] * 2, 3)


def test_workers_that_need_the_same_dependencies_install_once(tmp_path):
    slot, installs = Slot(tmp_path / "key"), []

    def use(_):
        with slot.filled(lambda: installs.append(1)):
            return len(installs)

    with ThreadPoolExecutor(4) as workers:
        assert list(workers.map(use, range(4))) == [1] * 4


def test_no_link_that_an_install_wrote_is_followed(tmp_path):
    (tmp_path / "private/node_modules/secret").mkdir(parents=True)
    (tmp_path / "node/node_modules").mkdir(parents=True)
    (tmp_path / "node/a").mkdir()
    for link in ("node/b", "node/a/node_modules", "node/node_modules/@scope", "linked"):
        (tmp_path / link).symlink_to(tmp_path / "private")
    links.pack(tmp_path / "linked", Path("/deps"), tmp_path / "none.tar")
    links.pack(tmp_path / "node", Path("/deps"), tmp_path / "links.tar")
    assert not (tmp_path / "none.tar").exists()
    with tarfile.open(tmp_path / "links.tar") as tar:
        assert tar.getnames() == ["node_modules/@scope"]
