#!/bin/sh
# Runs the gate on the commit that pre-commit is about to push, which need not be the one that is checked out.
set -eu

pushed=$(git rev-parse --verify "${PRE_COMMIT_TO_REF:-HEAD}^{commit}")
if [ "$pushed" = "$(git rev-parse HEAD)" ]; then exec perito gate "$@"; fi

# The gate reads only commits, so this work tree needs no files.
scratch=$(mktemp -d)
trap 'git worktree remove --force "$scratch"' EXIT
git worktree add --quiet --detach --no-checkout "$scratch" "$pushed"
perito gate --repo "$scratch" "$@"
