//! One vector for each case of upstream's Testigo and session-chain suites, under the same name.

use serde_json::{Value, json};

use super::{Vector, counted, fails, packet_vector};
use crate::authority::Authority;
use crate::{Edit, Key, Ledger, Packet, base64, dsse, iso, replace, sha256, unbase64};

const SECRET: &str = "sk-example-0000-not-a-real-key";

/// Five events: a prompt with a secret in it, a call, its result, the turn's end and a snapshot.
pub(super) fn ledger() -> Ledger {
    Ledger::default()
        .prompt(&format!("Deploy with {SECRET}"))
        .bash("make deploy")
        .printed("ok")
        .says("Deployed.")
        .event("snapshot", "system", json!({ "commitSha": "5f0c3a9" }))
}

#[derive(Clone, Copy, PartialEq)]
enum Suites {
    Testigo,
    SessionChain,
    Both,
}

pub(super) fn vectors(is_session_chain: bool) -> Vec<Vector> {
    let mut cases = Cases {
        is_session_chain,
        vectors: Vec::new(),
    };
    cases.valid();
    cases.signatures_and_timestamps();
    cases.statement();
    cases.range();
    cases.entries();
    cases.chain_and_context();
    cases.session_chain();
    cases.vectors
}

struct Cases {
    is_session_chain: bool,
    vectors: Vec<Vector>,
}

use Suites::{Both, SessionChain, Testigo};

impl Cases {
    fn packet(&self, ledger: &Ledger, range: std::ops::RangeInclusive<usize>) -> Packet {
        let packet = Packet::of_range(ledger, range);
        if self.is_session_chain {
            packet.as_session_chain()
        } else {
            packet
        }
    }

    fn of(&self, ledger: &Ledger) -> Packet {
        self.packet(ledger, 0..=ledger.lines.len() - 1)
    }

    fn whole(&self) -> Packet {
        self.of(&ledger())
    }

    /// Entry 0 is redacted by pattern and entry 1 by hand; entry 2 is a stub.
    fn withholding(&self) -> Packet {
        self.whole()
            .redact_secret(0, SECRET)
            .redact_payload(1)
            .stub(2)
    }

    fn add_signed(
        &mut self,
        suites: Suites,
        name: &str,
        description: &str,
        mut expect: Value,
        signed: Value,
    ) {
        if expect["valid"] == true && expect.get("timestamp").is_none() {
            expect = expect.set("/timestamp", "none");
        }
        if suites == Both || (suites == SessionChain) == self.is_session_chain {
            let prefix = if self.is_session_chain { "sc-" } else { "" };
            self.vectors.push(packet_vector(
                &format!("{prefix}{name}"),
                description,
                expect,
                &signed,
            ));
        }
    }

    fn add(
        &mut self,
        suites: Suites,
        name: &str,
        description: &str,
        expect: Value,
        packet: Packet,
    ) {
        self.add_signed(
            suites,
            name,
            description,
            expect,
            packet.sign(&Key::published()),
        );
    }

    /// The whole ledger with one member of its statement set.
    fn spoil(
        &mut self,
        suites: Suites,
        name: &str,
        code: &str,
        pointer: &str,
        value: impl Into<Value>,
    ) {
        let value = value.into();
        self.add(
            suites,
            name,
            &format!("{pointer} is {value}."),
            fails(code),
            self.whole().set(pointer, value.clone()),
        );
    }

    /// The whole ledger with one member of its statement left out. It must exist under either profile.
    fn omit(&mut self, suites: Suites, name: &str, code: &str, pointer: &str) {
        self.add(
            suites,
            name,
            &format!("{pointer} is absent."),
            fails(code),
            self.whole().set(pointer, 0).remove(pointer),
        );
    }

