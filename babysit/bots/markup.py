"""A body's HTML: parsed into a tree, and flattened into masked Markdown."""

import html
import itertools
import re

from bs4 import BeautifulSoup, Comment, Tag
from bs4.element import PageElement

from babysit.bots import code
from babysit.bots.code import BADGE, FOLD_END
from babysit.text import fenced

DEEPEST = 60
BLOCKS = {"p", "div", "blockquote", "dl", "dd", "dt", "ul", "ol", "table", "thead", "tbody", "tr", "td", "th", "hr"}
EMPHASIS = {"b": "**", "strong": "**", "i": "_", "em": "_"}
OTHERS = {"details", "summary", "a", "img", "picture", "source", "br", "li", "pre", "code", "sub", "sup", "s", "del"}
NAMES = "|".join(["h[1-6]", "span", "ins", "kbd", "relative-time", *sorted(BLOCKS | OTHERS | EMPHASIS.keys())])
# Anything else in angle brackets is prose, such as List<String>.
HTML = re.compile(rf"<!--(?s:(.*?))(-->|\Z)|(</?(?:{NAMES})(?: open|\s[\w\s-]++=[^<>]*+|\s*+/?)>)|[<&]")
VOID = re.compile(r"<(?:br|hr|img|source)\b")  # Beautiful Soup is slow over many, unless they close themselves
IMAGE = re.compile(r"!\[([^\[\]\n\"<>]{0,100})\]\([^()\s]*+\)")
LEVEL = r"(P[0-4]|critical|high|medium|low|action required|(?:remediation|review) recommended)"
BADGE_TEXT = re.compile(rf"(?i){LEVEL}(?:[ -](?:badge|severity|priority))?|security-(critical|high|medium|low)")
SEVERITY_NOTE = re.compile(rf"(?i)\W*severity\W+{LEVEL}\b")
FIX = re.compile(r"(?i)\W*(?:committable|proposed|suggested|possible|optional|alternative)\b")


def parse(body: str) -> Tag:
    text = IMAGE.sub(r'<img alt="\1">', code.mask(_unquote_folds(body)))
    # The final newline keeps Beautiful Soup from warning that a short body looks like a file name.
    soup = BeautifulSoup(HTML.sub(_well_formed, text) + "\n", "html.parser", preserve_whitespace_tags={"[document]"})
    level: list[Tag] = [soup]
    for _ in range(DEEPEST):
        level = [child for tag in level for child in tag.children if isinstance(child, Tag)]
    if level:
        raise ValueError("The HTML is nested too deeply.")
    return soup


def notes(tree: Tag) -> str:
    """The HTML comments, where bots keep their data."""
    return "\n".join(code.unmask(node) for node in tree.descendants if isinstance(node, Comment))


def words(tag: Tag | None) -> str:
    return " ".join(html.unescape(code.unmask(tag.get_text())).split()) if tag else ""


def summary(fold: Tag) -> Tag | None:
    return fold.find("summary", recursive=False)


def label(fold: Tag) -> str:
    return words(summary(fold))[:400]


def inside(fold: Tag, noise: re.Pattern[str]) -> str:
    """What a fold holds, without its label."""
    return "".join(flatten(child, noise) for child in fold.children if getattr(child, "name", "") != "summary")


def badge(image: Tag) -> str:
    found = BADGE_TEXT.fullmatch(str(image.get("alt", "")))
    return found[1] or found[2] if found else ""


def flatten(node: PageElement, noise: re.Pattern[str]) -> str:
    """Folds whose label matches `noise` are dropped, and so are HTML comments, buttons and small print."""
    if not isinstance(node, Tag):
        return "" if isinstance(node, Comment) else str(node).replace(code.hide("&nbsp;"), " ")
    match node.name:
        case "details":
            return _unfold(node, noise)
        case "img":
            return f"{BADGE}{level}{BADGE}" if (level := badge(node)) else ""
        case "br":
            return "\n"
        case "code":
            return _span(words(node))
        case "pre" if node.code and not words(node).removeprefix(words(node.code)):
            return f"\n{code.mask(fenced(html.unescape(code.unmask(node.get_text()))))}\n"
        case "b" if node.i and node.find_parent("pre"):  # Qodo's way to set a name in code
            return _span(words(node))
    return _wrap(node, "".join(flatten(child, noise) for child in node.children))


