"""The sample project of the busy day: a module for each pull request, and what reviewers say of its functions."""

from dataclasses import dataclass
from enum import StrEnum

NOUNS = (
    *("basket", "invoice", "order", "parcel", "voucher", "stock", "supplier", "loyalty"),
    *("gift", "rental", "booking", "ticket", "auction", "deposit", "warranty"),
)
TESTS = """\
import importlib
import os

for name in sorted(os.listdir("tests")):
    if name.startswith("test_"):
        importlib.import_module(f"tests.{name[:-3]}")
        print(name, "passed")
"""
MAIN = {
    "README.md": "# Shop\n\nA sample project.\n",
    ".babysit.toml": 'setup = []\nverify = ["python3 -S -m tests"]\n',
    "shop/__init__.py": "",
    "shop/audit.py": "STEPS = []\n\n\ndef note(step):\n    STEPS.append(step)\n",
    "tests/__init__.py": "",
    "tests/__main__.py": TESTS,
    "tests/test_audit.py": 'from shop import audit\n\naudit.note("a")\nassert audit.STEPS[-1] == "a"\n',
}
TAX_IN_PERCENT = "TAX = 25\n"
TAX_AS_A_SHARE = "TAX = 0.25\n"


class Truth(StrEnum):
    TRUE = "true"
    FALSE = "false"
    TASTE = "taste"


@dataclass(frozen=True)
class Topic:
    """A function, and the one claim that may be made of it."""

    truth: Truth
    name: str
    parameters: str
    doc: str
    returns: str
    claim: str
    other: str = ""  # in place of `returns`: the fix of a true claim, or the flip of a false one
    given: str = ""
    expected: str = ""


TAX = Topic(
    Truth.TRUE, "tax", "amount", "The tax that is due on a net amount.", "amount * rates.TAX",
    "charges a hundred times too much, since the rate is a percentage", "amount * rates.TAX / 100", "8", "2",
)  # fmt: skip
TOPICS = (
    Topic(
        Truth.TRUE, "total", "prices, discount", "What the customer pays after the discount.", "sum(prices) + discount",
        "adds the discount where it should take it off", "sum(prices) - discount", "[4, 6], 3", "7",
    ),
    Topic(
        Truth.FALSE, "refund", "paid, used", "What is given back for the unused part.", "max(paid - used, 0)",
        "goes negative once usage passes the payment", "paid - used", "5, 9", "0",
    ),
    Topic(
        Truth.TASTE, "codes", "rows", "Each row's code, in the order given.", "list(map(str, rows))",
        "would read better as a list comprehension",
    ),
    Topic(
        Truth.TRUE, "pages", "count, size", "How many pages a listing needs.", "count // size",
        "loses the last page when it is only partly full", "-(-count // size)", "11, 5", "3",
    ),
    Topic(
        Truth.FALSE, "label", "name", "The name as it is printed.", "name.strip().title()",
        "keeps leading spaces, which misaligns printed output", "name.title()", "'  ada'", "'Ada'",
    ),
    Topic(
        Truth.TASTE, "summary", "count", "One line for the dashboard.", "str(count) + ' open'",
        "could use an f-string instead of concatenation",
    ),
    Topic(
        Truth.TRUE, "is_due", "day, today", "Whether it must be paid by now.", "day < today",
        "is off by one on the very day of the deadline", "day <= today", "7, 7", "True",
    ),
    Topic(
        Truth.FALSE, "newest", "items", "The latest entry, if there is any.", "items[-1] if items else None",
        "gives a placeholder zero for an empty history", "items[-1] if items else 0", "[]", "None",
    ),
    Topic(
        Truth.TASTE, "limit", "members", "The most that a group may hold at once.", "members * 20",
        "has a magic number that might deserve a named constant",
    ),
)  # fmt: skip


@dataclass(frozen=True)
class Claim:
    noun: str
    topic: Topic

    @property
    def function(self) -> str:
        return f"{self.noun}_{self.topic.name}"

    @property
    def path(self) -> str:
        return module_path(self.noun)

    @property
    def code(self) -> str:
        return f"    return {self.topic.returns}"

    @property
    def other_code(self) -> str:
        return f"    return {self.topic.other}"

    @property
    def title(self) -> str:
        return f"`{self.function}` {self.topic.claim}"

    @property
    def call(self) -> str:
        return f"{self.function}({self.topic.given})"


CLAIMS = [Claim(noun, topic) for noun in NOUNS for topic in (*TOPICS, TAX)]


def module_path(noun: str) -> str:
    return f"shop/{noun}.py"


def rates_path(noun: str) -> str:
    return f"shop/{noun}_rates.py"


def branch(noun: str) -> dict[str, str]:
    module = f'"""All about a {noun}."""\n\nfrom shop import {noun}_rates as rates\nfrom shop.audit import note\n'
    for topic in (*TOPICS, TAX):
        module += function(f"{noun}_{topic.name}", topic.parameters, topic.doc, topic.returns)
    module += function(f"{noun}_name", "", "What the menu calls it.", repr(noun))
    return {module_path(noun): module, rates_path(noun): TAX_IN_PERCENT}


def function(name: str, parameters: str, doc: str, returns: str) -> str:
    return f'\n\ndef {name}({parameters}):\n    """{doc}"""\n    note("{name}")\n    return {returns}\n'