    fn valid(&mut self) {
        let all = || counted([5, 0, 0]);
        let one = || counted([1, 0, 0]);
        self.add(
            Both,
            "valid-minimal",
            "A whole ledger.",
            all(),
            self.whole(),
        );
        self.add(
            Both,
            "valid-redacted-stub",
            "An automatic and a manual redaction, and a stub.",
            counted([2, 2, 1]),
            self.withholding(),
        );
        let unknown = Ledger::started()
            .event("weather_report", "system", json!({ "sky": "clear" }))
            .says("Done.");
        self.add(
            Testigo,
            "valid-unknown-kind",
            "An invented kind.",
            counted([3, 0, 0]),
            self.of(&unknown),
        );
        let spaced = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
            replace(&line, r#""hash":""}"#, "\"hash\" : \"\" } \t")
        });
        self.add(
            Testigo,
            "valid-hash-whitespace",
            "Sealed with space round the hash and after the brace.",
            one(),
            self.of(&spaced),
        );
        let nested = Ledger::default().prompt_with(
            json!({ "hash": sha256("a"), "text": "\"hash\":\"\"}", "inner": { "hash": "" } }),
        );
        self.add(
            Testigo,
            "valid-payload-hash",
            "Members named hash inside the payload.",
            one(),
            self.of(&nested),
        );
        self.add(
            Both,
            "valid-process-context",
            "Every optional member on the process.",
            all(),
            self.whole().with_process_context(),
        );
        let commitment = |source| json!({ "source": source, "uri": "session.jsonl", "sha256": sha256(source), "bytes": 34 });
        let external = Ledger::started()
            .printed("ok")
            .event(
                "external_evidence",
                "system",
                commitment("claude-code-transcript"),
            )
            .says("Done.")
            .event("external_evidence", "system", commitment("file"));
        self.add(
            Testigo,
            "valid-external-evidence",
            "Two commitments to other files.",
            all(),
            self.of(&external),
        );
        let outcomes = Ledger::started()
            .printed("1 failing")
            .check_run("npm test", "failed")
            .printed("2 passing")
            .check_run("npm test", "passed")
            .commit(crate::dunstan::HEAD, "Fix", &["src/a.ts"])
            .says("Done.");
        self.add(
            Testigo,
            "valid-outcome-events",
            "A failed check, a passed one and a commit.",
            counted([7, 0, 0]),
            self.of(&outcomes),
        );
        let extended = Ledger::default().event_written_as("prompt", "human", json!({}), |line| {
            replace(&line, "{", r#"{"extra":1,"#)
        });
        let extended = self
            .of(&extended)
            .set("/extra", 1)
            .set("/predicate/extra", 1)
            .set("/predicate/range/extra", 1);
        self.add(
            Both,
            "valid-additive-fields",
            "Unknown members in the statement, predicate, range and line.",
            one(),
            extended,
        );
        self.add(
            Both,
            "valid-partial-range",
            "Events 2 to 4.",
            counted([3, 0, 0]),
            self.packet(&ledger(), 2..=4),
        );
        self.add(
            Both,
            "valid-single-event",
            "Event 2 alone.",
            one(),
            self.packet(&ledger(), 2..=2),
        );
        self.add(
            Both,
            "valid-all-stubs",
            "No content at all.",
            counted([0, 0, 5]),
            (0..5).fold(self.whole(), Packet::stub),
        );
        let old_stub = self.whole().stub(2).remove("/predicate/events/2/stub/kind");
        self.add(
            Both,
            "valid-legacy-stub",
            "A stub without a kind.",
            counted([4, 0, 1]),
            old_stub,
        );
        let uncounted = self.whole().remove("/predicate/redactionCount");
        self.add(
            Testigo,
            "valid-legacy-no-redaction-count",
            "No count, and nothing redacted.",
            all(),
            uncounted,
        );
    }

