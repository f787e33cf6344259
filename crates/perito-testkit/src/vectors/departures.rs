//! Packets as real producers write them, and those on which Perito and upstream differ on purpose.

use serde_json::{Value, json};

use super::testigo::ledger;
use super::{Vector, counted, fails, packet_vector, valid, vector};
use crate::authority::Authority;
use crate::{Edit, Key, Ledger, Packet, base64, pretty, replace, saved, sha256, unbase64};

fn sign(statement: impl AsRef<[u8]>) -> Value {
    Packet::wrap(statement.as_ref(), &Key::published())
}

pub(super) fn serialisation() -> Vec<Vector> {
    let packet = Packet::of(&ledger()).stub(2);
    let text = packet.statement_text();
    let expect = || counted([4, 0, 1]);
    let mut sorted = packet.clone();
    sorted.json().sort_all_objects();
    // These cases give a stub an extra member. It is written in one spelling, while the digest is taken
    // over the spelling that `JSON.stringify` gives it.
    let respelled = |hashed: Value, written: &str| {
        let packet = packet
            .clone()
            .set("/predicate/events/2/stub/extra", hashed.clone());
        sign(replace(
            &packet.statement_text(),
            &hashed.to_string(),
            written,
        ))
    };
    let indexes = respelled(
        json!({ "9": 0, "10": 0, "b": 0, "007": 0, "4294967295": 0 }),
        r#"{"b":0,"10":0,"007":0,"4294967295":0,"9":0}"#,
    );
    let numbers = respelled(
        json!([1, 0, 100, 9_007_199_254_740_992_u64, null, 0.5]),
        "[1.0,-0,1e2,9007199254740993,1e999,5E-1]",
    );
    let escaped = text
        .replace('/', "\\/")
        .replace("Deploy", "\\u0044eploy")
        .replace("\\\"seq\\\"", "\\u0022seq\\u0022");
    let cut_emoji = Ledger::default().event_written_as(
        "prompt",
        "human",
        json!({ "prompt": "cut @" }),
        |line| replace(&line, "@", "\\ud83d"),
    );
    let replaced = Packet::of(&Ledger::default().prompt("caf\u{fffd}")).statement_text();
    let (before, after) = replaced.split_once('\u{fffd}').unwrap();
    let unsorted = packet.clone().set("/predicate/events/2/stub/9", 0);
    vec![
        packet_vector(
            "valid-indented",
            "Signed with an indent of two and a final line end.",
            expect(),
            &sign(pretty(&packet.statement())),
        ),
        packet_vector(
            "valid-sorted-keys",
            "Members sorted at every level.",
            expect(),
            &sign(sorted.statement_text()),
        ),
        packet_vector(
            "valid-escapes",
            "Strings with escapes that JSON.stringify would not write.",
            expect(),
            &sign(escaped),
        ),
        packet_vector(
            "valid-index-keys",
            "Array-index names are hashed first, ascending.",
            expect(),
            &indexes,
        ),
        packet_vector(
            "valid-numbers",
            "Numbers are hashed as JavaScript prints them.",
            expect(),
            &numbers,
        ),
        packet_vector(
            "valid-whole-numbers",
            "2.0 is an integer.",
            expect(),
            &sign(replace(&text, "\"seq\":2,", "\"seq\":2.0,")),
        ),
        packet_vector(
            "valid-lone-surrogate",
            "An emoji cut in half.",
            counted([1, 0, 0]),
            &Packet::of(&cut_emoji).sign(&Key::published()),
        ),
        packet_vector(
            "valid-invalid-utf8",
            "A byte that is not UTF-8 is hashed as U+FFFD.",
            counted([1, 0, 0]),
            &sign([before.as_bytes(), &[0xe9], after.as_bytes()].concat()),
        ),
        packet_vector(
            "invalid-digest-of-written-order",
            "The digest is over the members as written.",
            fails("digest"),
            &sign(unsorted.statement_text()),
        ),
        packet_vector(
            "invalid-payload-bom",
            "The signed payload starts with a byte order mark.",
            fails("payload"),
            &sign(format!("\u{feff}{text}")),
        ),
    ]
}

