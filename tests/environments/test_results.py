"""The samples are the real tools' output for small invented suites, less most of their stack traces."""

import json
import subprocess
from pathlib import Path

import pytest

from babysit.environments.results.reader import COVERAGE_THRESHOLD, failed_only_on_coverage, read
from babysit.environments.results.values import Results

OUTPUTS = Path(__file__).parent / "outputs"
GAP = "\n[... 12,345 bytes of output dropped ...]\n"


def output(*samples):
    return "".join((OUTPUTS / f"{sample}.txt").read_text() for sample in samples)


def report(sample):
    return (OUTPUTS / f"{sample}.xml").read_bytes()


def junit(*cases):
    return f"<testsuite>{''.join(cases)}</testsuite>".encode()


def case(title, inside="<failure/>"):
    return f'<testcase classname="shop.CartTest" name="{title}">{inside}</testcase>'


def within(owner, tests):
    return {f"{owner} > {test}" for test in tests}


CART_FAILED = {"cart > total", "cart > tax > total", "top"}
CART_PASSED = {"cart > adds", "cart > tax > free", "slow"}
ESM_FAILED = {"broken.test.mjs", *within("cart.test.mjs", CART_FAILED)}
ESM_PASSED = {"fine.test.mjs > fine", *within("cart.test.mjs", {*CART_PASSED, "flaky"})}
PYTEST_FAILED = {
    "tests.test_broken",
    "tests.test_cart.TestTax > test_rate",
    *within("tests.test_cart", {"test_label[a - b]", "test_saves", "test_total", "test_twice"}),
}
PYTEST_SUBTESTS = within("tests.test_sub.Sizes", {"test_sizes (n=2)", "test_sizes (n=3)"})
PYTEST_PASSED = {
    "tests.test_cart.TestTax > test_free",
    "tests.test_ok > test_a",
    "tests.test_sub.Sizes > test_ok",
    *within("tests.test_cart", {"test_adds", "test_flaky", "test_label[c.d::e]"}),
}
UNITTEST_FAILED = {
    "shop.test_broken",
    "shop.test_cart.Db > setUpClass",
    *within("shop.test_cart.Cart", {"test_sizes (n=2)", "test_sizes (n=3)", "test_surprise", "test_total"}),
}
GO_FAILED = {
    "example.com/shop/boom > TestBoom",
    "example.com/shop/broken",
    "example.com/shop/exits",
    "example.com/shop/none",
    *within("example.com/shop/cart", {"TestSizes", "TestSizes/large", "TestTotal"}),
}
GO_PASSED = {
    "example.com/shop/fine",
    "example.com/shop/fine > TestTotal",
    *within("example.com/shop/cart", {"TestAdds", "TestSizes/small_one"}),
}

# The failed tests, the passed ones, and how many passed.
RUNS = {
    "pytest": (PYTEST_FAILED | PYTEST_SUBTESTS, set(), 8),
    "pytest-v": (PYTEST_FAILED | PYTEST_SUBTESTS, PYTEST_PASSED, 8),
    "pytest-xdist": (
        PYTEST_FAILED | within("tests.test_sub.Sizes", {"test_sizes (n='2')", "test_sizes (n='3')"}),
        PYTEST_PASSED,
        8,
    ),
    "unittest": (UNITTEST_FAILED, within("shop.test_cart.Cart", {"test_adds", "test_doc", "test_noisy"}), 3),
    "django": (UNITTEST_FAILED, set(), 3),
    "vitest": (ESM_FAILED, set(), 5),
    "vitest-v": (ESM_FAILED, ESM_PASSED, 5),
    "jest": ({"broken.test.js", *within("cart.test.js", CART_FAILED)}, set(), 4),
    "jest-v": (within("cart.test.js", CART_FAILED), within("cart.test.js", CART_PASSED), 3),
    "bun": (ESM_FAILED, ESM_PASSED, 5),
    "mocha": ({*CART_FAILED, 'db > "before all" hook for "saves"'}, {*CART_PASSED, "fine"}, 4),
    "ava": ({"broken.test.mjs", "cart > total", "cart > total throws"}, {"cart > adds", "cart > slow"}, 2),
    "node-tap": ({*CART_FAILED, "/work/broken.test.mjs"}, {*CART_PASSED, "fine"}, 4),
    "node-spec": ({*CART_FAILED, "/work/broken.test.mjs"}, {*CART_PASSED, "fine"}, 4),
    "node24-spec": ({*CART_FAILED, "broken.test.mjs"}, {*CART_PASSED, "fine"}, 4),
    "go": (GO_FAILED, {"example.com/shop/fine"}, 1),
    "go-v": (GO_FAILED, GO_PASSED, 4),
    "cargo-q": ({"tests::total"}, set(), 2),
    "cargo-broken": ({"shop"}, set(), 0),
    "exunit": ({"CartTest > doctest Shop.total/0", "CartTest > test tax total", "DbTest"}, set(), 1),
}

