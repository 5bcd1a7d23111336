"""What a prover is told, and the shape of what they hand in."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from babysit import limits
from babysit.agents.roles import Shape
from babysit.agents.working_tools import LONGEST_COMMAND

INSTRUCTIONS = """\
Try to reproduce the hypothesis by running the real code. Showing that it does not fail is as useful as
showing that it does. Hand in a proof: new `files`, a shell `command` run from the repository's root, and two
literal texts. The engine runs it, and the engine decides the outcome.

- When the claimed failure happens, print `fails_with` and exit non-zero.
- When the code behaves correctly, print `passes_with` and exit zero. Check for the correct result itself, since
  a fix will be held to this.
- In any other case print neither: a failed import, a precondition that is not met, some other error.
- Print one or two short lines of what you observed, such as `total([]) gave None; expected 0`, when it fails
  and when it passes. The last lines that the proof prints, other than its markers, are quoted to the reviewer
  as before and after, so keep other output, such as a library's warnings, away from them.
- Give `shows`, one sentence on what the proof does and checks, and `conditions`, what its result depends on
  (a version, a stub, a setting, a window's size). The reviewer reads both. If the claim asks for more than
  the proof shows, say in `shows` which part it is about.
- Run the real code. Do not grep the source, test a copy, mock the function, or take any error for the bug. Do
  not change existing files, least of all the `target`: the one said to hold the fault (by default, the finding's).
- The engine tests your proof with a control, under which it must print neither marker. If the claim lies in a
  function in Python, JavaScript, TypeScript, Go or Rust, that is a tripwire at the function's start, which ends
  the process. Your proof must trip it, whatever the target is; a call that importing the code makes does not
  count. If you run the code in a child process, print neither marker when that dies. A failing proof is also run
  with the function raising an unrelated error, and must not print `fails_with` then. For any other claim the
  control breaks the target's syntax, so load that file.
- If the proof passes, add a `flip`: a small unified diff that plants the claimed bug, under which the proof
  fails. Without one the thread cannot be resolved, unless the proof fails on the commit that was reviewed.
  The diff's line numbers may be rough, but its context must be exact. If the target is missing or is not source
  code, or your proof cannot meet the tripwire's terms, a flip is required whichever way the proof goes, and must
  give the opposite verdict.
- If the proof tests only some of the finding's claims, list their ids in `covers`. The rest are then looked at
  apart, and nothing that your proof shows is said of them.
- Set `timing` for a race: it then gets up to 20 runs. For a hang, put `timeout` in the command.
- The sandbox has no network. Try things with the `run` tool first; it takes your files and the flip.

For a claim about a page, set `browser` on the proof and on `run`. A headless `chromium` is then on PATH and in
$CHROME_BIN. Serve the real page on localhost, or open it as a file.
- Playwright: `chromium.launch({executablePath: process.env.CHROME_BIN})`, or `executable_path` in Python.
  Puppeteer finds it unasked. Neither is there unless the project has it.
- With neither, write a page that loads the real one in an iframe from the same origin, drives and measures it
  by script, and writes what it saw into its own body. Then read that from
  `chromium --dump-dom --virtual-time-budget=5000 --window-size=800,600 --screenshot=$SCREENSHOTS/page.png URL`.
  For file: addresses add `--allow-file-access-from-files`.
- Up to 6 PNG or JPEG files in $SCREENSHOTS are kept, and shown before and after the fix. They decide nothing.
- No tripwire can signal from the browser, so give a `flip` for a function that runs there, as for HTML or CSS.
  A page outlives a broken script: print neither marker unless you saw the script run.

For a claim that a test is missing, hand in a `fault` and a new test, with no markers and no flip.
- The `fault` is a small unified diff of one file, not a test, that plants the very bug which the reviewer fears.
  The engine runs the project's whole suite with it. If that catches it, the claim is not reproduced, and no new
  test is needed.
- The test is new `files`, or a `patch` that adds to a file of tests, in the project's own style and where its
  suite will find it. It must fail with the fault and pass without. `command` runs it alone, with the project's
  test runner. It is proposed as a commit just as you wrote it, so give a commit `message`.
- It must call the function that holds the fault. For a fault anywhere else, add a second test that uses the file
  and passes with the fault. A fault that only stops the file from loading shows nothing.

If nothing that can be run here would show it, hand in {"unable": "the reason"}. Where it takes a device, an
account or a live service, add `by_hand`: the exact `steps` for a person, with commands and values, and what
they will see `if_true` and `if_false`."""

Sentence = Annotated[str, Field(pattern=r"\S", max_length=500)]


class ByHand(Shape):
    """What a person should try."""

    steps: list[Sentence] = Field(min_length=1, max_length=10)
    if_true: Sentence = Field(description="What they will see if the claim is true.")
    if_false: Sentence = Field(description="What they will see if it is not.")


class Result(Shape):
    files: dict[str, str] = Field({}, description="New files: path to text.")
    command: str = Field("", max_length=LONGEST_COMMAND)
    fails_with: str = Field("", max_length=1_000)
    passes_with: str = Field("", max_length=1_000)
    target: str | None = None
    flip: str | None = Field(None, max_length=limits.PATCH)
    timing: bool = False
    browser: bool = Field(False, description="It needs a headless Chromium.")
    covers: list[int] = Field([], max_length=1_000, description="Ids of the claims that it tests. By default, all.")
    shows: str = Field("", max_length=300, description="One sentence for the reviewer: what the proof does and checks.")
    conditions: str = Field("", max_length=300, description="For the reviewer: what the result depends on.")
    fault: str | None = Field(
        None, max_length=limits.PATCH, description="For a missing test: a diff that plants a bug."
    )
    patch: str | None = Field(None, max_length=limits.PATCH, description="With `fault`: a diff that adds the test.")
    message: str = Field("", max_length=10_000, description="With `fault`: the test's commit message.")
    unable: str | None = Field(None, max_length=20_000, description="In place of all the rest, bar `by_hand`.")
    by_hand: ByHand | None = Field(None, description="With `unable`.")

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        if self.unable:
            return self
        if self.by_hand:
            raise ValueError("`by_hand` goes with `unable`. Say there why nothing can be run here.")
        if self.fault:
            return self._is_of_a_missing_test()
        if self.patch:
            raise ValueError("`patch` goes with a `fault`. Any other proof may only add `files`.")
        missing = [f"`{name}`" for name in ("command", "fails_with", "passes_with") if not getattr(self, name).strip()]
        if missing:
            raise ValueError(f"The proof lacks {', '.join(missing)}. Add that, or give only `unable`.")
        if self.fails_with == self.passes_with:
            raise ValueError("`fails_with` and `passes_with` must differ. Change one of them.")
        return self

    def _is_of_a_missing_test(self) -> Self:
        unused = [f"`{name}`" for name in ("flip", "timing", "browser") if getattr(self, name)]
        if unused:
            raise ValueError(f"A proof with a `fault` is judged by the project's tests. Leave out {', '.join(unused)}.")
        return self
