//! Vectors for ledgers, receipts, records and plain envelopes.

use serde_json::{Value, json};

use super::testigo::ledger;
use super::{Vector, counted, fails, left_open, valid, vector};
use crate::dunstan::{Record, canonical, digest};
use crate::proctor::{self, Run, rechain, rescore};
use crate::{Edit, Key, Ledger, Packet, base64, dsse, pretty, replace, sha256};

fn outcome(outcome: &str) -> Value {
    valid().set("/outcome", outcome)
}

pub(super) fn ledgers() -> Vec<Vector> {
    let lines = ledger().lines;
    let text = ledger().text();
    let vector = |name, description, expect, text: String| {
        vector(&format!("{name}.jsonl"), description, expect, text)
    };
    let sealed_with_cr =
        Ledger::default().event_written_as("prompt", "human", json!({}), |line| line + "\r");
    let repeated = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
        replace(&line, "{", r#"{"actor":"agent","#)
    });
    let torn = &lines[4][..40];
    vec![
        vector("valid", "Five events.", counted([5, 0, 0]), text.clone()),
        vector(
            "valid-crlf",
            "CRLF line ends, added after sealing.",
            counted([5, 0, 0]),
            text.replace('\n', "\r\n"),
        ),
        vector(
            "valid-sealed-with-cr",
            "A CR that is part of the hashed text.",
            counted([1, 0, 0]),
            sealed_with_cr.text(),
        ),
        vector(
            "valid-no-final-line-end",
            "A whole last event without its line end.",
            counted([5, 0, 0]),
            text.trim_end().into(),
        ),
        vector(
            "valid-torn-tail",
            "An unfinished last line.",
            counted([5, 0, 0]).set("/warning", "tornTail"),
            format!("{text}{torn}"),
        ),
        vector(
            "invalid-damaged-last-line",
            "An unparseable last line that has its line end.",
            fails("entry"),
            format!("{text}{torn}\n"),
        ),
        vector(
            "invalid-damaged-first-line",
            "An unparseable first line.",
            fails("entry"),
            replace(&text, &lines[0], torn),
        ),
        vector(
            "invalid-two-crs",
            "Only one final CR may be dropped.",
            fails("contentHash"),
            text.replace('\n', "\r\r\n"),
        ),
        vector(
            "invalid-missing-event",
            "Event 2 is taken out.",
            fails("sequence"),
            replace(&text, &lines[2], ""),
        ),
        vector(
            "invalid-spliced",
            "Event 1 comes from another ledger.",
            fails("linkage"),
            replace(&text, &lines[1], &Ledger::started().bash("ls").lines[1]),
        ),
        vector(
            "invalid-edited",
            "A command is edited.",
            fails("contentHash"),
            replace(&text, "make deploy", "make test"),
        ),
        vector(
            "invalid-repeated-name",
            "actor appears twice in a line.",
            fails("entry"),
            repeated.text(),
        ),
    ]
}

