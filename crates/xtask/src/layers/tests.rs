use super::source::SourceFile;
use super::{imports, rules};

/// A file of each kind that the cases import. None of them imports anything.
const OTHER_FILES: [(&str, &str); 6] = [
    ("lib.rs", "pub use self::verify::Evidence;"),
    ("verify/mod.rs", "pub use self::evidence::Evidence;"),
    ("verify/evidence.rs", ""),
    ("crosscheck/mod.rs", ""),
    ("encoding/mod.rs", ""),
    ("limits.rs", ""),
];

fn violations(files: &[(&str, &str)]) -> Vec<String> {
    let files: Vec<_> = files
        .iter()
        .chain(&OTHER_FILES)
        .map(|(name, text)| SourceFile::parse(name, text).unwrap())
        .collect();
    let violations = rules::violations(&imports::between(&files));
    violations.iter().map(ToString::to_string).collect()
}

#[test]
fn the_core_keeps_its_layers() {
    super::check().unwrap();
}

#[test]
fn an_upward_import_fails_however_it_is_written() {
    for text in [
        "use crate::verify::Evidence;",
        "pub(crate) use crate::verify::Evidence;",
        "use crate::{encoding::Text, verify::Evidence};",
        "use crate::{encoding::{self, Text}, verify::{evidence::{self as e},},};",
        "use crate::verify::evidence::*;",
        "use crate::Evidence;",
        "use super::super::verify::Evidence;",
        "use super::{super::verify::Evidence};",
        "fn f(_: &crate::verify::Evidence) {}",
        "fn f() { for _ in crate::verify::evidence::ALL {} }",
        "fn f() { format!(\"{}\", super::super::verify::Evidence::new()); }",
        "fn f() { use crate::verify::Evidence; }",
        "mod tests { use super::super::super::verify::Evidence; }",
    ] {
        assert_eq!(
            violations(&[("crypto/key.rs", text)]),
            ["crypto/key.rs imports verify/evidence.rs, which is not in a lower layer."],
            "{text}"
        );
    }
}

#[test]
fn downward_imports_and_mere_mentions_pass() {
    for text in [
        "use crate::{encoding::Text, limits};",
        "use super::super::encoding::Text;",
        "use other_crate::verify::Evidence;",
        "use regex::regex; fn f() { regex::escape(); }",
        "/// See [`crate::verify::Evidence`].\nfn f() {} // crate::verify::Evidence",
        "const A: &str = \"crate::verify::Evidence\";",
        "pub(in crate::verify) fn f() {}",
        "mod tests { use super::*; }",
    ] {
        assert_eq!(violations(&[("crypto/key.rs", text)]), [""; 0], "{text}");
    }
}

#[test]
fn layers_that_share_a_row_may_not_import_each_other() {
    assert_eq!(
        violations(&[("review/mod.rs", "use crate::crosscheck::Head;")]),
        ["review/mod.rs imports crosscheck/mod.rs, which is not in a lower layer."]
    );
}

#[test]
fn a_new_folder_must_be_given_a_layer() {
    let found = violations(&[("helpers/mod.rs", "use crate::limits;")]);
    assert!(found[0].starts_with("helpers is in no layer."), "{found:?}");
}

#[test]
fn a_circle_across_folders_fails_and_a_reexport_alone_is_none() {
    let with_tone = |tone| {
        violations(&[
            ("report/mod.rs", "pub use self::{story::Row, tone::Tone};"),
            ("report/story/mod.rs", "pub use row::Row;"),
            ("report/story/row.rs", "use crate::report::Tone;"),
            ("report/tone.rs", tone),
        ])
    };
    assert_eq!(with_tone(""), [""; 0]);
    assert_eq!(
        with_tone("use super::story; fn f(_: story::Row) {}"),
        ["Files in a circle: report/story/row.rs -> report/tone.rs -> report/story/row.rs."]
    );
}

#[test]
fn one_format_may_import_another_but_not_in_a_circle() {
    let with_other = |other| {
        violations(&[
            ("formats/a/read.rs", "use crate::formats::b::types::B;"),
            ("formats/a/types.rs", ""),
            ("formats/a/mod.rs", ""),
            ("formats/b/read.rs", other),
            ("formats/b/types.rs", ""),
            ("formats/b/mod.rs", ""),
            ("formats/mod.rs", ""),
        ])
    };
    assert_eq!(with_other(""), [""; 0]);
    assert_eq!(
        with_other("use crate::formats::a::types::A;"),
        ["Formats in a circle: a -> b -> a."]
    );
}
