"""Proofs in a real Chromium, the screenshots that they leave, and claims that only a person can check."""

import shutil
import struct
import zlib

import pytest
from django.test import Client

from babysit.environments import screenshots
from babysit.environments.models import Obstacle, Run, Screenshot
from babysit.sandbox import chromium
from tests.support.sample import ADD, BOT, patch


def png(width=2, height=3):
    def chunk(kind, data):
        return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))

    header = chunk(b"IHDR", struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0))
    return b"\x89PNG\r\n\x1a\n" + header + chunk(b"IDAT", zlib.compress(bytes(9))) + chunk(b"IEND", b"")


JPEG = b"\xff\xd8\xff\xe0\0\x04JF\xff\xc0\0\x0b\x08\0\x03\0\x02\x01\x01\x11\0\xff\xd9"


@pytest.mark.parametrize(
    ("content", "kept"),
    [
        (png(), [("image/png", 2, 3)]),
        (JPEG, [("image/jpeg", 2, 3)]),
        (b"<svg onload='x()'/>", []),
        (b"", []),
        (png()[:-1], []),
        (png()[:16] + png()[-12:], []),
        (png() + b"<script>", []),
        (png(0, 3), []),
        (png(50_000, 50_000), []),
        (png()[:-12] + bytes(2**21) + png()[-12:], []),
        (b"\xff\xd8\xff\xd9", []),
        (b"\xff\xd8\xff<html>words</html>\xff\xd9", []),
    ],
    ids=range(12),
)
def test_a_screenshot_is_known_by_its_content(tmp_path, content, kept):
    (tmp_path / "page.png").write_bytes(content)
    found, remark = screenshots.collect(tmp_path)
    assert ([(each.kind, each.width, each.height) for each in found], "`page.png`" in remark) == (kept, not kept)


def test_links_folders_and_too_many_are_named_and_left_out(tmp_path):
    (tmp_path / "a folder").mkdir()
    (tmp_path / "a folder" / "private.png").write_bytes(png())
    (tmp_path / "a link.png").symlink_to(tmp_path / "a folder" / "private.png")
    for number in range(7):
        (tmp_path / f"shot{number}.png").write_bytes(png())
    found, remark = screenshots.collect(tmp_path)
    assert [each.name for each in found] == [f"shot{number}.png" for number in range(6)]
    assert "`a folder`, `a link.png`, `shot6.png`" in remark


SCRIPT = "function total(a, b) {\n  return a - b;\n}\n"
PAGE = "<script src=total.js></script><body><script>document.body.append('Total is ' + total(2, 3))</script>"
CHECK = """\
seen=$(chromium --dump-dom --window-size=500,300 --screenshot="$SCREENSHOTS/page.png" "file://$PWD/page.html" |
    grep -oE 'Total is -?[0-9]+')
echo "$seen"
[ "$seen" != "Total is -1" ] || { echo "IS_WRONG"; exit 1; }
[ "$seen" = "Total is 5" ] && echo "IS_RIGHT"
"""
FIX = patch("a - b", "a + b", "total.js", SCRIPT)
PROOF = {
    "browser": True,
    "files": {"check.sh": CHECK},
    "command": "sh check.sh",
    "fails_with": "IS_WRONG",
    "passes_with": "IS_RIGHT",
}


@pytest.fixture
def finding(babysit, pull):
    pull.push({"total.js": SCRIPT, "page.html": PAGE})
    pull.thread(BOT, "total.js", 2, "The page shows the wrong total.")
    babysit.watch(pull)
    return babysit.finding(pull, "wrong total")


@pytest.fixture
def with_chromium(kept_tools):
    if not chromium.of_host():
        pytest.skip("Chromium is not installed; scripts/test says how to get it.")


@pytest.mark.usefixtures("either_sandbox", "with_chromium")
def test_a_page_before_and_after_its_fix(babysit, approver, finding):
    ruling = babysit.prove(finding, PROOF | {"flip": FIX})
    assert (ruling["outcome"], ruling["observed"]) == ("reproduced", "Total is -1\nIS_WRONG")
    babysit.submit(babysit.next("fix"), {"message": "Add up", "patch": FIX})

    page = approver.finding(finding)
    assert "cannot signal from inside a browser" in page.text
    assert [each.text for each in page.soup.select("#screenshots b")] == ["On the head", "With the fix"]
    before, after = (approver.client.get(image["src"]) for image in page.soup.select("#screenshots img"))
    assert (before["Content-Type"], before["X-Content-Type-Options"]) == ("image/png", "nosniff")
    assert before.content != after.content
    assert Client().get(page.soup.select_one("#screenshots img")["src"]).status_code == 302
    assert not Screenshot.objects.filter(run__label="control").exists()


