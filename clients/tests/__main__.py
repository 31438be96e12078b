"""Runs the tests whose names hold one of the arguments, or all of them."""

import sys
import unittest


def main(words: list[str]) -> int:
    loader = unittest.TestLoader()
    loader.testNamePatterns = [f"*{word}*" for word in words] or None
    suite = loader.discover("tests", top_level_dir=".")
    result = unittest.TextTestRunner(sys.stdout, verbosity=2).run(suite)
    # A test is listed once for each failed subtest, and again if its clean-up fails.
    listed = [getattr(test, "test_case", test) for test, _ in result.failures + result.errors]
    failed = len({test.id() for test in listed})
    passed = result.testsRun - failed
    print(f"{passed} passed, {failed} failed")
    return 0 if passed and not failed else 1


sys.exit(main(sys.argv[1:]))
