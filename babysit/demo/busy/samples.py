"""A feature's files, and a remark about them with the scripted agent's answers."""

import difflib
import tomllib
from dataclasses import dataclass
from pathlib import Path
from string import Template
from typing import Any

from babysit.demo.busy.comments import Posted

PROOF = """\
from {module} import *

try:
    got = {call}
except StopIteration as error:
    got = error
print({call!r}, "gives", repr(got))
if got != {right}:
    raise SystemExit("WRONG_ANSWER")
print("RIGHT_ANSWER")
"""
TEST = """\
import unittest

from {module} import {function}


class RegressionTest(unittest.TestCase):
    def test_{name}(self):
        self.assertEqual({call}, {right})
"""


def read(name: str) -> dict[str, Any]:
    return tomllib.loads(Path(__file__).with_name(f"{name}.toml").read_text(encoding="utf-8"))


PROJECT = read("project")
REMARKS = read("remarks")


@dataclass(frozen=True)
class Feature:
    area: str
    thing: str

    @property
    def files(self) -> dict[str, str]:
        return {file["path"]: file["text"] for file in self.filled(PROJECT["file"]).values()}

    def filled(self, template: Any) -> Any:
        """With this feature's words in each of its texts."""
        if isinstance(template, dict):
            return {key: self.filled(value) for key, value in template.items()}
        if isinstance(template, list):
            return [self.filled(value) for value in template]
        if not isinstance(template, str):
            return template
        thing = self.thing
        return Template(template).substitute(area=self.area, thing=thing, things=f"{thing}s", Thing=thing.title())


class Sample:
    """One of the remarks, made about one feature."""

    def __init__(self, name: str, feature: Feature) -> None:
        self.feature = feature
        self.remark: dict[str, Any] = feature.filled(REMARKS[name])
        file = feature.filled(PROJECT["file"][self.remark["file"]])
        self.path: str = file["path"]
        self.text: str = file["text"]
        self.line = self.text[: self.text.index(self.remark["code"])].count("\n") + 1

    @property
    def comments(self) -> list[Posted]:
        """A second reviewer may have seen the same."""
        return [self._posted(said) for said in (self.remark, self.remark.get("also")) if said]

    @property
    def answers(self) -> dict[str, Any]:
        """In the shape of a finding in the plain demo's scenario."""
        remark = self.remark
        answers = {
            "known_by": [comment.title for comment in self.comments],
            "cite": {"path": self.path, "code": remark["code"]},
            "investigate": {"severity": "minor", "use_suggestion": "suggestion" in remark} | remark["investigate"],
        }
        if "prove" in remark:
            answers["prove"] = remark["prove"]
        if "proof" in remark:
            answers["prove"] = self._proof()
        if "fix" in remark:
            answers |= self._fix()
        return answers

    @property
    def _module(self) -> str:
        return self.path.removesuffix(".py").replace("/", ".")

    def _posted(self, said: dict[str, Any]) -> Posted:
        return Posted(
            author=said["by"],
            path=self.path,
            line=self.line,
            title=said["title"],
            says=said["says"],
            label=said.get("label", ""),
            suggestion=said.get("suggestion", ""),
            in_body=said.get("in_body", False),
        )

    def _proof(self) -> dict[str, Any]:
        proof = {
            "shows": self.remark["shows"],
            "files": {"proof.py": PROOF.format(module=self._module, **self.remark["proof"])},
            "command": "python3 -S proof.py",  # without the machine's packages, which can be slow to load
            "fails_with": "WRONG_ANSWER",
            "passes_with": "RIGHT_ANSWER",
        }
        if "flip" in self.remark:
            proof["flip"] = self._patch(self.remark["flip"])
        return proof

    def _fix(self) -> dict[str, Any]:
        remark = self.remark
        edit = {"path": self.path, "old": remark["code"], "new": remark["becomes"]}
        if "test" not in remark:
            return {"fix": remark["fix"], "edit": [edit]}
        path = f"tests/test_{self.feature.thing}_{remark['test']}.py"
        function = remark["proof"]["call"].partition("(")[0]
        text = TEST.format(module=self._module, function=function, name=remark["test"], **remark["proof"])
        return {
            "fix": remark["fix"] | {"test": f"python3 -S -m unittest {path}"},
            "edit": [edit, {"path": path, "text": text}],
        }

    def _patch(self, statement: str) -> str:
        """Puts it in place of the remark's line."""
        before = self.text.splitlines(keepends=True)
        after = list(before)
        old = before[self.line - 1]
        after[self.line - 1] = old.replace(old.strip(), statement)
        return "".join(difflib.unified_diff(before, after, f"a/{self.path}", f"b/{self.path}"))


def long_review(features: list[Feature], findings: int) -> list[Sample]:
    """Each remark once, then each again about another feature, and so on for as many `times` as it has."""
    dealt = [
        Sample(name, features[(place + turn) % len(features)])
        for turn in range(len(features))
        for place, (name, remark) in enumerate(REMARKS.items())
        if turn < remark["times"]
    ]
    return dealt[:findings]