RUFF = ["cart.py: F401 `os` imported but unused"] + [
    f"cart.py: F821 Undefined name `{name}`" for name in ("nope", "reveal_type")
]
GO_COMPLAINTS = [
    "broken/a_test.go: undefined: nope",
    'none/a.go: fmt.Printf format %d has arg "x" of wrong type string',
]
# Some samples hold the same errors in several of the tool's formats.
COMPLAINTS = {
    "mypy": [
        'cart.py: Incompatible return value type (got "int", expected "str")',
        'cart.py: Incompatible return value type (got "int", expected "str") [return-value]',
        *['cart.py: Name "nope" is not defined [name-defined]'] * 2,
    ],
    "pyright": [
        '/work/cart.py: "nope" is not defined (reportUndefinedVariable)',
        '/work/cart.py: Type "int" is not assignable to return type "str"',
    ],
    "ty": [
        "cart.py: error[invalid-explicit-return] Return type does not match returned value: "
        "expected `str`, found `int`",
        "cart.py: error[invalid-explicit-return]: Return type does not match returned value",
        "cart.py: error[unresolved-reference] Name `nope` used when not defined",
        "cart.py: error[unresolved-reference]: Name `nope` used when not defined",
    ],
    "ruff": [
        *["bad.py: invalid-syntax: Expected a parameter or the end of the parameter list"] * 5,
        *["bad.py: invalid-syntax: unexpected EOF while parsing"] * 3,
        *[*RUFF, "cart.py: I001 Import block is un-sorted or un-formatted"] * 3,
        *["cart.py: unformatted: File would be reformatted"] * 2,
    ],
    "ruff-old": [*RUFF, "cart.py: Would reformat"],
    "flake8-pylint-black": [
        "bad.py: E999 SyntaxError: invalid syntax",
        "cart.py: E201 whitespace after '('",
        "cart.py: E302 expected 2 blank lines, found 0",
        "cart.py: F401 'os' imported but unused",
        "cart.py: F821 undefined name 'nope'",
        "cart.py: F821 undefined name 'reveal_type'",
        "cart.py: E0602: Undefined variable 'nope' (undefined-variable)",
        "cart.py: E0602: Undefined variable 'reveal_type' (undefined-variable)",
        "/work/bad.py: cannot parse",
        "/work/cart.py: would reformat",
    ],
    "tsc": [
        "cart.ts: TS2322: Type 'number' is not assignable to type 'string'.",
        "cart.ts: TS2322: Type 'string' is not assignable to type 'number'.",
    ]
    * 2,
    "eslint": [
        "/work/bad.js: Parsing error: The keyword 'let' is reserved",
        "/work/cart.js: 'nope' is not defined no-undef",
        "/work/cart.js: Unexpected 'debugger' statement no-debugger",
    ],
    "biome": [
        "bad.js: format Code formatting aborted due to parsing errors. To format code with errors, "
        "enable the 'formatter.formatWithErrors' option.",
        "bad.js: parse Illegal use of reserved keyword `let` as an identifier in strict mode",
        "bad.js: parse expected `)` but instead the file ends",
        "cart.js: format Formatter would have printed the following content:",
        "cart.js: lint/suspicious/noDebugger This is an unexpected use of the debugger statement.",
        "cart.js: lint/suspicious/noDoubleEquals Using == may be unsafe if you are relying on type coercion.",
    ],
    "prettier": ["cart.js: not formatted"],
    "go-vet": GO_COMPLAINTS,
    "go": GO_COMPLAINTS,
    "go-v": GO_COMPLAINTS,
    "clippy": ["src/lib.rs: unneeded `return` statement"],
    "cargo-broken": ["src/lib.rs: error[E0425]: cannot find value `nope` in this scope"],
}
COVERAGE = ["pytest-cov", "jest-cov", "vitest-cov", "c8-cov", "node-cov"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("sample", RUNS)
def test_a_runners_report(sample, newline):
    failed, passed, passed_count = RUNS[sample]
    assert read(output(sample).replace("\n", newline)) == Results(
        failed=failed,
        passed=passed,
        failed_count=len(failed),
        passed_count=passed_count,
        complaints=tuple(COMPLAINTS.get(sample, ())),
    )


@pytest.mark.parametrize("first", RUNS)
def test_runners_in_one_command_do_not_disturb_each_other(first):
    for second in ["pytest-v", "unittest", "jest-v", "bun", "mocha", "ava", "node-tap", "node-spec", "go-v"]:
        if first == second:  # its failures would rightly count as other tests of the same names
            continue
        results = read(output(first, second))
        failed = RUNS[first][0] | RUNS[second][0]
        assert results.failed == failed, second
        assert results.passed == (RUNS[first][1] | RUNS[second][1]) - failed, second


def test_cargo_names_the_target_and_no_line():
    results = read(output("cargo"))
    assert results.failed == {
        "api > tests/api.rs > total",
        *within("shop", {"src/lib.rs > tests::total", "src/lib.rs - total"}),
    }
    assert results.passed == {
        "api > tests/api.rs > adds",
        *within("shop > src/lib.rs", {"tests::adds", "tests::panics"}),
    }


def test_tape_names_an_assertion_after_its_test():
    results = read(output("tape"))
    assert results.failed == {"tax > should be strictly equal", "total > should be strictly equal"}
    assert results.passed == {"adds > should be strictly equal"}


def test_a_node_test_that_fails_through_its_subtest_is_one_failure():
    lines = [
        "# Subtest: cart",
        "    # Subtest: total",
        "    not ok 1 - total",
        "not ok 1 - cart",
        "# suites 0",
        "# fail 2",
    ]
    assert read("\n".join(lines)) == Results(failed={"cart > total"}, failed_count=1)


def test_an_object_that_a_mocha_test_logs_is_no_suite():
    noisy = output("mocha").replace("    ✔ adds", "{\n  id: 7\n}\n    ✔ adds")
    assert "cart > adds" in read(noisy).passed


def test_bun_repeats_its_failures_under_no_file():
    repeated = output("bun").replace(" 5 pass", "last.test.js:\n\n4 tests failed:\n(fail) top [0.04ms]\n\n 5 pass")
    assert read(repeated).failed == ESM_FAILED


@pytest.mark.parametrize(("sample", "scope"), [("pnpm", "packages"), ("turbo", "@shop"), ("bun-filter", "@shop")])
@pytest.mark.parametrize("script", ["test", "verify"])
def test_a_monorepos_packages_are_kept_apart(sample, scope, script):
    results = read(output(sample).replace("test", script))
    assert results.failed == {f"{scope}/a > cart > total", f"{scope}/b > cart > total"}
    assert results.passed == {f"{scope}/a > cart > adds", f"{scope}/b > cart > adds"}


def test_a_complaint_names_its_package():
    assert read("web lint: a.ts(1,7): error TS1005: ';' expected.").complaints == ("web/a.ts: TS1005: ';' expected.",)


@pytest.mark.parametrize(
    ("sample", "counted"),
    [("tape", 3), ("cargo", 4), ("vitest-unhandled", 1)],
)
def test_failures_that_share_a_name_or_have_none_are_noticed(sample, counted):
    results = read(output(sample))
    assert results.failed_count == counted
    assert not results.names_every_failure


def test_two_packages_failures_of_one_name_are_told_apart():
    assert read(output("npm-ws")).failed == {"cart > total", "cart > total (2)"}


def test_two_failing_tests_of_one_name_are_told_apart():
    results = read("a.test.ts:\n(fail) loads [1.00ms]\n(fail) loads [2.00ms]\n\n 0 pass\n 2 fail\n")
    assert (results.failed, results.names_every_failure) == ({"a.test.ts > loads", "a.test.ts > loads (2)"}, True)


def test_no_name_is_made_from_the_two_sides_of_a_gap():
    whole = output("jest")
    start = whole[: whole.index("tax ") + 2]
    end = whole[whole.index("Test suite failed") :]
    results = read(start + GAP + end)
    assert results.failed == {"cart.test.js > cart > total"}
    assert not results.names_every_failure


def test_a_go_failure_whose_package_was_dropped_is_counted():
    results = read(f"--- FAIL: TestTotal (0.00s)\nFA{GAP}s\nFAIL\tshop/tax [build failed]\n")
    assert results == Results(failed={"shop/tax"}, failed_count=2)


def test_pytests_names_are_the_same_in_its_junit_report():
    results = read("", [report("pytest")])
    assert results.failed == {*PYTEST_FAILED, "tests.test_sub.Sizes > test_sizes"}
    assert results.passed == PYTEST_PASSED
    assert results.names_every_failure


def test_the_console_adds_what_junit_lacks():
    results = read(output("pytest"), [report("pytest")])
    assert results.failed >= PYTEST_FAILED | PYTEST_SUBTESTS
    assert results.passed == PYTEST_PASSED
    assert results.failed_count == 8
    assert "broken.test.js" in read(output("jest"), [report("jest")]).failed


def test_junit_is_preferred_when_it_has_every_failure():
    assert read(output("jest-v"), [report("jest")]).failed == {"cart total", "cart tax total", "top"}
    assert read(output("vitest"), [report("vitest")]) == read(output("vitest-v"))


def test_junit_does_not_hide_another_runners_failure():
    results = read(output("cargo-q"), [junit(case("adds"), case("removes"))])
    assert results.failed == {"tests::total", "shop.CartTest > adds", "shop.CartTest > removes"}


def test_a_failure_with_two_names_does_not_hide_one_with_none():
    assert not read(output("jest-v", "vitest-unhandled"), [report("jest")]).names_every_failure


def test_junit_outcomes():
    cases = [case("a", "<flakyFailure/>"), case("b", "<skipped/>"), case("c", "<error/>"), case("c")]
    assert read("", [junit(*cases)]) == Results(
        passed={"shop.CartTest > a"}, failed={"shop.CartTest > c"}, passed_count=1, failed_count=2
    )


@pytest.mark.parametrize(
    "broken",
    [
        b"",
        junit(case("a"))[:-3],
        b'<!DOCTYPE a [<!ENTITY e "a">]>' + junit(case("&e;")),
        b'<?xml version="1.0" encoding="nope"?>' + junit(case("a")),
    ],
)
def test_a_broken_report_is_ignored(broken):
    assert read("", [broken, junit(case("b"))]).failed == {"shop.CartTest > b"}


@pytest.mark.parametrize("sample", COMPLAINTS)
def test_a_linters_errors(sample):
    assert read(output(sample)).complaints == tuple(sorted(COMPLAINTS[sample]))


def test_a_linter_is_read_after_failed_tests():
    assert read(output("pytest", "unittest", "vitest", "cargo", "prettier")).complaints == ("cart.js: not formatted",)


def test_a_line_number_within_a_message_is_left_out():
    results = read('a.py:9: error: Name "f" already defined on line 3  [no-redef]')
    assert results.complaints == ('a.py: Name "f" already defined [no-redef]',)


@pytest.mark.parametrize("sample", COVERAGE)
def test_a_failure_on_coverage_alone(sample):
    assert failed_only_on_coverage(output(sample))
    assert not failed_only_on_coverage(output("vitest-unhandled", sample))


def test_a_failure_on_coverage_needs_passed_tests_and_the_message():
    assert not failed_only_on_coverage("Coverage failure: total of 0 is less than fail-under=100")
    assert not failed_only_on_coverage("Required test coverage of 90% reached.\n1 passed in 0.17s")


@pytest.mark.slow
def test_grep_finds_each_coverage_message():
    found = subprocess.run(["grep", "-cE", COVERAGE_THRESHOLD], input=output(*COVERAGE).encode(), capture_output=True)
    assert int(found.stdout) == 12


def test_names_are_short_and_storable():
    [name] = read(f"not ok 1 - \0{'a' * 100_000}").failed
    assert len(name) == 400
    assert "\0" not in name


def test_results_survive_json():
    results = read(output("go-v"))
    assert Results.from_json(json.loads(json.dumps(results.as_json()))) == results
    assert Results().as_json() == {}
    assert Results.from_json({}) == Results()