pub(super) fn receipts() -> Vec<Vector> {
    let key = Key::published();
    let vector_of = |name, description, expect, receipt: Value| {
        vector(
            &format!("{name}.receipt.json"),
            description,
            expect,
            pretty(&receipt),
        )
    };
    let honest = || Run::honest().receipt();
    let washed = || Run::green_washed().receipt();
    let odd_names = [
        "10",
        "9",
        "007",
        "notes",
        "notes (1)",
        "\u{1f600}",
        "\u{ff5e}",
    ]
    .iter()
    .fold(Run::honest(), |run, name| run.file(name, None, Some(name)));
    let cut_emoji = replace(&honest().to_string(), "See the evidence.", "\\ude80 cut");
    let cut_emoji = format!(
        "{},\"signed\":{}}}",
        cut_emoji.strip_suffix('}').unwrap(),
        proctor::signature_on(&cut_emoji, &key)
    );
    let signed = proctor::sign(honest(), &key);
    vec![
        vector_of(
            "valid-unsigned",
            "Passing work, unsigned.",
            outcome("pass"),
            honest(),
        ),
        vector_of(
            "valid-signed",
            "Passing work, signed.",
            outcome("pass"),
            signed.clone(),
        ),
        vector_of(
            "valid-failed-work",
            "An honest receipt of failed work.",
            outcome("fail"),
            washed(),
        ),
        vector_of(
            "valid-odd-file-names",
            "Digit-only names, and names that sort differently in UTF-16.",
            outcome("pass"),
            proctor::sign(odd_names.receipt(), &key),
        ),
        vector(
            "valid-lone-surrogate.receipt.json",
            "A lone surrogate under the signature.",
            outcome("pass"),
            cut_emoji,
        ),
        vector_of(
            "invalid-signature",
            "An unchained member is edited after signing.",
            fails("signature"),
            signed.set("/createdAt", "2026-01-01T00:00:00.000Z"),
        ),
        vector_of(
            "invalid-chain",
            "A diff is edited.",
            fails("chain"),
            honest().set("/ledger/mutations/0/diff", ""),
        ),
        vector(
            "invalid-repeated-name.receipt.json",
            "status appears twice.",
            fails("format"),
            replace(&washed().to_string(), "{", r#"{"status":"PASSED","#),
        ),
        vector_of(
            "invalid-transcript-hash",
            "The transcript is edited and the chain rebuilt.",
            fails("transcriptHash"),
            rechain(honest().set("/ledger/transcript", "24 passed")),
        ),
        vector_of(
            "invalid-exit-code",
            "One copy of the exit code is edited.",
            fails("consistency"),
            Run {
                exit_code: 1,
                ..Run::printing("")
            }
            .receipt()
            .set("/ledger/exitCode", 0),
        ),
        vector_of(
            "invalid-snapshot",
            "A file is taken out of a snapshot.",
            fails("snapshots"),
            washed().remove("/ledger/before/files/tests~1test_rounding.py"),
        ),
        vector_of(
            "invalid-mutations",
            "A deletion is taken out and the chain rebuilt.",
            fails("mutations"),
            rechain(washed().remove("/ledger/mutations/1")),
        ),
        vector_of(
            "invalid-tests",
            "A filter is taken out of a test result.",
            fails("tests"),
            washed().remove("/ledger/tests/0/filter"),
        ),
        vector_of(
            "invalid-git-operations",
            "A git operation is called normal.",
            fails("gitOperations"),
            washed().set("/ledger/gitOperations/0/risk", "normal"),
        ),
        vector_of(
            "invalid-claim-verdict",
            "A verdict is edited and the score worked out again.",
            fails("claims"),
            rescore(washed().set("/claims/0/verdict", "PROVEN")),
        ),
        vector_of(
            "invalid-findings",
            "A finding is taken out and the score worked out again.",
            fails("findings"),
            rescore(washed().remove("/findings/1")),
        ),
        vector_of(
            "invalid-score",
            "The score is edited.",
            fails("score"),
            washed().set("/integrity/score", 100),
        ),
        vector_of(
            "invalid-status",
            "The status is edited.",
            fails("status"),
            washed().set("/status", "PASSED"),
        ),
        vector_of(
            "unchecked-other-version",
            "An unknown version, whose score differs.",
            left_open(),
            washed()
                .set("/tool/version", "0.9.0")
                .set("/integrity/score", 100),
        ),
        vector_of(
            "unchecked-other-schema",
            "An unknown schema.",
            left_open(),
            honest().set("/schemaVersion", 2),
        ),
    ]
}

pub(super) fn records() -> Vec<Vector> {
    let key = Key::published();
    let vector_of = |name, description, expect, record: Value| {
        vector(
            &format!("{name}.json"),
            description,
            expect,
            pretty(&record),
        )
    };
    let with_signature = |vector: Vector, signature: &str| Vector {
        signature: Some(signature.into()),
        ..vector
    };
    let passing = || Record::typical(true);
    let failing = || Record::typical(false);
    let (signed, signature) = passing().signed(&key);
    let hosted =
        json!({ "record": String::from_utf8(canonical(&signed)).unwrap(), "signature": signature });
    let whitewashed = failing()
        .set(
            "/claims/3",
            passing().statement()["predicate"]["claims"][3].clone(),
        )
        .statement();
    let draft = passing()
        .variant("v0.2-draft", "0.2.0-draft")
        .set("/advisory", json!({ "advisories": [] }));
    vec![
        vector_of(
            "valid-pass",
            "Every claim is borne out.",
            outcome("pass"),
            passing().statement(),
        ),
        vector_of(
            "valid-fail",
            "An honest record of a false claim.",
            outcome("fail"),
            failing().statement(),
        ),
        vector_of(
            "valid-block-missing",
            "The report had no block.",
            outcome("unverifiable"),
            passing().without_block("missing", json!({})).statement(),
        ),
        vector_of(
            "valid-first-revision",
            "Revision 0.1.0.",
            outcome("pass"),
            Record::minimal(0).statement(),
        ),
        vector_of(
            "valid-gitlab",
            "The GitLab profile.",
            outcome("pass"),
            passing()
                .on_gitlab("v0.1-gitlab", "0.1.13-gitlab-0.1")
                .statement(),
        ),
        vector_of(
            "valid-draft",
            "Draft 0.2, with advisories.",
            outcome("pass").set("/warning", "draft"),
            draft.statement(),
        ),
        with_signature(
            vector(
                "valid-signed.json",
                "Signed, in its canonical bytes.",
                outcome("pass"),
                canonical(&signed),
            ),
            &signature,
        ),
        with_signature(
            vector(
                "valid-signed-resaved.json",
                "Signed, then saved with a byte order mark and an indent.",
                outcome("pass"),
                [b"\xef\xbb\xbf".to_vec(), pretty(&signed)].concat(),
            ),
            &signature,
        ),
        vector_of(
            "valid-hosted",
            "The hosted service's response.",
            outcome("pass"),
            hosted,
        ),
        with_signature(
            vector_of(
                "invalid-signature",
                "A member that no digest covers is edited.",
                fails("signature"),
                signed.clone().set("/predicate/rerun/online", "other"),
            ),
            &signature,
        ),
        with_signature(
            vector_of(
                "invalid-namespace",
                "Signed for git.",
                fails("signature"),
                signed.clone(),
            ),
            &key.ssh_signature("git", &canonical(&signed)),
        ),
        with_signature(
            vector_of(
                "invalid-unsigned-with-signature",
                "It says that it is unsigned.",
                fails("signature"),
                passing().statement(),
            ),
            &signature,
        ),
        vector(
            "invalid-repeated-name.json",
            "verdict appears twice.",
            fails("format"),
            replace(
                &failing().statement().to_string(),
                "\"spec\"",
                r#""verdict":"pass","spec""#,
            ),
        ),
        vector(
            "invalid-lone-surrogate.json",
            "Dunstan's JSON forbids it.",
            fails("format"),
            replace(&passing().statement().to_string(), "report.md", "\\ud83d"),
        ),
        vector_of(
            "invalid-shape",
            "An unknown member.",
            fails("shape"),
            passing().set("/extra", 1).statement(),
        ),
        vector_of(
            "invalid-block-digest",
            "The block is edited.",
            fails("blockDigest"),
            failing()
                .statement()
                .set("/predicate/block/value/checks/allSucceeded", false),
        ),
        vector_of(
            "invalid-pull-request",
            "It names another pull request than its snapshot.",
            fails("pullRequest"),
            passing().set("/subject/pullRequest", 43).statement(),
        ),
        vector_of(
            "invalid-subject",
            "The subject is another commit.",
            fails("subject"),
            passing()
                .statement()
                .set("/subject/0/digest/gitCommit", crate::dunstan::MERGE),
        ),
        vector_of(
            "invalid-rows",
            "A failing row is made to pass, and the digests repaired.",
            fails("claims"),
            whitewashed,
        ),
        vector_of(
            "invalid-verdict",
            "The verdict is edited.",
            fails("verdict"),
            failing().statement().set("/predicate/verdict", "pass"),
        ),
        vector_of(
            "invalid-claims-digest",
            "The rows' digest is wrong.",
            fails("claimsDigest"),
            passing()
                .statement()
                .set("/predicate/digests/claims", digest(&json!([]))),
        ),
        vector_of(
            "invalid-evidence-digest",
            "The snapshot is edited.",
            fails("evidenceDigest"),
            passing()
                .statement()
                .set("/predicate/evidence/checkRuns/runs/0/name", "build"),
        ),
        vector_of(
            "unchecked-newer-revision",
            "Revision 0.1.14.",
            left_open(),
            Record::minimal(14).statement(),
        ),
        vector_of(
            "unchecked-other-version",
            "Version 1.",
            left_open(),
            passing().variant("v1", "1.0.0").statement(),
        ),
    ]
}

pub(super) fn envelopes() -> Vec<Vector> {
    let key = Key::published();
    let stranger = Key::stranger();
    let vector_of = |name, description, expect, envelope: Value| {
        vector(
            &format!("{name}.json"),
            description,
            expect,
            pretty(&envelope),
        )
    };
    let statement = dsse::provenance("app.tar.gz", b"app");
    let text = statement.to_string();
    let signed = dsse::sign(&statement, &key);
    let packet = Packet::of(&ledger());
    let newer = packet.clone().set(
        "/predicateType",
        "https://github.com/cyl-castillo/testigo/attestation/v0.9",
    );
    vec![
        vector_of("valid", "A provenance statement.", valid(), signed.clone()),
        vector_of(
            "valid-second-signature",
            "The named key's signature is the second.",
            valid(),
            dsse::envelope(dsse::IN_TOTO, text.as_bytes(), &[&stranger, &key]),
        ),
        vector_of(
            "valid-wrong-keyid",
            "keyid is only a hint.",
            valid(),
            signed.clone().set("/signatures/0/keyid", sha256("other")),
        ),
        vector_of(
            "valid-opaque-payload",
            "A payload that is not JSON.",
            valid(),
            dsse::envelope("text/plain", b"hello \xff", &[&key]),
        ),
        vector_of(
            "valid-testigo-statement",
            "A Testigo statement.",
            counted([5, 0, 0]),
            dsse::sign(&packet.statement(), &key),
        ),
        vector_of(
            "valid-dunstan-statement",
            "A Dunstan statement of failed work.",
            outcome("fail"),
            dsse::sign(&Record::typical(false).statement(), &key),
        ),
        vector_of(
            "untrusted-other-key",
            "Signed by another key, under the named key's id.",
            left_open(),
            dsse::sign(&statement, &stranger).set("/signatures/0/keyid", key.id()),
        ),
        vector_of(
            "untrusted-edited-payload",
            "The payload is edited.",
            left_open(),
            signed
                .clone()
                .set("/payload", base64(replace(&text, "app", "bad"))),
        ),
        vector_of(
            "untrusted-edited-type",
            "The payload type is edited.",
            left_open(),
            signed.clone().set("/payloadType", "application/json"),
        ),
        vector_of(
            "invalid-no-signature",
            "The signatures are taken off.",
            fails("signature"),
            signed.set("/signatures", json!([])),
        ),
        vector_of(
            "invalid-repeated-name",
            "subject appears twice.",
            fails("payload"),
            dsse::envelope(
                dsse::IN_TOTO,
                replace(&text, "{", r#"{"subject":[],"#).as_bytes(),
                &[&key],
            ),
        ),
        vector_of(
            "invalid-testigo-statement",
            "A Testigo statement with an edited line.",
            fails("contentHash"),
            dsse::sign(
                &packet
                    .clone()
                    .replace_in_line(1, "deploy", "test")
                    .statement(),
                &key,
            ),
        ),
        vector_of(
            "invalid-testigo-payload-type",
            "A Testigo statement under another type.",
            fails("payloadType"),
            dsse::envelope("text/plain", packet.statement_text().as_bytes(), &[&key]),
        ),
        vector_of(
            "invalid-dunstan-statement",
            "A Dunstan statement with an edited verdict.",
            fails("verdict"),
            dsse::sign(
                &Record::typical(false)
                    .statement()
                    .set("/predicate/verdict", "pass"),
                &key,
            ),
        ),
        vector_of(
            "unchecked-newer-testigo",
            "An unknown version of Testigo's predicate.",
            left_open(),
            dsse::sign(&newer.statement(), &key),
        ),
    ]
}
