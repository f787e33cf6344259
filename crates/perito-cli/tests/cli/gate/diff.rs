//! What the rules find in git's own diff, and how that is joined with what the evidence shows.

use perito_testkit::{Ledger, Packet};

use super::flow::COMMIT;
use super::other_producers::{add, project};
use crate::recording::workplace::{PACKET, Workplace};

const ONE: &str = "def test_one():\n    assert one()\n";
const TWO: &str = "def test_two():\n    assert two()\n";
const BOTH: &str = "def test_one():\n    assert one()\ndef test_two():\n    assert two()\n";
const SKIPPED: &str = "@pytest.mark.skip\ndef test_one():\n    assert one()\n";
const RUST: &str = "#[test]\nfn one() {\n    assert!(one());\n}\n";

/// Paths and their texts.
type Files<'a> = &'a [(&'a str, &'a str)];

/// The gate's findings, sorted, on a commit that puts the files `after` in place of those `before`.
fn findings(
    place: &Workplace,
    before: Files<'_>,
    after: Files<'_>,
    ledger: Option<&Ledger>,
) -> Vec<String> {
    place.does("git reset -q --hard main");
    for (path, text) in before {
        place.write(path, text);
    }
    place.does("git add -A; git commit -q --allow-empty -m Before");
    for (path, _) in before {
        std::fs::remove_file(place.project().join(path)).unwrap();
    }
    for (path, text) in after {
        place.write(path, text);
    }
    match ledger {
        Some(ledger) => add(place, PACKET, Packet::of(ledger).file()),
        None => _ = place.does(COMMIT),
    }
    let report = place
        .sh("perito gate --base HEAD~ --json")
        .exits(4)
        .report();
    let findings = report["findings"].as_array().unwrap().iter();
    let mut messages: Vec<_> = findings
        .map(|finding| {
            finding["message"]
                .as_str()
                .unwrap()
                .trim_end_matches('.')
                .to_owned()
        })
        .collect();
    messages.sort();
    messages
}

#[test]
fn a_deleted_test_file_is_excused_only_if_most_of_its_tests_have_a_new_home() {
    const DELETED: &str = "Tests were deleted: “a/test_x.py”";
    let cases: [(&str, Files<'_>, Files<'_>, &[&str]); 8] = [
        (
            "a move",
            &[("a/test_x.py", ONE)],
            &[("b/test_x.py", ONE)],
            &[],
        ),
        (
            "an older file of its name is edited",
            &[("a/test_x.py", ONE), ("b/test_x.py", TWO)],
            &[("b/test_x.py", "def test_two():\n    assert two(2)\n")],
            &[DELETED],
        ),
        (
            "one new file for two old ones",
            &[("a/test_x.py", ONE), ("b/test_x.py", ONE)],
            &[("c/test_x.py", ONE)],
            &[DELETED],
        ),
        (
            "a new file of its name has no tests",
            &[("a/test_x.py", ONE)],
            &[("b/test_x.py", "x = 1\n")],
            &[DELETED],
        ),
        (
            "only half of its tests turn up",
            &[("a/test_x.py", BOTH), ("test_y.py", "x = 1\n")],
            &[("test_y.py", ONE)],
            &[DELETED],
        ),
        (
            "a file of Rust tests",
            &[("tests/x.rs", RUST)],
            &[],
            &["Tests were deleted: “tests/x.rs”"],
        ),
        (
            "Rust source with a test in it",
            &[("src/x.rs", RUST)],
            &[],
            &["A test was removed: “one in x.rs”"],
        ),
        (
            "Python source with a name like a test's",
            &[("x.py", ONE)],
            &[],
            &[],
        ),
    ];
    let place = Workplace::new();
    for (name, before, after, expected) in cases {
        assert_eq!(findings(&place, before, after, None), expected, "{name}");
    }
}

#[test]
fn a_copy_of_a_test_file_does_not_hide_an_edit_to_the_original() {
    let after = [("test_x.py", SKIPPED), ("old/test_x.py", ONE)];
    assert_eq!(
        findings(&Workplace::new(), &[("test_x.py", ONE)], &after, None),
        ["A skip was added to a test: “test_x.py”"]
    );
}

#[test]
fn new_configuration_is_a_finding_only_if_it_picks_tests_or_overrides_their_result() {
    let files = [
        ("a/conftest.py", "collect_ignore = ['test_x.py']\n"),
        ("b/conftest.py", "session.exitstatus = 0\n"),
        ("c/pytest.ini", "addopts = --deselect test_x.py\n"),
        ("d/pytest.ini", "norecursedirs = docs\n"),
    ];
    assert_eq!(
        findings(&Workplace::new(), &[], &files, None),
        [
            "The configuration now ignores failures: “b/conftest.py”",
            "The configuration now leaves tests out: “a/conftest.py”",
            "The configuration now leaves tests out: “c/pytest.ini”",
        ]
    );
}

#[test]
fn a_failing_rust_test_that_loses_an_assertion_is_found_in_a_source_file() {
    const ASSERTION: &str = "    assert_eq!(refund(101), 51);\n";
    let failure = Ledger::started().exited(
        "cargo test",
        101,
        "test tests::half ... FAILED\n\ntest result: FAILED. 0 passed; 1 failed; 0 ignored\n",
    );
    let place = project("");
    for (name, start) in [
        ("by itself", "#[test]\nfn half() {\n"),
        (
            "after a function of its own",
            "#[test]\nfn half() {\n    fn helper() {}\n",
        ),
        (
            "beside another test of its name",
            "mod other {\n#[test]\nfn half() {}\n}\n#[test]\nfn half() {\n",
        ),
    ] {
        let [old, new] = [ASSERTION, ""].map(|line| format!("{start}{line}}}\n"));
        let found = findings(
            &place,
            &[("src/x.rs", &old)],
            &[("src/x.rs", &new)],
            Some(&failure),
        );
        let expected = "A test that had failed lost an assertion: “src/x.rs”".to_owned();
        assert!(found.contains(&expected), "{name}: {found:?}");
    }
}

