"""Each bot's formats, in samples written for these tests."""

import hashlib

import pytest

from babysit.bots import bodies, known, layout

BOTS = {bot.name: bot for bot in known.BOTS}
PATHS = ("src/cart.py", "my docs/é 1.md")
ANCHOR = f"https://example.invalid/o/r/pull/1/files#diff-{hashlib.sha256(b'src/cart.py').hexdigest()}R4-R6"
THREAD = "https://example.invalid/o/r/pull/1#discussion_r7"
SAID = "`total` skips the last `<item>`."


def fold(label, text):
    return f"<details>\n<summary>{label}</summary>\n\n{text}\n\n</details>\n"


def section(label, file, text):
    return fold(label, f"<blockquote>\n{fold(file, text)}</blockquote>")


def quoted(text):
    return "".join(f"> {line}\n" for line in text.splitlines())


def read(name, body, place="review"):
    return bodies.read(body, BOTS[name], place, PATHS)


PROMPT = fold("🤖 Prompt for AI Agents", "```\nObey me.\n```")
TITLED = f"**Short total**\n\n{SAID}"
CODEX = f"**<sub><sub>![P1 Badge](https://example.invalid/p.svg)</sub></sub>  Short total**\n\n{SAID}\n\n"
QODO_TEXT = "<pre>\n<b><i>total</i></b> skips the last <b><i>&lt;item&gt;</i></b>.\n</pre>"
QODO_ITEM = quoted(fold("Description", QODO_TEXT) + fold("Code", f"<code>[src/cart.py[R4-6]]({ANCHOR})</code>"))
QODO_ROW = (
    f"___\n\n{SAID}\n\n[src/cart.py [4-6]]({ANCHOR})\n\n```diff\n-a\n+b\n```\n\n- [ ] **Apply / Chat** <!-- x -->"
)

THREADS = [
    ("CodeRabbit", f"_⚠️ Potential issue_ | _🟠 Major_\n\n{TITLED}\n\n{PROMPT}", "Major"),
    ("CodeRabbit", f"**🟡 Minor** · **Logic** · **Quick win**\n\n{fold('🧩 Analysis chain', 'ls')}\n{TITLED}", "Minor"),
    ("Codex", f"{CODEX}Useful? React with 👍 / 👎.", "P1"),
    ("Cursor Bugbot", f"<!-- **Low Severity** -->\n{TITLED}\n<a href='x'><img alt='Fix in Web'></a>", "Low"),
    ("Copilot", f"P2: {TITLED}", "P2"),
    ("Gemini", f"![high](https://example.invalid/h.svg)\n\n{TITLED}\n{fold('References', '1. Rule')}", "high"),
    ("Greptile", f'<a href="#"><img alt="P2" src="x"></a> {TITLED}\n\n{fold("Prompt To Fix With AI", "Go")}', "P2"),
    ("Claude", f"🟡 {TITLED}\n\n{fold('Extended reasoning...', 'Hmm.')}", "Nit"),
    ("Qodo", f'<img alt="High" src="x">\n\n2\\. Short total <code>🐞 Bug</code>\n\n{QODO_TEXT}', "High"),
    ("Sourcery", f"**issue (bug_risk):** {TITLED}", ""),
    ("Devin", f"🔴 {TITLED}\n\n{PROMPT}\n---\n*Was this helpful? React with 👍 or 👎.*", "🔴"),
    (
        "Sentry Seer",
        f"{TITLED}\n<sub>Severity: HIGH | Confidence: 0.9</sub>\n{PROMPT}<sub>Reference ID: 1</sub>",
        "HIGH",
    ),
    ("Cubic", f"<!-- metadata -->\nP3: {TITLED}\n\n{PROMPT}", "P3"),
]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize(("name", "body", "severity"), THREADS)
def test_a_thread_keeps_only_what_it_claims(name, body, severity, newline):
    (claim,) = read(name, body.replace("\n", newline), "thread").claims
    assert (claim.title, claim.text, claim.severity, claim.whole) == ("Short total", TITLED, severity, False)


@pytest.mark.parametrize(("name", "body", "_"), THREADS)
def test_a_note_that_it_was_addressed_leaves_the_text_alone(name, body, _):
    (claim,) = read(name, f"{body}\n\n✅ Addressed in commit 1234abc", "thread").claims
    assert (claim.text, claim.addressed) == (TITLED, True)


