"""Each bot's formats, in samples written for these tests."""

import hashlib

import pytest

from babysit.bots import analysers, bodies, known, layout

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
    ("Kilo", f"**WARNING:** {TITLED}\n\n---\nReply with `@kilocode-bot fix it` for a patch.", "WARNING"),
    ("Code scanning", f"{TITLED}\n\n[Show more details](https://example.invalid/o/r/security/code-scanning/1)", ""),
    (
        "DeepSource",
        f'<div><picture><img src="https://example.invalid/severity_major.svg"/></picture></div>{TITLED}',
        "major",
    ),
    (
        "CodeScene",
        f"\n[//]: # (cs-code-health)\n❌ New issue: [**Short total**](x)\n{SAID}\n\n<sub>[Suppress](x)</sub>",
        "",
    ),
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
OWN_FOLD = fold("<em>🟠 Major</em> · Short total · <code>src/cart.py:4-6</code>", f"`src/cart.py:4-6`\n{TITLED}")
MISSED = fold("Previously missed (1)", fold('<img alt="Low severity"> Short total', f"`src/\u200bcart.py:4`\n\n{SAID}"))
OUTSIDE = "<!-- greptile_outside_diff -->\n<h3>Comments Outside Diff</h3>\n\n"
BULLET = f'- <img alt="P2">&nbsp;**Short total** `src/cart.py:4` <a href="x">▶</a>\n\n  {SAID}'
REFERENCE = "<!-- qodo-finding-reference\n<code>↗ src/cart.py[R4-6]</code>\n-->\n"
KILO_TABLE = "| File | Line | Issue |\n|---|---|---|\n"
TITLED_AND_LOCATED = [
    ("CodeRabbit", "> [!CAUTION]\n" + quoted(f"**⚠️ Outside diff range comments (1)**\n\n{OWN_FOLD}")),
    ("CodeRabbit", fold("🧹 Nitpick comments (1)", OWN_FOLD)),
    ("Copilot", f"### 🟡 Changes recommended\n\n**Findings:** None\n\n{MISSED}"),
    ("Greptile", f"{OUTSIDE}These got no thread.\n\n{BULLET}"),
    ("Qodo", f"### Code Review by Qodo\n{fold('1. Short total', REFERENCE + QODO_TEXT)}"),
]
LOCATED = [
    *TITLED_AND_LOCATED,
    (
        "Kilo",
        "**Status:** 1 Issue Found\n\n"
        + fold("Issue Details", f"{KILO_TABLE}| `src/cart.py` | 4 | {SAID} |")
        + fold("Other Observations (not in diff)", f"{KILO_TABLE}| N/A | N/A | None |")
        + fold("Previous Review Summary", f"{KILO_TABLE}| `src/cart.py` | 9 | Old. |"),
    ),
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


@pytest.mark.parametrize(("name", "body"), TITLED_AND_LOCATED)
def test_its_title_is_kept_and_its_place_stays_out_of_its_text(name, body):
    (claim,) = read(name, body).claims
    assert (claim.title, claim.text) == ("Short total", TITLED)


@pytest.mark.parametrize("verdict", ["🔵 Needs a closer look", "🟡 Changes recommended"])
@pytest.mark.parametrize("more", ["**0 open findings**", fold("Resolved since last review (1)", f"- [Old]({THREAD})")])
def test_the_grounds_for_copilots_verdict_are_kept_whole(verdict, more):
    body = f"## Copilot review overview\n\n### {verdict}\n\n{SAID}\n\n**Review effort:** Lite\n\n{more}"
    (claim,) = read("Copilot", body).claims
    assert (claim.text, claim.whole) == (SAID, True)


@pytest.mark.parametrize("language", ["diff", "markdown", "suggestion", ""])
@pytest.mark.parametrize("indent", ["", " ", "   "])
def test_a_fence_inside_a_fence_does_not_let_the_prompt_in(language, indent):
    inner = "".join(f"{indent}{line}\n" for line in ("```sh", "ls", "```"))
    patch = fold("Proposed fix", f"```{language}\n{inner}```")
    (claim,) = read("CodeRabbit", f"{TITLED}\n\n{patch}\n{PROMPT}", "thread").claims
    assert claim.title == "Short total"
    assert "Obey" not in claim.text + claim.suggestion


KILO_ISSUE = f"**Status:** 1 Issue Found\n\n{KILO_TABLE}| `src/cart.py` | 4 | {SAID} |\n\n"


@pytest.mark.parametrize(
    ("name", "body"),
    [
        ("Kilo", f"**Status:** No Issues Found\n\n{KILO_TABLE}| N/A | N/A | Refunds leak. |"),
        ("Kilo", f"{KILO_ISSUE}{KILO_TABLE}| - | - | Refunds leak. |"),
        ("Kilo", f"{KILO_ISSUE}Refunds leak, at `src/cart.py:9`."),
        ("Greptile", f"{OUTSIDE}{BULLET}\n\nRefunds leak, at `src/cart.py:9`."),
    ],
)
def test_a_remark_that_is_not_laid_out_like_the_others_is_kept_whole(name, body):
    assert [claim.whole for claim in read(name, body).claims if "Refunds leak" in claim.text] == [True]


def test_a_finding_only_in_a_fold_of_a_review_that_says_0_comments_posted():
    nitpicks = section("🧹 Nitpick comments (1)", "my docs/é 1.md (1)", "`2-2`: **リンク切れ**\n\n```diff\n-a\n+b\n```")
    praise = section("🔇 Additional comments (1)", "src/cart.py (1)", "`1-3`: **LGTM!**")
    claim, unclear = read("CodeRabbit", f"**Actionable comments posted: 0**\n\n{nitpicks}{praise}{PROMPT}").claims
    assert (claim.path, claim.line, claim.title, claim.suggestion) == ("my docs/é 1.md", 2, "リンク切れ", "-a\n+b")
    assert (unclear.whole, unclear.text) == (True, "`src/cart.py:1`: **LGTM!**")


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
        ("CodeRabbit", f"**Outside diff range comments (2)**\n\n{OWN_FOLD}"),
        ("Claude", f"### Issues\n- {SAID}"),
        ("Cubic", f"<!-- cubic:review-summary:start -->1 issue<!-- cubic:review-summary:end -->\n\n{SAID}"),
        ("Kilo", f"**Status:** 1 Issue Found\n\n{SAID}"),
        ("CodeScene", f"**Gates Failed**\n{SAID}\n\n**Gates Passed**"),
        ("SonarQube", f"## **Quality Gate failed**\n{SAID}"),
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
        (
            "Cubic",
            "<!-- cubic:review-summary:start -->\nAll is mended\n<!-- cubic:review-summary:end -->",
            layout.COUNT,
        ),
        ("Copilot", "### 🟢 Approval recommended\n\nIt is tidy.\n\n**Findings:** None", layout.WALKTHROUGH),
        ("Greptile", f"{OUTSIDE}None is left.", layout.CLEAN),
        ("Kilo", f"**Status:** No Issues Found\n\n{fold('Files Reviewed (1 file)', '- `a.py`')}", layout.CLEAN),
        ("DeepSource", "<h2><span>DeepSource Code Review</span></h2>\n\nGrade A.", layout.COUNT),
        ("CodeScene", "[//]: # (cs-code-health)\n**Gates Passed**", analysers.GATE_PASSED),
        ("SonarQube", "## **Quality Gate passed**\n[0 New issues](x)", analysers.GATE_PASSED),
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
