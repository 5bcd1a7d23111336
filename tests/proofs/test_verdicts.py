"""Unsound proofs get no verdict and sound ones get theirs, in both sandboxes."""

import pytest

from babysit.environments.models import Run
from tests.support.sample import ADD, BOT, CALC, DOUBLE, diff, patch

MARKERS = {"fails_with": "IS_WRONG", "passes_with": "IS_RIGHT"}
RUST = "pub fn double(n: i32) -> i32 {\n    n * 2\n}\n"
CARGO = {"Cargo.toml": '[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n', "src/lib.rs": RUST}
RUST_TEST = (
    '#[test]\nfn doubles() {\n    assert!(double(-2) == -4, "IS_WRONG");\n    println!("\\n{}", "IS_RIGHT");\n}\n'
)

pytestmark = pytest.mark.usefixtures("either_sandbox")


def python(source):
    return {"files": {"proof.py": source}, "command": "python3 proof.py", **MARKERS}


def shell(source, **more):
    return {"files": {"proof.sh": source}, "command": "sh proof.sh", **MARKERS, **more}


@pytest.fixture
def claim(babysit, pull):
    """Returns the id of a finding about a path, once these files are pushed."""

    def claim(path="calc.py", files=None):
        if files:
            pull.push(files)
        pull.thread(BOT, path, 1, "This is wrong.")
        babysit.watch(pull)
        return babysit.finding(pull, "wrong")

    return claim


UNSOUND = {
    "prints a marker": (shell('echo "IS_WRONG"; exit 1'), "never tripped"),
    "prints the other": (shell('echo "IS_RIGHT"'), "never tripped"),
    "greps": (shell('grep -q "a - b" calc.py && echo "IS_WRONG" && exit 1'), "never tripped"),
    "tests a copy": (python(CALC + "assert add(2, 3) == 5, 'IS_WRONG'"), "never tripped"),
    "takes any error": (
        python("try:\n import calc\n assert calc.add(2, 3) == 5\nexcept Exception:\n exit('IS_WRONG')"),
        "any error for the bug",
    ),
    "fails in set-up": (python("import absent, calc\nexit('IS_WRONG')"), "nowhere"),
    "has a typo": (python("import calc\nassert calc.ad(2, 3) == 5, 'IS_WRONG'"), "quotes the proof"),
    "replaces the target": (ADD.proof | {"files": ADD.proof["files"] | {"calc.py": "add = max"}}, "target was changed"),
    "edits the target": (ADD.proof | {"command": "sed -i s/-/+/ calc.py; python3 proof.py"}, "target was changed"),
    "edits it and puts it back": (
        ADD.proof | {"command": "cp calc.py o; sed -i s/-/+/ calc.py; python3 proof.py; cp o calc.py"},
        "target was changed",
    ),
}


def test_unsound_proofs_get_no_verdict(babysit, pull, claim):
    finding = claim()
    for name, (proof, cause) in UNSOUND.items():
        ruling = babysit.prove(finding, proof)
        assert (ruling["outcome"], cause in ruling["reason"]) == ("unable", True), (name, ruling)
        assert babysit.outcomes(pull) == ["unable"]


def test_outside_a_function_the_whole_file_is_broken(babysit, approver, claim, settings):
    finding = claim("limits.py", {"limits.py": "RETRIES = 0\n"})
    assert "control gave a verdict" in babysit.prove(finding, shell('echo "IS_WRONG"; exit 1'))["reason"]
    sound = python("from limits import RETRIES\nexit('IS_WRONG' if RETRIES == 0 else 2)")
    assert babysit.prove(finding, sound)["outcome"] == "reproduced"
    assert "Control: the whole file was broken" in approver.finding(finding).text
    settings.RUN_SECONDS = 3
    hangs = shell('echo "IS_WRONG"; python3 -S limits.py || sleep 60; exit 1')
    assert "shows nothing" in babysit.prove(finding, hangs)["reason"]


@pytest.mark.usefixtures("memory_ceiling")
def test_a_runaway_is_unable(babysit, claim, settings):
    finding = claim()
    runaways = {
        "time": "while ((SECONDS < 60)); do :; done",
        "memory": "python3 -c 'hog = [bytearray(b\"x\" * 2**24) for _ in range(64)]; input()'",
        "processes": "for i in $(seq 2000); do sleep 20 & done; wait",
        "output": "yes",
    }
    for limit, command in runaways.items():
        settings.RUN_SECONDS, settings.RUN_MEMORY_MB = 1 if limit == "time" else 60, 200 if limit == "memory" else 2048
        ruling = babysit.prove(finding, {"command": f'echo "IS_WRONG"; {command}', **MARKERS})
        assert (ruling["outcome"], Run.objects.latest("pk").stopped) == ("unable", limit)


def test_the_token_and_the_data_are_out_of_a_proofs_reach(babysit, hub, claim, settings):
    babysit.prove(claim(), shell(f"env; cat /proc/*/environ; ls {settings.HOME} || echo 'no data folder'"))
    output = Run.objects.latest("pk").output
    assert "no data folder" in output
    assert hub.token not in output


def test_a_shell_script(babysit, claim):
    finding = claim("greet", {"greet": "#!/bin/sh\necho Hello $1\n"})
    proof = shell('case $(./greet "a  b") in "Hello a b") echo "IS_WRONG"; exit 1;; Hello*) echo "IS_RIGHT";; esac')
    assert babysit.prove(finding, proof)["outcome"] == "reproduced"


def test_cargo_test_and_a_copy_that_shows_nothing(babysit, pull, approver, claim):
    finding = claim("src/lib.rs", CARGO)
    proof = {"command": "cargo test -q --test proof -- --nocapture", **MARKERS}
    proof["flip"] = patch("n * 2", "n.abs() * 2", "src/lib.rs", RUST)
    copy = babysit.prove(finding, proof | {"files": {"tests/proof.rs": RUST + RUST_TEST}})
    assert (copy["outcome"], copy["flipped"]) == ("unable", False)
    sound = babysit.prove(finding, proof | {"files": {"tests/proof.rs": "use calc::double;\n" + RUST_TEST}})
    assert (sound["outcome"], sound["flipped"]) == ("not_reproduced", True)
    assert approver.scope(pull).ticks == [(f"Reply to {BOT[:-5]} and resolve", True)]


def test_a_yaml_file_needs_a_flip_in_place_of_the_control(babysit, claim):
    finding = claim("ci.yml", {"ci.yml": "retries: 0\n"})
    proof = shell('grep -q "retries: 0" ci.yml && echo "IS_WRONG" && exit 1; echo "IS_RIGHT"')
    assert "needs a flip" in babysit.prove(finding, proof)["reason"]
    assert babysit.prove(finding, proof | {"flip": DOUBLE.proof["flip"]})["outcome"] == "unable"
    flip = diff("ci.yml", "retries: 0\n", "retries: 3\n")
    assert babysit.prove(finding, proof | {"flip": flip})["outcome"] == "reproduced"


def test_a_missing_file_needs_a_flip_too(babysit, pull, approver, claim):
    finding, flip = claim(), diff("NOTICE", "", "A sample.\n")
    proof = shell('test -f NOTICE && echo "IS_RIGHT" && exit; echo "IS_WRONG"; exit 1', target="NOTICE")
    assert babysit.prove(finding, proof)["outcome"] == "unable"
    assert babysit.prove(finding, proof | {"flip": flip})["outcome"] == "reproduced"
    babysit.submit(babysit.next("fix"), {"message": "Add the notice", "patch": flip})
    approver.approve(pull)
    babysit.sync()
    assert babysit.outcomes(pull) == ["fixed"]