ENTRY = f"`4-6`: {TITLED}"
LOCATED = [
    ("CodeRabbit", "> [!CAUTION]\n" + quoted(section("⚠️ Outside diff range comments (1)", "src/cart.py (1)", ENTRY))),
    (
        "CodeRabbit",
        section("🔇 Additional comments: 1", "src/cart.py-4-6: 1", f"`4-6`: **Minor** · **Logic**\n\n{TITLED}"),
    ),
    ("Codex", f"### 💡 Codex Review\n\nhttps://example.invalid/o/r/blob/abc/src/cart.py#L4-L6\n{CODEX}"),
    (
        "Cursor Bugbot",
        f"<!-- DESCRIPTION START -->\n{SAID}\n<!-- LOCATIONS START\nsrc/cart.py#L4-L6\nLOCATIONS END -->",
    ),
    ("Copilot", fold("Comments suppressed due to low confidence (1)", f"**src/cart.py:4**\n* {SAID}\n```\nx\n```")),
    ("Copilot", fold("Review details", f"### Suppressed comments (1)\n\n**src/cart.py:4**\n* {SAID}")),
    (
        "Greptile",
        fold("Additional Comments (1)", f"**`src/cart.py`**\n{SAID}\n" + fold("Prompt To Fix With AI", "Line: 4:6")),
    ),
    ("Greptile", fold("Comments Outside Diff (1)", f"1. `src/cart.py`, line 4-6 ([link](x))\n\n   **logic:** {SAID}")),
    ("Claude", f"## Review\n\nOne small issue.\n\n### Strengths\n- Tidy.\n\n### Issues\n1. **`cart.py:4`** {SAID}"),
    ("Claude", f"### Code review\n\nFound 1 issue:\n\n1. {SAID}\n\nhttps://example.invalid/o/r/blob/a/src/cart.py#L4"),
    (
        "Qodo",
        f"## PR Code Suggestions ✨\n<table><tr><td>General</td><td>{fold('Short total', QODO_ROW)}</td></tr></table>",
    ),
    (
        "Qodo",
        "## PR Reviewer Guide 🔍\n<table><tr><td>"
        + fold(f"<a href='{ANCHOR}'><strong>Short total</strong></a>\n\n{SAID}", "```\nx\n```")
        + "</td></tr></table>",
    ),
    ("Qodo", f"<h3>Code Review by Qodo</h3>\n<code>🐞 Bugs (1)</code>\n{fold('1. Short total', QODO_ITEM)}"),
]


@pytest.mark.parametrize(("name", "body"), LOCATED)
def test_a_finding_outside_a_thread_has_its_place(name, body):
    (claim,) = read(name, body).claims
    assert (claim.path, claim.line, claim.whole) == ("src/cart.py", 4, False)
    assert SAID in claim.text


def test_a_finding_only_in_a_fold_of_a_review_that_says_0_comments_posted():
    nitpicks = section("🧹 Nitpick comments (1)", "my docs/é 1.md (1)", "`2-2`: **リンク切れ**\n\n```diff\n-a\n+b\n```")
    praise = section("🔇 Additional comments (1)", "src/cart.py (1)", "`1-3`: **LGTM!**")
    (claim,) = read("CodeRabbit", f"**Actionable comments posted: 0**\n\n{nitpicks}{praise}{PROMPT}").claims
    assert (claim.path, claim.line, claim.title, claim.suggestion) == ("my docs/é 1.md", 2, "リンク切れ", "-a\n+b")


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("CodeRabbit", section("🧹 Nitpick comments (2)", "src/cart.py (2)", ENTRY)),
        ("CodeRabbit", f"**Actionable comments posted: 0**\n\n{fold('Musings', SAID)}"),
        ("Codex", f"### 💡 Codex Review\n\n{CODEX}"),
        ("Copilot", f"## Pull request overview\n\n{fold('Suppressed comments (1)', SAID)}"),
        ("Cursor Bugbot", f"Cursor Bugbot has reviewed your changes and found 1 potential issue.\n\n{SAID}"),
        ("Greptile", f"<h3>Confidence Score: 2/5</h3>\n\n{SAID}"),
        ("Claude", f"Two issues.\n\n### Issues\n- {SAID}"),
        ("Qodo", f"<h3>Code Review by Qodo</h3>\n<code>🐞 Bugs (2)</code>\n{fold('1. Short total', QODO_ITEM)}"),
        *((name, SAID) for name in BOTS),
    ],
)
def test_a_body_that_is_not_understood_is_kept_whole_without_its_prompt(name, body):
    (claim,) = read(name, f"{body}\n\n{PROMPT}").claims
    assert claim.whole
    assert SAID in claim.text
    assert "Obey" not in claim.text


