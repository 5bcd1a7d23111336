"""Using Babysit as people do: through its commands, and through the console's forms."""

import io
import json
from urllib.parse import urljoin

from bs4 import BeautifulSoup
from django.contrib.auth.models import User
from django.core.management import call_command
from django.test import Client

from babysit.console import accounts
from babysit.cycle import polling
from babysit.pulls.models import Pull

PASSWORD = "sample password 1"


class Babysit:
    def __init__(self, folder):
        self.folder = folder

    def run(self, *arguments):
        call_command(*map(str, arguments), stdout=(output := io.StringIO()))
        return output.getvalue()

    def json(self, *arguments):
        return json.loads(self.run(*arguments))

    def watch(self, pull):
        self.run("watch", pull.url)
        self.sync()

    def sync(self):
        return self.run("sync")

    def read(self, pull):
        """Read it from GitHub, and do none of the work that follows."""
        polling.read_within_quota(Pull.objects.get(repository__name=pull.repository.name, number=pull.number))

    def status(self, pull):
        return self.json("status", pull.url, "--json")

    def outcomes(self, pull):
        return [finding["outcome"] for finding in self.status(pull)["findings"]]

    def state(self, pull):
        return self.status(pull)["readiness"]["state"]

    def reasons(self, pull):
        return {reason["code"]: reason["text"] for reason in self.status(pull)["readiness"]["reasons"]}

    def finding(self, pull, words):
        """The id of the one finding with a claim that has these words."""
        findings = self.status(pull)["findings"]
        (found,) = (each for each in findings if any(words in claim["text"] for claim in each["claims"]))
        return found["id"]

    def next(self, role=""):
        return self.json("agent", "next", "--role", role)

    def keep_whole_claims(self):
        """Accept the group job's proposal, so that each goes on as one claim."""
        self.submit(self.next("group"), {})

    def call(self, job, tool, **arguments):
        return self.json("agent", "call", job["job"], tool, json.dumps(arguments))

    def submit(self, job, result):
        return self.json("agent", "submit", job["job"], self._file(result))

    def prove(self, finding, proof):
        return self.json("prove", finding, self._file(proof))

    def investigate(self, case, verdict="candidate", **more):
        job = self.next("investigate")
        self.call(job, "read_file", path="calc.py", line=case.line)
        citations = [{"path": "calc.py", "line": case.line, "code": case.code}]
        result = {"hypothesis": case.comment, "reason": "It is meant.", "severity": "minor", "citations": citations}
        return self.submit(job, result | {"verdict": verdict} | more)

    def settle(self, pull, *cases, author=None):
        """Raise each case on the pull request, prove it, and draft its fix. Returns the threads."""
        threads = [case.raise_on(pull, author) if author else case.raise_on(pull) for case in cases]
        self.watch(pull)
        for case in cases:
            self.prove(self.finding(pull, case.comment), case.proof)
            if case.patch:
                self.submit(self.next("fix"), {"message": case.message, "patch": case.patch})
        return threads

    def _file(self, value):
        (file := self.folder / "given.json").write_text(json.dumps(value))
        return file


class Person:
    """Someone who is signed in, with a browser that runs no JavaScript."""

    def __init__(self, role, name=None):
        self.user = User.objects.get_or_create(username=name or f"sample-{role}")[0]
        accounts.set_role(self.user, role)
        self.user.save()
        self.client = Client(enforce_csrf_checks=True)
        self.client.force_login(self.user, "django.contrib.auth.backends.ModelBackend")

    def open(self, path):
        return Page(self, self.client.get(path, follow=True))

    def pull(self, pull, more=""):
        return self.open(f"/{pull.repository.name}/pull/{pull.number}/{more}")

    def scope(self, pull):
        return self.pull(pull, "authorize/")

    def finding(self, pk):
        return self.open(f"/-/findings/{pk}/")

    def approve(self, pull, everything=False):
        page = self.scope(pull)
        if everything:
            page.tick("")
        return page.press("Approve")


class Page:
    def __init__(self, person, response):
        self.person, self.response, self.status = person, response, response.status_code
        self.path = response.request["PATH_INFO"]
        self.soup = BeautifulSoup(response.content, "html.parser")

    @property
    def text(self):
        return " ".join(self.soup.get_text(" ").split()).replace(" .", ".").replace(" :", ":")

    @property
    def ticks(self):
        """The scope table's rows: what each says, and whether it is ticked."""
        return [(" ".join(box.parent.text.split()), box.has_attr("checked")) for box in self._boxes("")]

    def tick(self, words, on=True, nth=None):
        boxes = self._boxes(words)
        assert boxes, f"no row says {words!r}"
        for box in boxes if nth is None else [boxes[nth]]:
            box.attrs.pop("checked", None)
            box.attrs |= {"checked": ""} if on else {}
        return self

    def edit(self, words, text):
        next(area for area in self.soup.select("textarea") if words in area.text).string = text
        return self

    def note(self, text, nth=0):
        self.soup.select("textarea[name^=note-]")[nth].string = text
        return self

    def press(self, label, nth=0, **typed):
        buttons = [button for button in self.soup.select("form button") if button.text.strip().startswith(label)]
        assert buttons, f"no button says {label!r} on: {self.text}"
        button = buttons[nth]
        form = button.find_parent("form")
        data = form_values(form) | ({button["name"]: [button["value"]]} if button.has_attr("name") else {})
        assert all(form.find(attrs={"name": name}) for name in typed), f"the form has no {list(typed)}"
        data = {name: value for name, value in (data | typed).items() if value is not False}
        target = urljoin(self.path, button.get("formaction") or form.get("action", ""))
        headers = {
            "Referer": f"http://testserver{self.path}?{self.response.request.get('QUERY_STRING', '')}".rstrip("?")
        }
        send = self.person.client.post if form.get("method") == "post" else self.person.client.get
        return Page(self.person, send(target, data, follow=True, headers=headers))

    def _boxes(self, words):
        boxes = self.soup.select("#scope input[type=checkbox]")
        return [box for box in boxes if words in box.parent.text]


def form_values(form):
    data = {}
    for field in form.select("input[name], textarea[name], select[name]"):
        kind = field.get("type")
        if field.has_attr("disabled") or kind == "file" or (kind == "checkbox" and not field.has_attr("checked")):
            continue
        if field.name == "textarea":
            value = field.text.removeprefix("\n").replace("\n", "\r\n")
        elif field.name == "select":
            option = field.select_one("[selected]") or field.option
            value = option.get("value", option.text)
        else:
            value = field.get("value", "on" if kind == "checkbox" else "")
        data.setdefault(field["name"], []).append(value)
    return data