pub(super) fn packets() -> Vec<Vector> {
    let key = Key::published();
    let packet = Packet::of(&ledger());
    let text = Packet::of(&ledger()).statement_text();
    let signed = packet.sign(&key);
    let actors = Ledger::started()
        .event("verification", "console", json!({}))
        .event("agent_action", "agent:reviewer", json!({}));
    let repeated = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
        replace(&line, "{", r#"{"actor":"agent","#)
    });
    let with_key = |raw: &[u8]| {
        signed
            .clone()
            .set("/publicKey", base64(raw))
            .set("/envelope/signatures/0/keyid", sha256(raw))
    };
    let identity = [&[1][..], &[0; 31]].concat();
    let forged = with_key(&identity).set(
        "/envelope/signatures/0/sig",
        base64([&identity[..], &[0; 32]].concat()),
    );
    let respell = |spell: fn(&str) -> String| {
        [
            "/envelope/payload",
            "/envelope/signatures/0/sig",
            "/publicKey",
        ]
        .iter()
        .fold(signed.clone(), |packet, pointer| {
            packet.set(
                pointer,
                spell(signed.pointer(pointer).unwrap().as_str().unwrap()),
            )
        })
    };
    let with_junk = |pointer: &str| {
        signed.clone().set(
            pointer,
            format!("!{}", signed.pointer(pointer).unwrap().as_str().unwrap()),
        )
    };
    let miscounted = packet
        .clone()
        .redact_payload(1)
        .set("/predicate/redactionCount", 3)
        .set("/predicate/generator", "agent-console/0.48.1");

    let stamped = Packet::stamp(signed.clone(), &Authority::default());
    let mut backdated = unbase64(&stamped["timestamp"]["token"]);
    let year = backdated
        .windows(8)
        .position(|bytes| bytes == b"20261103")
        .unwrap();
    backdated[year + 3] = b'5';
    let imprint = hex::decode(stamped["timestamp"]["messageImprint"].as_str().unwrap()).unwrap();
    let with_status = |status: &str| valid().set("/timestamp", status);
    vec![
        packet_vector(
            "valid-other-actors",
            "Actors besides human, agent and system, as agent-console writes.",
            counted([3, 0, 0]),
            &Packet::of(&actors).sign(&key),
        ),
        vector(
            "invalid-repeated-name-in-packet.proofpack.json",
            "format appears twice.",
            fails("format"),
            replace(&signed.to_string(), "{", r#"{"format":"other","#),
        ),
        packet_vector(
            "invalid-repeated-name-in-statement",
            "project appears twice.",
            fails("payload"),
            &sign(replace(
                &text,
                "\"project\"",
                r#""project":"other","project""#,
            )),
        ),
        packet_vector(
            "invalid-repeated-name-in-line",
            "actor appears twice in a line that is sealed so.",
            fails("entry"),
            &Packet::of(&repeated).sign(&key),
        ),
        packet_vector(
            "invalid-repeated-name-in-redacted-line",
            "actor appears twice in a redacted line.",
            fails("entry"),
            &Packet::of(&repeated).mark_redacted(0).sign(&key),
        ),
        packet_vector(
            "invalid-small-order-key",
            "The identity point, which would verify anything.",
            fails("signature"),
            &forged,
        ),
        packet_vector(
            "invalid-long-key",
            "A byte after the key's 32.",
            fails("signature"),
            &with_key(&[&key.raw()[..], &[0]].concat()),
        ),
        packet_vector(
            "invalid-junk-in-payload",
            "A character outside both base64 alphabets.",
            fails("payload"),
            &with_junk("/envelope/payload"),
        ),
        packet_vector(
            "invalid-junk-in-signature",
            "The same in the signature.",
            fails("signature"),
            &with_junk("/envelope/signatures/0/sig"),
        ),
        packet_vector(
            "valid-url-safe-base64",
            "The URL-safe alphabet, without padding.",
            valid(),
            &respell(saved::url_safe_unpadded),
        ),
        packet_vector(
            "valid-wrapped-base64",
            "Base64 with line breaks.",
            valid(),
            &respell(saved::wrapped),
        ),
        packet_vector(
            "valid-published-key",
            "A verifier should warn that anyone can sign with this key.",
            valid().set("/warning", "testKey"),
            &signed,
        ),
        packet_vector(
            "invalid-old-agent-console-count",
            "The known miscount of agent-console before 0.79.",
            fails("redactionCount"),
            &miscounted.sign(&key),
        ),
        packet_vector(
            "valid-timestamp-verified",
            "A token that chains to the manifest's root.",
            with_status("verified"),
            &stamped,
        ),
        packet_vector(
            "valid-timestamp-look-alike",
            "A root of the same name, with another key.",
            with_status("declared"),
            &Packet::stamp(signed.clone(), &Authority::from_seed([4; 32])),
        ),
        packet_vector(
            "valid-timestamp-backdated",
            "The token's time was edited.",
            with_status("invalid"),
            &stamped.clone().set("/timestamp/token", base64(backdated)),
        ),
        packet_vector(
            "valid-timestamp-bare-imprint",
            "The token is just the imprint's 32 bytes.",
            with_status("invalid"),
            &stamped.set("/timestamp/token", base64(imprint)),
        ),
    ]
}
