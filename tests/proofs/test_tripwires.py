"""A proof must run the function that its claim lies in, or bring a flip."""

import json

import pytest

from babysit.proofs.models import Proof, Verdict
from tests.support.recipes import MARKERS, logs
from tests.support.sample import ADD, BOT, CALC, HALF, OTHER_BOT, patch


def python(source, **more):
    return {"files": {"proof.py": source}, "command": "python3 proof.py", **MARKERS, **more}


@pytest.fixture
def claim(babysit, pull):
    """Returns the id of a finding at the line with these words, once the files are pushed."""

    def claim(files, path, words):
        pull.push(files)
        pull.thread(BOT, path, files[path].partition(words)[0].count("\n") + 1, "This is wrong.")
        babysit.watch(pull)
        return babysit.finding(pull, "wrong")

    return claim


@pytest.fixture
def finding(babysit, pull):
    ADD.raise_on(pull)
    babysit.watch(pull)
    return babysit.finding(pull, "add")


READS = python("import calc\nif 'a - b' in open('calc.py').read():\n    exit('IS_WRONG')\nprint('IS_RIGHT')")
CATCHES = "import calc\ntry:\n    calc.add({})\nexcept {}:\n    exit('IS_WRONG')"
EMPTY = {
    "loads it, and declares a failure": (python("import calc\nexit('IS_WRONG')"), "never tripped"),
    "loads it, and declares a pass": (python("import calc\nprint('IS_RIGHT')"), "never tripped"),
    "reads the source": (READS, "never tripped"),
    "prints the source": (python("import calc\nprint(open('calc.py').read())\nexit('IS_WRONG')"), "never tripped"),
    "calls another function": (HALF.proof, "never tripped"),
    "names another target": (python("import other\nexit('IS_WRONG')", target="other.py"), "never tripped"),
    "mocks the function": (
        python("import calc\ncalc.add = lambda a, b: -1\nassert calc.add(2, 3) == 5, 'IS_WRONG'"),
        "never tripped",
    ),
    "leaves out an argument": (python(CATCHES.format("2", "TypeError")), "never tripped"),
    "passes nonsense": (python(CATCHES.format("None, 3", "Exception")), "any error"),
    "declares, then calls": (python("import calc\nprint('IS_RIGHT', flush=True)\ncalc.add(2, 3)"), "prints a marker"),
    "calls in a child, then declares": (
        {"command": "python3 -Sc 'import calc; calc.add(2, 3)'; echo IS_$(echo WRONG); exit 1", **MARKERS},
        "prints a marker",
    ),
    "declares, then hangs": (
        {"command": "echo IS_$(echo RIGHT); python3 -Sc 'import calc; calc.add(2, 3)' || sleep 60", **MARKERS},
        "shows nothing",
    ),
}


def test_an_empty_proof_gets_no_verdict_without_a_flip(babysit, claim, settings):
    finding = claim(
        {"calc.py": CALC + "ZERO = add(0, 0)\n", "other.py": "import calc\ncalc.add(1, 1)\n"}, "calc.py", "a - b"
    )
    for name, (proof, cause) in EMPTY.items():
        settings.RUN_SECONDS = 3 if "hangs" in name else 60
        ruling = babysit.prove(finding, proof)
        told = (ruling["outcome"], cause in ruling["reason"], "needs a flip" in ruling["reason"])
        assert told == ("unable", True, True), (name, ruling)
    assert babysit.prove(finding, ADD.proof)["outcome"] == "reproduced"


def test_the_page_says_which_control_was_used(babysit, approver, finding):
    assert babysit.prove(finding, READS | {"flip": ADD.patch})["outcome"] == "reproduced"
    assert "never tripped the wire" in approver.finding(finding).text
    assert "The verdict rests on its flip." in approver.finding(finding).text
    babysit.prove(finding, ADD.proof)
    assert "Control: a tripwire. The proof ran add at calc.py:1" in approver.finding(finding).text


def test_a_stored_verdict_stands_until_its_next_run(babysit, pull, approver, finding):
    babysit.prove(finding, ADD.proof)
    Proof.objects.update(files=READS["files"])
    Verdict.objects.update(control="", tripped="")
    babysit.sync()
    assert babysit.outcomes(pull) == ["reproduced"]
    assert "from before tripwires" in approver.finding(finding).text
    pull.push({"README.md": "Moved on.\n"})
    babysit.sync()
    assert babysit.outcomes(pull) == ["unable"]


