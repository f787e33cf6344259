//! `perito audit` on a long history of merged pull requests, against `git log -p` of the same.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::inputs::cached_folder;
use super::measure::{heading, take_turns};
use super::scratch;
use crate::shell::Run;

const MERGES: usize = 1_000;

/// Each pull request adds a function to two of 400 modules and a test to one of 100 files, and one in
/// five also has a line of prose. The ledger starts anew each time, since it plays no part in an audit.
const HISTORY: &str = r#"
git init -q -b main; "$PERITO" init; echo 'exit 0' > suite; mkdir src tests
printf "[checks]\ntest = 'sh suite'\n" > .perito/policy.toml
for file in $(seq 0 399); do
  seq 40 | sed "s/.*/def total_&(cents):\\n    return cents * & + $file\\n\\n/" > "src/module_$file.py"
done
for file in $(seq 0 99); do
  seq 30 | sed "s/.*/def test_&():\\n    assert total_&(0) == $file\\n\\n/" > "tests/test_$file.py"
done
git add -A; git commit -qm Start; git tag start
for number in $(seq "$MERGES"); do
  git switch -qc "work-$number"
  for file in $((number % 400)) $((number * 7 % 400)); do
    printf 'def fee_%s(cents):\n    return cents * %s\n\n\n' "$number" "$file" >> "src/module_$file.py"
  done
  printf 'def test_fee_%s():\n    assert fee_%s(0) == 0\n\n\n' "$number" "$number" >> "tests/test_$((number % 100)).py"
  [ $((number % 5)) != 0 ] || echo "- Fee $number" >> CHANGELOG.md
  git add -A; git commit -qm "Add fee $number"
  rm -rf "$HOME/.local/share/perito"; "$PERITO" run; "$PERITO" seal --yes --commit
  git switch -q main; git merge -q --no-ff -m "Merge $number" "work-$number"; git branch -qd "work-$number"
done 2>&1
git gc -q
"#;

pub fn against_git_log(perito: &Path, runs: u8) -> Result<()> {
    let home: PathBuf = cached_folder(&format!("{MERGES}-merges"), |home| {
        scratch::create(home)?;
        let mut shell = scratch::command(home, "sh");
        shell
            .args(["-ec", HISTORY])
            .env("PERITO", perito)
            .env("MERGES", MERGES.to_string());
        shell.read().map(drop)
    })?;
    let run = |program: &Path, arguments: &str| {
        let mut words = vec![OsString::from(program)];
        words.extend(arguments.split(' ').map(OsString::from));
        scratch::program(&home, words)
    };
    let subjects = [
        run(perito, "audit start..main"),
        run(Path::new("git"), "log -p --first-parent -m start..main"),
    ];
    let figures = take_turns(&subjects, runs)?;
    let (ours, git) = (&figures[0], figures[1].millis);
    heading(&[
        "History",
        "`perito audit`",
        "Peak memory",
        "`git log -p`",
        "Perito / git log",
    ]);
    println!(
        "| {MERGES} merges | {:.0} ms | {:.0} MiB | {git:.0} ms | {:.1} |",
        ours.millis,
        ours.mebibytes,
        ours.millis / git
    );
    Ok(())
}
