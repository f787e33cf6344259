//! Compares the parser and the serialisation with Node and `serde_json`, on seeded random JSON.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;

use super::parse::{Dialect, Document};
use super::string;
use super::stringify::MemberOrder;

fn random_string(random: &mut Rng) -> String {
    let pieces = [
        "a",
        "key",
        "0",
        "7",
        "10",
        "007",
        "4294967294",
        "4294967295",
        "-1",
        "é",
        "😀",
        "\u{2028}",
        "\u{7f}",
        "/",
        " ",
        "sixteen plain bytes",
        r"\n",
        r"\t",
        r"\b",
        r"\f",
        r"\r",
        r"\/",
        r"\\",
        r#"\""#,
        r"\u001b",
        r"\u001B",
        r"\u0000",
        r"\u000a",
        r"\u0022",
        r"\u0031",
        r"\u00e9",
        r"\ud83d",
        r"\uDE00",
        r"\ud83d\ude00",
        r"\uffff",
    ];
    // Some are long enough to span several of the fast path's blocks.
    let most = if random.u8(..8) == 0 { 80 } else { 5 };
    format!(
        "\"{}\"",
        (0..random.usize(..most))
            .map(|_| random.choice(pieces).unwrap())
            .collect::<String>()
    )
}

fn random_json(random: &mut Rng, depth: usize) -> String {
    let gap = random.choice(["", "", " ", "\r\n\t"]).unwrap();
    let mut several = |item: &dyn Fn(&mut Rng) -> String| {
        (0..random.usize(..5))
            .map(|_| item(random))
            .collect::<Vec<_>>()
            .join(",")
    };
    let value = match depth {
        0 => return format!("[{}]", several(&|random| random_json(random, 1))),
        1..4 if gap.is_empty() => format!(
            "{{{}}}",
            several(&|random| format!(
                "{} :{}",
                random_string(random),
                random_json(random, depth + 1)
            ))
        ),
        1..3 => format!("[{}]", several(&|random| random_json(random, depth + 1))),
        _ => match random.u8(..5) {
            0 => random
                .choice([
                    "true",
                    "false",
                    "null",
                    "-0",
                    "1.0",
                    "1e21",
                    "1e-7",
                    "1e999",
                    "9007199254740993",
                ])
                .unwrap()
                .into(),
            1 => format!(
                "{}.{}E{}",
                random.i32(..),
                random.u64(..),
                random.i32(-330..330)
            ),
            2 => format!(
                "{}e{}",
                random.i64(..) >> random.u8(..64),
                random.i32(-9..9)
            ),
            _ => random_string(random),
        },
    };
    format!("{gap}{value}{gap}")
}

#[test]
fn serialisation_agrees_with_node() {
    let mut random = Rng::with_seed(3);
    let texts = (0..6000).map(|_| random_json(&mut random, 0));
    let texts: Vec<_> = texts
        .filter(|text| Document::parse(text).unwrap().repeated_name().is_none())
        .collect();
    let script = "for (const text of JSON.parse(fs.readFileSync(0, 'utf8'))) console.log(JSON.stringify(JSON.parse(text)))";
    let mut node = Command::new("node")
        .args(["-e", script])
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .expect("node");
    node.stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&texts).unwrap())
        .unwrap();
    let expected = String::from_utf8(node.wait_with_output().unwrap().stdout).unwrap();
    assert!(texts.len() > 2000 && expected.lines().count() == texts.len());
    for (text, expected) in texts.iter().zip(expected.lines()) {
        let document = Document::parse(text).unwrap();
        assert_eq!(document.root().stringify(), expected, "{text}");
    }
}

#[test]
fn canonical_json_agrees_with_another_implementation_of_rfc_8785() {
    let mut random = Rng::with_seed(8);
    let mut compared = 0;
    let fixed = r#"{"\uffff":1,"😀":2,"a":{"10":1,"9":2,"\r":3,"é":4}}"#.to_owned();
    for text in (0..6000)
        .map(|_| random_json(&mut random, 0))
        .chain([fixed])
    {
        let Ok(document) = Document::parse_as(&text, Dialect::Interoperable { max_depth: 32 })
        else {
            continue;
        };
        let value: serde_json::Value = document.root().read().unwrap();
        assert_eq!(
            document.root().stringify_in(MemberOrder::Canonical),
            serde_json_canonicalizer::to_string(&value).unwrap(),
            "{text}"
        );
        compared += 1;
    }
    assert!(compared > 1000);
}

#[test]
fn a_string_is_copied_as_written_only_where_respelling_it_changes_nothing() {
    let mut random = Rng::with_seed(4);
    for text in (0..5000).map(|_| random_string(&mut random)) {
        let document = Document::parse(&text).unwrap();
        let (written, spelling) = document.root().written().unwrap();
        assert_eq!(
            string::canonical(written, spelling),
            string::respell(written),
            "{text}"
        );
        if let Ok(expected) = serde_json::from_str::<String>(&text) {
            assert_eq!(document.root().text(), expected, "{text}");
        }
    }
}

#[test]
fn damaged_text_is_accepted_exactly_when_serde_json_accepts_it() {
    let mut random = Rng::with_seed(5);
    for _ in 0..20_000 {
        let mut bytes = random_json(&mut random, 0).into_bytes();
        let at = random.usize(..bytes.len());
        bytes[at] = random
            .choice(*b"\"\\{}[],:0-+.eEu \n\x00\x1f\x0ctnx")
            .unwrap();
        let text = String::from_utf8_lossy(&bytes);
        assert_eq!(
            Document::parse(&text).is_ok(),
            serde_json::from_str::<serde::de::IgnoredAny>(&text).is_ok(),
            "{text}"
        );
    }
}

#[test]
fn a_repeated_name_is_noticed_however_it_is_spelled_and_wherever_it_is() {
    let many: String = (0..40).map(|index| format!("\"k{index}\":0,")).collect();
    let repeats = |text: &str| Document::parse(text).unwrap().repeated_name().is_some();
    for text in [
        r#"{"a":1,"\u0061":2}"#,
        r#"[{"x":{"a":{},"b":{"c":0},"a":1}}]"#,
        &format!("{{{many}\"k2\":1}}"),
        &format!("{{{many}\"k30\":1}}"),
    ] {
        assert!(repeats(text), "{text}");
    }
    for text in [
        r#"{"a":{"a":1},"b":{"a":1}}"#,
        r#"{"\ud83d":1,"\ud83e":2}"#,
        &format!("{{{many}\"k40\":1}}"),
    ] {
        assert!(!repeats(text), "{text}");
    }
}

#[test]
fn nesting_stops_just_past_the_limit() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(Document::parse(&nested(128)).is_ok());
    assert!(Document::parse(&nested(129)).is_err_and(|error| error.is_limit()));
}

#[test]
fn the_start_of_a_string_is_the_start_of_its_whole_text() {
    let pieces = [
        "a",
        " ",
        "é",
        r"\n",
        r"\\",
        r#"\""#,
        r"\u0041",
        r"\ud83d\ude00",
    ];
    let mut random = fastrand::Rng::with_seed(11);
    for _ in 0..5000 {
        let written: String = (0..random.usize(..60))
            .map(|_| random.choice(pieces).unwrap())
            .collect();
        let quoted: String = format!("\"{written}\"");
        let document = Document::parse(&quoted).unwrap();
        let (whole, bytes) = (document.root().text(), random.usize(..40));
        let start = document.root().text_start(bytes);
        assert!(whole.starts_with(&*start), "{quoted}");
        assert!(start.len() >= bytes.min(whole.len()), "{quoted}");
    }
}