    fn signatures_and_timestamps(&mut self) {
        let key = Key::published();
        let signed = self.whole().sign(&key);
        let with_status = |status: &str| counted([5, 0, 0]).set("/timestamp", status);
        let stamped = Packet::stamp(signed.clone(), &Authority::default());
        let other = Packet::stamp(self.withholding().sign(&key), &Authority::default());
        let mut damaged = unbase64(&signed["envelope"]["signatures"][0]["sig"]);
        damaged[40] ^= 1;
        let repeated = ledger().event("snapshot", "system", json!({ "commitSha": "5f0c3a9" }));
        let reordered = self.whole().replace_in_line(
            1,
            r#""kind":"tool_call","termId":"t-1""#,
            r#""termId":"t-1","kind":"tool_call""#,
        );
        let cases = [
            (
                "valid-timestamped",
                "A token from an authority that nobody named.",
                with_status("declared"),
                stamped.clone(),
            ),
            (
                "valid-timestamp-stripped",
                "The same without it.",
                with_status("none"),
                signed.clone(),
            ),
            (
                "invalid-timestamp",
                "A wrong imprint, which leaves the packet valid.",
                with_status("mismatch"),
                stamped.set("/timestamp/messageImprint", sha256("other")),
            ),
            (
                "invalid-timestamp-transplant",
                "Another packet's timestamp.",
                with_status("mismatch"),
                signed.clone().set("/timestamp", other["timestamp"].clone()),
            ),
            (
                "invalid-format",
                "Another format string.",
                fails("format"),
                signed.clone().set("/format", "testigo-proofpack/v9.9"),
            ),
            (
                "invalid-keyid",
                "The id is not the key's.",
                fails("keyid"),
                signed
                    .clone()
                    .set("/envelope/signatures/0/keyid", sha256("other")),
            ),
            (
                "invalid-signature",
                "A damaged signature.",
                fails("signature"),
                signed
                    .clone()
                    .set("/envelope/signatures/0/sig", base64(damaged)),
            ),
            (
                "invalid-injected-event-signature",
                "An event added and the chain repaired, under the old signature.",
                fails("signature"),
                self.of(&ledger().prompt("More."))
                    .smuggle_into(signed.clone()),
            ),
            (
                "invalid-duplicated-entry-signature",
                "An event repeated, likewise.",
                fails("signature"),
                self.of(&repeated).smuggle_into(signed.clone()),
            ),
            (
                "invalid-reserialized-line-signature",
                "A line's members reordered, under the old signature.",
                fails("signature"),
                reordered.smuggle_into(signed.clone()),
            ),
        ];
        for (name, description, expect, packet) in cases {
            self.add_signed(Testigo, name, description, expect, packet);
        }
        let plain_json = dsse::envelope(
            "application/json",
            self.whole().statement_text().as_bytes(),
            &[&key],
        );
        self.add_signed(
            Both,
            "invalid-payload-type",
            "Signed as application/json.",
            fails("payloadType"),
            signed.set("/envelope", plain_json),
        );
    }

    fn statement(&mut self) {
        self.spoil(
            Both,
            "invalid-statement-type",
            "statementType",
            "/_type",
            "https://in-toto.io/Statement/v0.1",
        );
        self.spoil(
            Both,
            "invalid-unknown-predicate-type",
            "predicateType",
            "/predicateType",
            "https://example.com/other/v1",
        );
        self.spoil(
            Testigo,
            "invalid-session-chain-profile",
            "predicateType",
            "/predicateType",
            "https://in-toto.io/attestation/session-chain/v0.1",
        );
        self.spoil(
            Both,
            "invalid-predicate-null",
            "predicate",
            "/predicate",
            Value::Null,
        );
        self.spoil(
            Both,
            "invalid-project-type",
            "predicate",
            "/predicate/project",
            7,
        );
        self.spoil(
            Both,
            "invalid-generator-type",
            "predicate",
            "/predicate/generator",
            Value::Null,
        );
        self.omit(
            Testigo,
            "invalid-missing-project",
            "predicate",
            "/predicate/project",
        );
        self.omit(
            Testigo,
            "invalid-missing-generator",
            "predicate",
            "/predicate/generator",
        );
        self.omit(
            Testigo,
            "invalid-missing-exportedAtMs",
            "predicate",
            "/predicate/exportedAtMs",
        );
        self.spoil(
            Testigo,
            "invalid-exported-at-ms-type",
            "predicate",
            "/predicate/exportedAtMs",
            "1793700720000",
        );
        self.spoil(
            Both,
            "invalid-redaction-count-type",
            "redactionCount",
            "/predicate/redactionCount",
            "0",
        );
        self.spoil(
            Both,
            "invalid-subject-empty",
            "subject",
            "/subject",
            json!([]),
        );
        self.spoil(
            Both,
            "invalid-events-type",
            "events",
            "/predicate/events",
            json!({}),
        );
    }

