#!/bin/sh
# Runs the gate on the commit that pre-commit is about to push, which need not be the one that is checked out.
set -eu

# A waiver needs the branch to be pushed first, so the way past this hook must be known.
refuse() {
  echo "To push it for a maintainer to look at, run: SKIP=perito-gate git push" >&2
  exit "$1"
}

pushed=$(git rev-parse --verify "${PRE_COMMIT_TO_REF:-HEAD}^{commit}")
if [ "$pushed" = "$(git rev-parse HEAD)" ]; then
  perito gate "$@" || refuse $?
  exit
fi

# The gate reads only commits, so this work tree needs no files.
scratch=$(mktemp -d)
trap 'git worktree remove --force "$scratch"' EXIT
git worktree add --quiet --detach --no-checkout "$scratch" "$pushed"
perito gate --repo "$scratch" "$@" || refuse $?