def _wrap(tag: Tag, text: str) -> str:
    bare = text.strip()
    match tag.name:
        case name if name in BLOCKS or name == "pre":
            return f"\n\n{text}\n\n"
        case _ if not bare:
            return ""
        case name if name in EMPHASIS:
            return text.replace(bare, f"{EMPHASIS[name]}{bare}{EMPHASIS[name]}")
        case "h1" | "h2" | "h3" | "h4" | "h5" | "h6":
            return f"\n\n{'#' * int(tag.name[1])} {bare}\n\n"
        case "li":
            return f"\n- {bare}"
        case "a" if tag.get("href") and not bare.startswith(BADGE):
            return f"[{bare}]({tag['href']})"
        case "sub" | "sup":
            return _small_print(tag, text)
    return text


def _small_print(tag: Tag, text: str) -> str:
    if severity := SEVERITY_NOTE.match(text):
        return f"{BADGE}{severity[1]}{BADGE}"
    if BADGE in text:
        return text
    before = tag.previous_sibling
    is_inline = isinstance(before, str) and not isinstance(before, Comment) and not before.rstrip(" ").endswith("\n")
    if is_inline:
        return f"<{tag.name}>{text}</{tag.name}>"
    return text if len(words(tag)) > 500 else ""  # so long a footer is a tag left open


def _unfold(fold: Tag, noise: re.Pattern[str]) -> str:
    if noise.match(label(fold)):
        return "\n\n"
    text = inside(fold, noise).strip("\n")
    fences = [line for line in text.split("\n") if code.is_fence(line)]
    opens_with_diff = code.language(text.partition("\n")[0]) == "diff" and not fold.find("a")
    if fences and (FIX.match(label(fold)) or opens_with_diff):
        prose = "" if "ommittable" in label(fold) else "\n".join(itertools.filterfalse(code.is_fence, text.split("\n")))
        return "\n\n".join(["", prose, *(code.mask(fenced(code.content(each), "suggestion")) for each in fences), ""])
    head = summary(fold)
    title = flatten(head, noise).strip() if head else ""
    if title and not re.search(r"\*\*|^#|\n", title):
        title = f"**{title}**"
    return f"\n\n{title}\n\n{text}\n\n{FOLD_END}\n\n"


def _span(text: str) -> str:
    if link := re.fullmatch(r"\[.*\]\(http\S+\)", text[:1000]):
        return link[0]
    return f"`{code.hide(text)}`" if text else ""


def _well_formed(found: re.Match[str]) -> str:
    """Only whole tags and comments reach the HTML parser, which takes quadratic time over broken ones."""
    if found[2]:
        return f"<!--{code.hide(found[1])}-->"
    tag = found[3]
    if tag and not re.search("[\"']", re.sub(r"\"[^\"]*\"|'[^']*'", "", tag)):
        return f"{tag[:-1]} />" if VOID.match(tag) and not tag.endswith("/>") else tag
    return found[0].replace("<", code.hide("<")).replace("&", code.hide("&"))


def _unquote_folds(body: str) -> str:
    """Lift folds out of block quotes, where their fences could not be seen."""
    lines: list[str] = []
    for quoted, group in itertools.groupby(body.split("\n"), lambda line: line.startswith(">")):
        run = list(group)
        if quoted and any(line.lstrip("> ").startswith(("<details", "<pre>", "<code>")) for line in run):
            run = [line[1:].removeprefix(" ") for line in run]
        lines += run
    return "\n".join(lines)