@pytest.mark.usefixtures("with_chromium")
def test_the_want_of_a_browser_stops_only_what_needs_one(babysit, pull, finding, settings):
    settings.CHROMIUM = shutil.which("ldd")  # a script
    ADD.raise_on(pull)
    babysit.sync()
    assert "Name the program, not its script" in babysit.prove(finding, PROOF)["reason"]
    assert "needs Chromium" in babysit.reasons(pull)["environment"]
    other = babysit.finding(pull, "subtracts")
    assert babysit.prove(other, ADD.proof)["outcome"] == "reproduced"
    babysit.prove(other, {"unable": "It needs a phone."})
    assert babysit.reasons(pull)["environment"].startswith("1 finding")

    settings.CHROMIUM = ""
    settings.SANDBOX = "process"  # whose folders have long paths
    pull.comment("sample-stranger", "Hello", association="NONE")
    babysit.sync()
    assert not Obstacle.objects.filter(cleared_at=None).exists()
    assert "It needs a flip" in babysit.status(pull)["findings"][0]["summary"]


@pytest.mark.usefixtures("either_sandbox", "with_chromium")
@pytest.mark.parametrize("either_sandbox", ["docker"], indirect=True)  # whose image has no browser
def test_a_recipe_s_tool_reaches_every_run_and_puppeteer_drives_it(babysit, hub):
    test = """
        const browser = await (await import("puppeteer")).launch();
        const page = await browser.newPage();
        await page.setContent("<button onclick='this.innerText = 42'>x</button>");
        await page.click("button");
        (await import("node:assert")).equal(await page.$eval("button", (button) => button.innerText), "42");
        await browser.close();
    """
    manifest = '{"scripts": {"test": "node --test"}, "devDependencies": {"puppeteer": "24.10.0"}}'
    repository = hub.repository("acme/pages", {"package.json": manifest, "page.test.mjs": test})
    pull = repository.open_pull("A page", {"page.js": "1\n"})
    babysit.watch(pull)
    said = babysit.run("environment", pull.url)
    assert ("Chromium" in said, Run.objects.latest("pk").results.passed_count) == (True, 1), said


@pytest.mark.both_databases
def test_screenshots_are_backed_up_and_forgotten(installation, pull, tmp_path):
    installation.settle(pull, ADD)
    installation.run("shell", "-c", f"Run.objects.first().screenshots.create(width=2, height=3, content={png()!r})")
    installation.run("backup", tmp_path / "backup")
    contents = ("shell", "-v0", "-c", "print([bytes(each.content) for each in Screenshot.objects.all()])")
    installation.run("shell", "-c", "Pull.objects.update(watching=False)")
    installation.run("forget", pull.url)
    assert installation.run(*contents).strip() == "[]"
    installation.run("restore", tmp_path / "backup")
    assert installation.run(*contents).strip() == repr([png()])


def test_what_a_person_should_try_is_shown_whole(babysit, pull, approver, finding):
    by_hand = {"steps": ["Open it on a phone. " * 20, "Tap `Add`."], "if_true": "It says -1.", "if_false": "It says 5."}
    ruling = babysit.prove(finding, {"unable": "It needs a phone.", "by_hand": by_hand})
    assert (ruling["outcome"], ruling["observed"], ruling["run_url"]) == ("unable", "", None)
    ending = "(2) Tap `Add`. If the claim is true: It says -1. If it is not: It says 5."
    assert babysit.reasons(pull)["decision_needed"].endswith(ending)
    assert ending in babysit.run("status", pull.url)
    assert babysit.status(pull)["findings"][0]["by_hand"] == by_hand
    assert "Tap Add. If the claim is true: It says -1." in approver.finding(finding).text
    assert "How to check it by hand" in approver.scope(pull).text

    babysit.prove(finding, {"unable": "It needs a phone."})
    assert babysit.reasons(pull)["decision_needed"].endswith("needs a decision. It needs a phone.")
    assert babysit.status(pull)["findings"][0]["by_hand"] is None