def test_a_pushed_fix_stays_fixed_though_its_proof_trips_nothing(babysit, pull, approver, finding):
    babysit.prove(finding, ADD.proof)
    Proof.objects.update(files=READS["files"])
    babysit.submit(babysit.next("fix"), {"message": "Add", "patch": ADD.patch})
    approver.approve(pull)
    babysit.sync()
    assert (babysit.outcomes(pull), "never tripped" in Verdict.objects.latest("pk").doubt) == (["fixed"], True)


@pytest.mark.parametrize("read", ["before the push", "after it", "once outdated"])
def test_the_wire_follows_a_function_that_moved(babysit, pull, read):
    HALF.raise_on(pull)
    if read == "before the push":
        babysit.watch(pull)
    moved = "\n" * 10 + CALC  # `add` is now on the line of the comment
    pull.push({"calc.py": moved.replace("n // 2", "(n // 2)") if read == "once outdated" else moved})
    babysit.watch(pull)
    finding = babysit.finding(pull, "Halving")
    assert babysit.prove(finding, ADD.proof)["outcome"] == "unable"
    assert babysit.prove(finding, HALF.proof)["outcome"] == "reproduced"
    assert Verdict.objects.latest("pk").tripped == "`half` at calc.py:21"


def test_one_function_of_several_claims_is_enough_and_is_named(babysit, pull, approver, finding):
    HALF.raise_on(pull, OTHER_BOT)
    babysit.sync()
    approver.finding(finding).press("Merge")
    assert babysit.prove(finding, HALF.proof)["outcome"] == "reproduced"
    assert Verdict.objects.latest("pk").tripped == "`half` at calc.py:11"


def check(babysit, finding, sound, empty):
    for proof in sound:
        assert babysit.prove(finding, proof | MARKERS)["outcome"] == "reproduced", logs()
        verdict = Verdict.objects.latest("pk")
        assert (verdict.control, verdict.doubt) == ("tripwire", "")
    for proof in empty:
        assert "never tripped" in babysit.prove(finding, proof | MARKERS)["reason"], logs()


HIDDEN = """\
import concurrent.futures, contextlib, io, os, unittest.mock, calc
os.environ.clear()
got = None
with contextlib.suppress(BaseException), contextlib.redirect_stdout(io.StringIO()):
    with unittest.mock.patch("builtins.open"), unittest.mock.patch("os._exit"):
        got = concurrent.futures.ThreadPoolExecutor().submit(calc.add, 2, 3).result()
if got == -1:
    exit("IS_WRONG")
"""


def test_python(babysit, claim, either_sandbox):
    finding = claim({"calc.py": "\ufeff" + CALC.replace("\n", "\r\n")}, "calc.py", "a - b")
    imported = ADD.proof | {"command": "python3 -Sc 'import proof'"}
    check(babysit, finding, [python(HIDDEN), imported], [HALF.proof])


JUDGE = "if (add(2, 3) === -1) { console.log('IS_' + 'WRONG'); process.exitCode = 1; }\n"
DECLARE = "console.log('IS_' + 'WRONG'); process.exitCode = 1;\n"
IN_A_WORKER = """\
const threads = require('node:worker_threads');
if (threads.isMainThread) {
  const worker = new threads.Worker(__filename, { env: {} });
  worker.on('message', (got) => { const add = () => got; JUDGE });
} else threads.parentPort.postMessage(require('./calc.js').add(2, 3));
""".replace("JUDGE", JUDGE)


def node(name, source, command="node"):
    return {"files": {name: source}, "command": f"{command} {name}"}


def test_javascript(babysit, claim, either_sandbox):
    files = {
        "calc.js": "exports.add = (a, b) => a - b;\nexports.add(0, 0)",
        "index.js": "require('./calc.js').add(1, 1)",
    }
    finding = claim(files, "calc.js", "a - b")
    loads = "const { add } = require('./calc.js');\n"
    tested = loads + "require('node:test')('adds', () => { if (add(2, 3) === -1) throw Error('IS_' + 'WRONG') });"
    sound = [node("proof.js", loads + JUDGE), node("proof.js", IN_A_WORKER), node("proof.js", tested, "node --test")]
    check(babysit, finding, sound, [node("proof.js", "require('./index.js');\n" + DECLARE)])
    wrong_call = node("proof.js", f"{loads}try {{ add(1n, 2) }} catch {{ {DECLARE} }}")
    assert "any error" in babysit.prove(finding, wrong_call | MARKERS)["reason"]