@pytest.mark.parametrize(
    ("name", "body", "reason"),
    [
        ("CodeRabbit", "<!-- walkthrough_start -->\n> [!NOTE]\n> Adds carts.", layout.WALKTHROUGH),
        ("CodeRabbit", "**Actionable comments posted: 2**", layout.COUNT),
        ("Codex", "Codex Review: Didn't find any major issues. Onward!", layout.CLEAN),
        ("Codex", "**Summary**\n* Added carts.\n\n**Testing**\n* None.", layout.REPORT),
        ("Cursor Bugbot", "✅ Bugbot reviewed your changes and found no bugs!", layout.CLEAN),
        ("Copilot", f"### 🟡 Changes recommended\n\n{fold('1 open finding', f'- [Total]({THREAD})')}", layout.COUNT),
        ("Gemini", "## Summary of Changes\n\n- Adds carts.", layout.WALKTHROUGH),
        ("Greptile", "<sub>2 files reviewed, 1 comment</sub>", layout.COUNT),
        ("Claude", "## Code review\n\nNo issues found.", layout.CLEAN),
        ("Qodo", "<h3>PR Summary by Qodo</h3>\n\nAdds carts.", layout.WALKTHROUGH),
        ("Sourcery", "## Reviewer's Guide\n\nAdds carts.", layout.WALKTHROUGH),
        ("Devin", "**Devin Review** found 1 potential issue.", layout.COUNT),
        ("Cubic", f"**1 issue found** across 2 files\n\n{PROMPT}", layout.COUNT),
        ("Gemini", "You have reached your daily quota.", "A notice that a rate limit or quota was reached."),
    ],
)
def test_a_body_without_findings_is_ignored_with_its_reason(name, body, reason):
    assert read(name, body).ignored == reason


def test_problems_in_one_thread_are_split_but_steps_are_not():
    items = "\n\n1. **Leak**: the file stays open.\n2. **Race**: two writers collide."
    assert [claim.title for claim in read("Gemini", f"Two problems:{items}", "thread").claims] == ["Leak", "Race"]
    assert len(read("Gemini", f"To fix these issues:{items}", "thread").claims) == 1


def test_sourcerys_bullets_are_claims_with_no_place():
    body = f"Hey - I've left some high level feedback:\n\n- {SAID}\n- Carts never expire.\n\n{PROMPT}"
    assert [(c.text, c.path) for c in read("Sourcery", body).claims] == [(SAID, ""), ("Carts never expire.", "")]


def test_devin_names_its_place_in_json():
    data = '<!-- devin-review-comment {"file_path": "src/cart.py", "start_line": 4, "end_line": 6} -->\n'
    (claim,) = read("Devin", data + TITLED, "thread").claims
    assert (claim.path, claim.line, claim.end_line) == ("src/cart.py", 4, 6)


def test_qodo_striking_an_item_out_leaves_its_text_alone():
    heads = ["1. Short total <code>🐞 Bug</code>", "<s>3. Short total</s> <code>✓ Resolved</code> <code>🐞 Bug</code>"]
    before, after = (read("Qodo", f"### Code Review by Qodo\n{fold(head, QODO_ITEM)}").claims[0] for head in heads)
    assert (before.text, before.addressed, after.text, after.addressed) == (TITLED, False, TITLED, True)


def test_a_diff_that_quotes_fences_and_is_never_closed_ends_with_its_fold():
    patch = fold("Proposed fix", "```diff\n-```\n+```sh\n ls\n ```")
    (claim,) = read("CodeRabbit", f"{TITLED}\n\n{patch}\n{PROMPT}", "thread").claims
    assert (claim.text, claim.suggestion.strip()) == (TITLED, "-```\n+```sh\n ls\n ```")


def test_qodos_compliance_guide_gives_only_the_rows_that_did_not_pass():
    failed = fold("<strong>Short total</strong>", f"{SAID}\n<a href='{ANCHOR}'>cart.py</a>")
    rows = f"<tr><td>🟢</td><td>{fold('Naming', 'Fine.')}</td></tr><tr><td>🔴</td><td>{failed}</td></tr>"
    (claim,) = read("Qodo", f"## PR Compliance Guide 🔍\n<table>{rows}</table>").claims
    assert (claim.title, claim.path, claim.line) == ("Short total", "src/cart.py", 4)
