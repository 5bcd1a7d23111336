"""Small helpers for text that came from outside."""

import bisect
import hashlib
import json
import re
from collections.abc import Sequence

ANSI = re.compile(r"\x1b\[[0-9;?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)")
SECRET = re.compile(
    r"ghs_[A-Za-z0-9]+_[\w-]{10,}(?:\.[\w-]+)*"  # an installation's token, as a JWT
    r"|eC1hY2Nlc3MtdG9rZW46[\w+/=]+"  # any token, as git sends it: "x-access-token:" in Base64
    r"|gh[pousr]_[A-Za-z0-9]{20,}|github_pat_\w{20,}|\bsk-[\w-]{20,}|\b(?:AKIA|ASIA)[0-9A-Z]{16}\b"
    r"|xox[abprs]-[\w-]{10,}|\bnpm_[A-Za-z0-9]{30,}|\beyJ[\w-]{10,}\.[\w-]{10,}\.[\w-]{10,}"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----(?s:.*?)(?:-----END [A-Z ]*PRIVATE KEY-----|\Z)"
    r"|(?<=://)[^/\s:@]+:[^/\s@]+(?=@)"
)
LABELLED_SECRET = re.compile(
    r"(?i)((?:token|secret|password|passwd|api[_-]?key|access[_-]?key)[\"']?\s*[=:]\s*[\"']?|\bbearer\s+)"
    r"(?=[\w/+=-]*\d)[\w/+=-]{8,}"
)


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:32]


def storable(text: str) -> str:
    """Without NULs and lone surrogates, which databases refuse."""
    return text.replace("\0", "\ufffd").encode(errors="replace").decode()


def plain(output: str) -> str:
    """Terminal output without its colours."""
    return ANSI.sub("", output)


def printable(text: str) -> str:
    """Without the control characters that a terminal would obey."""
    return re.sub(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]", "", plain(text))


def mask(text: str) -> str:
    """Hide what looks like a credential."""
    return LABELLED_SECRET.sub(r"\1***", SECRET.sub("***", text))


def lines(text: str) -> list[str]:
    """Lines as git and editors count them; `str.splitlines` also breaks at form feeds."""
    return [line.removesuffix("\r") for line in text.removesuffix("\n").split("\n")]


def clip(text: str, limit: int) -> str:
    """Keep the start and the end of a long text, and say how much was dropped."""
    if len(text) <= limit:
        return text
    return f"{text[: limit // 3]}\n[… {len(text) - limit:,} characters dropped …]\n{text[limit // 3 - limit :]}"


def json_size(text: str) -> int:
    """Its characters as a JSON string."""
    return len(json.dumps(text, ensure_ascii=False))


def fitting(text: str, room: int) -> str:
    """As much of its start as takes `room` characters in JSON, in whole lines unless they are long."""
    if json_size(text) <= room:
        return text
    length = bisect.bisect_right(range(1, room), room, key=lambda end: json_size(text[:end]))
    return text[: text.rfind("\n", length * 3 // 4, length) + 1 or length]


def one_line(text: str, limit: int = 120) -> str:
    line = " ".join(text.split())
    return line if len(line) <= limit else line[: limit - 1].rstrip() + "…"


def sentence(text: str) -> str:
    """On one line, and with its full stop."""
    line = " ".join(text.split())
    return line if not line or line.endswith((".", "!", "?", "…", "。")) else f"{line}."


def fenced(text: str, language: str = "") -> str:
    """A Markdown code block that the text cannot close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def listing(names: Sequence[str], most: int = 5) -> str:
    """The first few, as code, and how many more there are."""
    shown = ", ".join(f"`{one_line(name.replace('`', chr(39)), 160)}`" for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