    fn range(&mut self) {
        self.omit(Both, "invalid-range-missing", "range", "/predicate/range");
        self.spoil(
            Both,
            "invalid-range-type",
            "range",
            "/predicate/range/fromSeq",
            "0",
        );
        self.spoil(
            Both,
            "invalid-range-start",
            "range",
            "/predicate/range/fromSeq",
            1,
        );
        self.spoil(
            Both,
            "invalid-range-end",
            "range",
            "/predicate/range/toSeq",
            9,
        );
        self.spoil(
            Both,
            "invalid-range-reversed",
            "range",
            "/predicate/range/fromSeq",
            5,
        );
        self.spoil(
            Both,
            "invalid-range-genesis",
            "range",
            "/predicate/range/prevHashBefore",
            sha256("other"),
        );
        let from_genesis = self
            .packet(&ledger(), 2..=4)
            .set("/predicate/range/prevHashBefore", "genesis");
        self.add(
            Both,
            "invalid-partial-range-genesis",
            "Starts at 2 from genesis.",
            fails("range"),
            from_genesis,
        );
        let huge = self
            .packet(&ledger(), 2..=2)
            .set("/predicate/range/fromSeq", 1_u64 << 53)
            .set("/predicate/range/toSeq", 1_u64 << 53);
        self.add(
            Both,
            "invalid-range-unsafe-integer",
            "Both bounds are 2^53.",
            fails("range"),
            huge,
        );
        self.spoil(
            Both,
            "invalid-empty-events",
            "range",
            "/predicate/events",
            json!([]),
        );
    }

    fn entries(&mut self) {
        self.spoil(
            Both,
            "invalid-entry-null",
            "entry",
            "/predicate/events/2",
            Value::Null,
        );
        self.spoil(
            Both,
            "invalid-entry-ambiguous",
            "entry",
            "/predicate/events/2/stub",
            json!({}),
        );
        self.omit(
            Both,
            "invalid-entry-redacted-missing",
            "entry",
            "/predicate/events/2/redacted",
        );
        self.spoil(
            Both,
            "invalid-entry-redacted-type",
            "entry",
            "/predicate/events/2/redacted",
            "false",
        );
        for (name, seq) in [
            ("full", "3"),
            ("type", "\"2\""),
            ("negative", "-1"),
            ("fraction", "2.5"),
        ] {
            let packet = self
                .whole()
                .replace_in_line(2, "\"seq\":2", &format!("\"seq\":{seq}"));
            self.add(
                Both,
                &format!("invalid-sequence-{name}"),
                &format!("A full line has {seq} for 2."),
                fails("sequence"),
                packet,
            );
        }
        let redacted = self
            .withholding()
            .replace_in_line(1, "\"seq\":1", "\"seq\":9");
        self.add(
            Both,
            "invalid-sequence-redacted",
            "A redacted line has 9 for 1.",
            fails("sequence"),
            redacted,
        );
        self.add(
            Both,
            "invalid-sequence-stub",
            "A stub has 3 for 2.",
            fails("sequence"),
            self.withholding().set("/predicate/events/2/stub/seq", 3),
        );
    }

