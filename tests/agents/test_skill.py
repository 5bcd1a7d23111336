import json
import re
import subprocess

import pytest

from babysit.console import skill
from babysit.errors import Problem
from tests.support.sample import ADD


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.delenv("CLAUDE_CONFIG_DIR", raising=False)
    return tmp_path / "user"


def skills(folder):
    return sorted(str(file.parent.relative_to(folder)) for file in folder.rglob("SKILL.md"))


def test_both_agents_get_it_and_a_second_run_changes_nothing(babysit, home):
    babysit.run("install_skill")
    assert skills(home) == [".agents/skills/babysit", ".claude/skills/babysit"]
    assert babysit.run("install_skill").count("is up to date") == 2


def test_the_agent_or_the_folder_can_be_chosen(babysit, home):
    babysit.run("install_skill", "--agent", "codex")
    babysit.run("install_skill", "--folder", "~/elsewhere")
    assert skills(home) == [".agents/skills/babysit", "elsewhere/babysit"]


def test_an_unchanged_skill_is_brought_up_to_date(babysit, home, monkeypatch):
    babysit.run("install_skill")
    monkeypatch.setattr(skill, "command", lambda: "moved/babysit")
    assert babysit.run("install_skill").count("Wrote") == 2


@pytest.mark.parametrize("change", [lambda text: text.replace("Never", "Do not"), "{}Mine.".format, lambda _: "Mine."])
def test_a_changed_skill_is_replaced_only_by_force(babysit, home, change):
    babysit.run("install_skill", "--agent", "claude-code")
    file = home / ".claude/skills/babysit/SKILL.md"
    file.write_text(changed := change(original := file.read_text()))
    with pytest.raises(Problem, match="--force"):
        babysit.run("install_skill")
    assert (file.read_text(), len(skills(home))) == (changed, 2)
    babysit.run("install_skill", "--force")
    assert file.read_text() == original


def test_a_folder_that_cannot_be_written_is_named(babysit, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(Problem, match=r"file/babysit/SKILL\.md cannot be written"):
        babysit.run("install_skill", "--folder", tmp_path / "file")


def test_its_commands_work_with_babysit_not_on_path(home, installation, hub, pull):
    ADD.raise_on(pull)
    installation.env["HOME"] = str(home)
    installation.run("install-skill")
    text = (home / ".claude/skills/babysit/SKILL.md").read_text()
    assert hub.token not in text
    command = re.search(r"^    (env .*)", text, re.MULTILINE)[1]
    env = {"PATH": "/usr/bin:/bin", "HOME": str(home), "GITHUB_TOKEN": hub.token}

    def run(step):
        assert f"`BABYSIT {step}`" in text
        line = f"{command} {step.replace('URL', pull.url)}"
        return subprocess.run(line, shell=True, env=env, cwd=home, check=True, capture_output=True).stdout

    run("watch URL")
    run("sync URL")
    assert json.loads(run("agent next URL"))["role"] == "investigate"
    assert json.loads(run("status URL --json"))["authorize_url"].endswith("/authorize/")