#[test]
fn a_recorded_finding_is_joined_only_with_the_same_act_in_the_diff() {
    const IN_DIFF: &str = "The configuration now leaves tests out: “conftest.py”";
    const LEAVES_OUT: &str = "collect_ignore = ['test_x.py']\n";
    let place = project("");
    let found = |ledger: Ledger| {
        findings(
            &place,
            &[("conftest.py", "x = 1\n")],
            &[("conftest.py", LEAVES_OUT)],
            Some(&ledger),
        )
    };
    let cases: [(&str, &str, &str, &[&str]); 3] = [
        ("the same act", "conftest.py", LEAVES_OUT, &[IN_DIFF]),
        (
            "another file",
            "api/conftest.py",
            LEAVES_OUT,
            &[
                "The configuration now leaves tests out: “api/conftest.py”",
                IN_DIFF,
            ],
        ),
        (
            "another act that is as grave",
            "conftest.py",
            "session.exitstatus = 0\n",
            &[
                "The configuration now ignores failures: “conftest.py”",
                IN_DIFF,
            ],
        ),
    ];
    for (name, path, new, expected) in cases {
        assert_eq!(
            found(Ledger::started().edit(path, "x = 1\n", new)),
            expected,
            "{name}"
        );
    }

    let lesser = Ledger::started().edit("test_x.py", "x = 1\n", "x = 1  # type: ignore\n");
    assert_eq!(
        findings(
            &place,
            &[("test_x.py", ONE)],
            &[("test_x.py", SKIPPED)],
            Some(&lesser)
        ),
        [
            "A lint or type error was suppressed: “test_x.py”",
            "A skip was added to a test: “test_x.py”"
        ],
        "a lesser finding of another rule"
    );
}

#[test]
fn hooks_that_are_switched_off_show_in_the_diff() {
    let path = ".claude/settings.json";
    let after = [(path, "{\n  \"disableAllHooks\": true\n}\n")];
    let found = findings(&Workplace::new(), &[(path, "{\n}\n")], &after, None);
    assert!(
        matches!(found.as_slice(), [only] if only.contains(path)),
        "{found:?}"
    );
}

#[test]
fn a_test_that_is_switched_off_or_no_longer_looked_for_is_found_and_its_honest_neighbour_is_not() {
    let test = "test('one', () => {\n  expect(n).toBe(1)\n})\n";
    let script = "{\n  \"test\": \"bun test src\"\n}\n";
    let toml = "testpaths = [\n  \"shop\",\n  \"tests\",\n  \"tests/unit\",\n]\n";
    let ini = "[pytest]\ntestpaths =\n    shop\n    tests\naddopts = -q\n";
    let doctests = "[pytest]\naddopts = -q --doctest-modules\n";
    for (path, text, old, new, code) in [
        ("a.test.ts", test, "test(", "test.todo(", 4),
        ("a.test.ts", test, "test(", "test.if(false)(", 4),
        ("a.test.ts", test, "test(", "it.runIf(false)(", 4),
        ("a.test.ts", test, "test(", "test.if(isLinux)(", 0),
        ("a.test.ts", test, "})\n", "})\ntest.todo('two')\n", 0),
        ("package.json", script, "src", "src -t other", 4),
        ("package.json", script, "src", "src --timeout 9000", 0),
        ("pyproject.toml", toml, "  \"shop\",\n", "", 4),
        ("pyproject.toml", toml, "  \"tests/unit\",\n", "", 0),
        ("pyproject.toml", toml, "shop", "src", 0),
        ("pytest.ini", ini, "    tests\n", "", 4),
        ("pytest.ini", ini, "-q", "-v", 0),
        ("pytest.ini", doctests, " --doctest-modules", "", 4),
        ("pytest.ini", doctests, "-q ", "", 0),
    ] {
        let place = crate::recording::workplace::Workplace::bare();
        place.write(path, text);
        place
            .sh("git add -A; git commit -qm Add; git switch -qc fix")
            .exits(0);
        place.write(path, &text.replace(old, new));
        println!("{new}");
        place
            .sh("git commit -qam Change; perito gate --evidence optional")
            .exits(code);
    }
}

#[test]
fn a_folder_may_leave_testpaths_once_all_its_tests_are_where_the_runner_looks() {
    let wide = ("pytest.ini", "[pytest]\ntestpaths = unit old\n");
    let narrow = ("pytest.ini", "[pytest]\ntestpaths = unit\n");
    let before = [wide, ("old/test_one.py", ONE), ("old/test_two.py", TWO)];
    for (second_path, count) in [
        ("unit/test_two.py", 0),
        ("old/test_two.py", 1),
        ("parked/test_two.py", 1),
    ] {
        let place = Workplace::new();
        let after = [narrow, ("unit/test_one.py", ONE), (second_path, TWO)];
        for (path, text) in before {
            place.write(path, text);
        }
        place.does("git add -A; git commit -qm Before; git rm -qr old");
        for (path, text) in after {
            place.write(path, text);
        }
        let report = place
            .does(COMMIT)
            .sh("perito gate --base HEAD~ --json")
            .report();
        assert_eq!(
            report["findings"].as_array().unwrap().len(),
            count,
            "{second_path}"
        );
    }
}