    fn chain_and_context(&mut self) {
        self.spoil(
            Testigo,
            "invalid-digest",
            "digest",
            "/subject/0/digest/sha256",
            sha256("other"),
        );
        let unlinked = self
            .withholding()
            .set("/predicate/events/2/stub/prevHash", sha256("other"));
        self.add(
            Both,
            "invalid-linkage",
            "A stub's prevHash is wrong.",
            fails("linkage"),
            unlinked,
        );
        self.add(
            Testigo,
            "invalid-content-hash",
            "A line edited, its hash kept.",
            fails("contentHash"),
            self.whole().replace_in_line(1, "deploy", "test"),
        );
        let endings = [
            ("invalid-member-after-hash", r#","extra":1}"#),
            ("invalid-payload-after-hash", r#","payload":{}}"#),
            (
                "invalid-escaped-payload-after-hash",
                r#","\u0070ayload":{}}"#,
            ),
            ("invalid-hash-trailing-whitespace", "} \t"),
        ];
        for (name, ending) in endings {
            let packet = self.whole().edit_line(1, |line| {
                format!("{}{ending}", line.strip_suffix('}').unwrap())
            });
            self.add(
                Testigo,
                name,
                &format!("After sealing, a line is made to end in {ending:?}."),
                fails("contentHash"),
                packet,
            );
        }
        let overcounted = self.withholding().set("/predicate/redactionCount", 3);
        let uncounted = self.withholding().remove("/predicate/redactionCount");
        self.add(
            Both,
            "invalid-redaction-count",
            "3 for 2: the stub is counted.",
            fails("redactionCount"),
            overcounted,
        );
        self.add(
            Testigo,
            "invalid-missing-nonzero-redaction-count",
            "No count, and two redacted.",
            fails("redactionCount"),
            uncounted,
        );
        let context = self.whole().with_process_context();
        let late = iso(ledger().event_at(0)["ts"].as_i64().unwrap() + 1000);
        self.add(
            Testigo,
            "invalid-process-context-shape",
            "The harness has no name.",
            fails("processContext"),
            context.clone().remove("/predicate/provider/harness/name"),
        );
        self.add(
            Both,
            "invalid-context-artifact-both",
            "A uri and an empty data.",
            fails("processContext"),
            context
                .clone()
                .set("/predicate/contextArtifacts/0/data", ""),
        );
        self.add(
            Testigo,
            "invalid-timestamp-window",
            "The start is a second late.",
            fails("timestamps"),
            context.set("/predicate/startTimestamp", late),
        );
    }

    fn session_chain(&mut self) {
        let bare = ["project", "generator", "caseId", "ledgerHead"]
            .iter()
            .fold(self.whole(), |packet, name| {
                packet.remove(&format!("/predicate/{name}"))
            });
        self.add(
            SessionChain,
            "valid-optional-metadata-absent",
            "No project, generator, case or head.",
            counted([5, 0, 0]),
            bare,
        );
        let descriptor =
            |name, digest: &str| json!({ "name": name, "digest": { "sha256": digest } });
        let with_artifact = self
            .whole()
            .set("/subject/0", descriptor("app.tar.gz", &sha256("app")))
            .set("/predicate/evidence", descriptor("session", Packet::DIGEST));
        self.add(
            SessionChain,
            "valid-artifact-evidence",
            "An artifact as the subject; the digest is in evidence.",
            counted([5, 0, 0]),
            with_artifact.clone(),
        );
        self.spoil(
            SessionChain,
            "invalid-predicate-type",
            "predicateType",
            "/predicateType",
            "https://github.com/cyl-castillo/testigo/attestation/v0.1",
        );
        let in_millis = self
            .whole()
            .set("/predicate/exportedAt", 0)
            .remove("/predicate/exportedAt")
            .set("/predicate/exportedAtMs", 1_793_700_720_000_u64);
        self.add(
            SessionChain,
            "invalid-exported-at",
            "Only exportedAtMs is given.",
            fails("exportedAt"),
            in_millis,
        );
        self.spoil(
            SessionChain,
            "invalid-exported-at-calendar",
            "exportedAt",
            "/predicate/exportedAt",
            "2026-02-30T10:00:00Z",
        );
        self.omit(
            SessionChain,
            "invalid-missing-redaction-count",
            "redactionCount",
            "/predicate/redactionCount",
        );
        let wrong = with_artifact
            .clone()
            .set("/predicate/evidence/digest/sha256", sha256("other"));
        self.add(
            SessionChain,
            "invalid-evidence-digest",
            "The digest in evidence is wrong.",
            fails("digest"),
            wrong,
        );
        let repeated = with_artifact.set("/subject/-", descriptor("session", &sha256("other")));
        self.add(
            SessionChain,
            "invalid-repeated-segment-digest",
            "A subject named like the evidence has another digest.",
            fails("digest"),
            repeated,
        );
    }
}