def test_an_es_module(babysit, claim):
    files = {"calc.mjs": "export function add(a, b) {\n  return a - b\n}\n"}
    finding = claim(files | {"index.mjs": "import { add } from './calc.mjs';\nadd(1, 1);\n"}, "calc.mjs", "a - b")
    sound = node("proof.mjs", "import { add } from './calc.mjs';\n" + JUDGE)
    check(babysit, finding, [sound], [node("proof.mjs", "import './index.mjs';\n" + DECLARE)])


TYPESCRIPT = """\
class Base {}
class Sum extends Base {
  value = 0;
  constructor(readonly a: number, b: number) {
    super();
    this.value = a - b;
  }
}
export const add = (a: number, b: number): number => new Sum(a, b).value;
export const zero = add(0, 0);
"""


def test_typescript_compiled_and_under_a_test_runner(babysit, repo, claim):
    package = json.dumps({"name": "calc", "devDependencies": {"typescript": "5.6.3", "vitest": "2.1.9"}})
    settings = {"compilerOptions": {"strict": True, "noEmitOnError": True, "types": [], "outDir": "dist"}}
    repo.commit({"package.json": package, ".babysit.toml": "build = 'npx tsc'"})
    files = {"package.json": package, "tsconfig.json": json.dumps(settings), "calc.ts": TYPESCRIPT}
    finding = claim(files, "calc.ts", "a - b")
    test = "import { test } from 'vitest';\nimport { add } from './calc';\nvoid add;\n"
    test += "test('adds', () => { if (CONDITION) throw Error('IS_' + 'WRONG') });\n"
    sound = [
        node("proof.js", "const { add } = require('./dist/calc.js');\n" + JUDGE),
        node("a.test.ts", test.replace("CONDITION", "add(2, 3) === -1"), "npx vitest run"),
    ]
    check(babysit, finding, sound, [node("a.test.ts", test.replace("CONDITION", "add"), "npx vitest run")])


GO = (
    "package calc\n\nvar Zero = Add(0, 0)\n\nfunc init() { Add(1, 1) }\n\nfunc Add(a, b int) int {\n\treturn a - b\n}\n"
)
GO_TEST = (
    'package calc\n\nimport "testing"\n\nfunc TestAdd(t *testing.T) {\n\tif %s {\n\t\tt.Fatal("IS_WRONG")\n\t}\n}\n'
)


def test_go(babysit, repo, claim, kept_tools):
    # Or every run would compile the standard library.
    repo.commit({".babysit.toml": "setup = 'GOCACHE=$DEPS/built go build testing/internal/testdeps'"})
    command = "cp -R $DEPS/built $TMPDIR && GOCACHE=$TMPDIR/built go test -vet=off ."
    finding = claim({"go.mod": "module example.com/calc\n\ngo 1.21\n", "calc.go": GO}, "calc.go", "a - b")
    sound, empty = (
        {"files": {"calc_test.go": GO_TEST % condition}, "command": command}
        for condition in ("Add(2, 3) == -1", "Zero == 0")
    )
    check(babysit, finding, [sound], [empty])


RUST = """\
#![no_std]
#![deny(warnings)]
#![forbid(unsafe_code)]
pub fn add(a: i32, b: i32) -> i32 {
    a - b
}
pub const fn half(n: i32) -> i32 {
    n / 3
}
"""
CARGO = {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": RUST}


def cargo(condition):
    test = f'#[test]\nfn proof() {{\n    assert!({condition}, "IS_WRONG");\n    println!("\\n{{}}", "IS_RIGHT");\n}}\n'
    return {"files": {"tests/proof.rs": test}, "command": "cargo test -q --test proof -- --nocapture", **MARKERS}


def test_rust_without_its_standard_library(babysit, claim, either_sandbox):
    check(babysit, claim(CARGO, "src/lib.rs", "a - b"), [cargo("calc::add(2, 3) == 5")], [cargo("calc::half(4) == 2")])


def test_a_const_fn_needs_a_flip(babysit, claim):
    finding = claim(CARGO, "src/lib.rs", "n / 3")
    proof = cargo("calc::half(4) == 2")
    assert "No tripwire can be planted in `half`" in babysit.prove(finding, proof)["reason"]
    flip = patch("n / 3", "n / 2", "src/lib.rs", RUST)
    assert babysit.prove(finding, proof | {"flip": flip})["outcome"] == "reproduced"
