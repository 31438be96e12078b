//! The names of failing tests in each runner's output.

use planpin_core::ledger::failing_tests;

#[track_caller]
fn check(output: &str, expected: &[&str]) {
    assert_eq!(failing_tests(output), expected);
    let coloured = output.replace("FAIL", "\u{1b}[1;31mFAIL\u{1b}[0m").replace('\n', "\r\n");
    assert_eq!(failing_tests(&coloured), expected);
}

#[test]
fn cargo() {
    let start = "test a::ok ... ok\ntest a::b - should panic ... FAILED\ntest src/lib.rs - f (line 3) ... FAILED\n";
    let end = "\nfailures:\n\n---- a::b stdout ----\n    left: 1\n\nfailures:\n    a::b\n\ntest result: FAILED. 1 passed; 2 failed\n";
    check(&format!("{start}{end}"), &["a::b", "src/lib.rs - f (line 3)"]);
    check(end, &["a::b"]);
}

#[test]
fn nextest() {
    let output = "  PASS [ 0.004s] app a::ok\n  FAIL [ 0.010s] (2/4) app::it a::b\n  TRY 2 FAIL [ 0.1s] app a::c\n  TIMEOUT [ 60.0s] app a::slow\n  Summary [ 60.1s] 4 tests run: 1 passed\n  FAIL [ 0.010s] app::it a::b\n";
    check(output, &["a::b", "a::c", "a::slow"]);
    check("  TRY 1 FAIL [ 0.1s] app a::flaky\n  TRY 2 PASS [ 0.1s] app a::flaky\n", &[]);
}

#[test]
fn pytest() {
    let output = "t/a.py::test_x FAILED [ 50%]\n____ test_x ____\nFAILED t/a.py::test_x - assert 1 == 2\nFAILED t/a.py::T::test_y[a - b] - Error\nERROR t/b.py - ImportError\nERROR root:a.py:3 a log line\n=== 2 failed in 0.1s ===";
    check(output, &["t/a.py::test_x", "t/a.py::T::test_y[a - b]", "t/b.py"]);
    check("____ T.test_z ____\nE assert 0", &["T.test_z"]);
}

#[test]
fn jest() {
    let output = "FAIL src/a.test.js (5.1 s)\n  ✕ quotes (3 ms)\n  ● Console\n  ● csv › quotes\nFAIL src/b.test.js\n  ● Test suite failed to run\nTests: 1 failed, 1 total";
    check(output, &["csv › quotes", "src/b.test.js"]);
    check("  ✓ reads (1 ms)\n  ✕ quotes (3 ms)\n", &["quotes"]);
}

#[test]
fn vitest() {
    let output = "   × csv > quotes 4ms\n FAIL  src/a.test.ts > csv > quotes\n FAIL  src/b.test.ts [ src/b.test.ts ]\n      Tests  1 failed | 2 passed (3)";
    check(output, &["src/a.test.ts > csv > quotes", "src/b.test.ts"]);
}

#[test]
fn bun_and_playwright() {
    check("(pass) a [1.00ms]\n(fail) csv > quotes [2.00ms]\n 1 fail\n", &["csv > quotes"]);
    check(
        "  1 failed\n    [chromium] › a.spec.ts:1:1 › pays ───\n  8 passed (1s)",
        &["[chromium] › a.spec.ts:1:1 › pays"],
    );
}

#[test]
fn go() {
    let output = "--- PASS: TestA (0.00s)\n--- FAIL: TestB (0.00s)\n    --- FAIL: TestB/empty (0.00s)\nFAIL\nFAIL\tapp/csv\t0.1s\n";
    check(output, &["TestB", "TestB/empty"]);
}

#[test]
fn other_programs_name_no_tests() {
    check(
        "● nginx.service - A web server\n × No such file\nFAILED to connect\nERROR main.py crashed\n",
        &[],
    );
}
