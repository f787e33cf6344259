#!/bin/sh
# Makes the project whose work the files beside this one record. The dates are fixed, so the commits' ids are too.
# It starts in an empty folder named `shop`.
set -e
export GIT_AUTHOR_DATE='2026-12-01T09:00:00Z' GIT_COMMITTER_DATE='2026-12-01T09:00:00Z'
git init -q -b main
mkdir tests
printf 'def add(a, b):\n    return a + b\n' >calc.py
: >tests/__init__.py
printf 'import unittest\nfrom calc import add\n\nclass Calc(unittest.TestCase):\n    def test_add(self):\n        self.assertEqual(add(1, 2), 3)\n' >tests/test_calc.py
mkdir .perito
cp "$(dirname "$0")/allowed_signers" "$(dirname "$0")/policy.toml" .perito/
git add -A
git -c user.name=Test -c user.email=dev@example.com commit -qm Start
git worktree add -q -b other ../other
git switch -qc fix
