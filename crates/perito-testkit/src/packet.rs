//! A Testigo proof packet. A test edits it before it is signed, so that the defect is not hidden behind
//! a failed signature check.

use std::ops::RangeInclusive;

use serde_json::{Value, json};

use crate::authority::Authority;
use crate::{Edit, Key, Ledger, base64, dsse, iso, pretty, replace, sha256, unbase64};

#[derive(Clone)]
pub struct Packet(Value);

impl Edit for Packet {
    fn json(&mut self) -> &mut Value {
        &mut self.0
    }
}

impl Packet {
    /// A placeholder. On signing, each copy of it in the statement is replaced by the events' digest.
    pub const DIGEST: &str = "@segment-digest@";

    pub fn of(ledger: &Ledger) -> Self {
        Self::of_range(ledger, 0..=ledger.lines.len() - 1)
    }

    pub fn of_range(ledger: &Ledger, range: RangeInclusive<usize>) -> Self {
        // Lines may hold lone surrogates, which `serde_json` refuses, so only their ends are read.
        let hash = |seq: usize| ledger.lines[seq].rsplit('"').nth(1).unwrap();
        let first = *range.start();
        let head = ledger.lines.len() - 1;
        let events: Vec<_> = ledger.lines[range.clone()]
            .iter()
            .map(|line| json!({ "line": line, "redacted": false }))
            .collect();
        Self(json!({
            "_type": "https://in-toto.io/Statement/v1",
            "subject": [{ "name": "jira:PAY-7", "digest": { "sha256": Self::DIGEST } }],
            "predicateType": "https://github.com/cyl-castillo/testigo/attestation/v0.1",
            "predicate": {
                "caseId": "jira:PAY-7",
                "project": "shop",
                "exportedAtMs": crate::ledger::START_MS + 3_600_000,
                "generator": "perito-testkit/1",
                "range": { "fromSeq": first, "toSeq": range.end(), "prevHashBefore": first.checked_sub(1).map_or("genesis", hash) },
                "ledgerHead": { "seq": head, "hash": hash(head) },
                "redactionCount": 0,
                "events": events,
            },
        }))
    }

    /// The same packet under the draft session-chain profile.
    pub fn as_session_chain(self) -> Self {
        self.set(
            "/predicateType",
            "https://in-toto.io/attestation/session-chain/v0.1",
        )
        .remove("/predicate/exportedAtMs")
        .set("/predicate/exportedAt", "2026-11-03T10:12:00Z")
    }

    /// Adds every optional member that describes the process.
    pub fn with_process_context(self) -> Self {
        let events = self.0["predicate"]["events"].as_array().unwrap().len();
        let [start, end] =
            [0, events - 1].map(|index| iso(self.event(index)["ts"].as_i64().unwrap()));
        let provider = json!({ "harness": { "name": "perito-testkit", "version": "1" }, "agent": { "id": "example-agent" },
            "languageModels": [{ "resolved": "example-model-2" }] });
        self.set("/predicate/provider", provider)
            .set("/predicate/contextArtifacts", json!([{ "tags": ["instructions"], "uri": "AGENTS.md", "digest": { "sha256": sha256(crate::examples::INSTRUCTIONS) } }]))
            .set("/predicate/owner", "payments@example.com")
            .set("/predicate/startTimestamp", start)
            .set("/predicate/endTimestamp", end)
    }

    /// Rewrites the line of the entry at `index`, leaving its hash as it was.
    pub fn edit_line(self, index: usize, edit: impl FnOnce(&str) -> String) -> Self {
        let line = edit(self.line(index));
        self.set(&format!("/predicate/events/{index}/line"), line)
    }

    pub fn replace_in_line(self, index: usize, old: &str, new: &str) -> Self {
        self.edit_line(index, |line| replace(line, old, new))
    }

    pub fn mark_redacted(self, index: usize) -> Self {
        let count = self.0["predicate"]["redactionCount"].as_u64().unwrap() + 1;
        self.set(&format!("/predicate/events/{index}/redacted"), true)
            .set("/predicate/redactionCount", count)
    }

    pub fn redact_secret(self, index: usize, secret: &str) -> Self {
        self.replace_in_line(index, secret, "[REDACTED:api-key]")
            .mark_redacted(index)
    }

    pub fn redact_payload(self, index: usize) -> Self {
        let line = self
            .event(index)
            .set("/payload", json!({ "redacted": "manual" }))
            .to_string();
        self.edit_line(index, |_| line).mark_redacted(index)
    }

    pub fn stub(self, index: usize) -> Self {
        let event = self.event(index);
        let stub = json!({ "seq": event["seq"], "prevHash": event["prevHash"], "hash": event["hash"], "kind": event["kind"] });
        self.set(
            &format!("/predicate/events/{index}"),
            json!({ "stub": stub }),
        )
    }

    pub fn statement(&self) -> Value {
        serde_json::from_str(&self.statement_text()).unwrap()
    }

    pub fn statement_text(&self) -> String {
        self.0.to_string().replace(
            Self::DIGEST,
            &sha256(self.0["predicate"]["events"].to_string()),
        )
    }

    pub fn sign(&self, key: &Key) -> Value {
        Self::wrap(self.statement_text().as_bytes(), key)
    }

    /// The packet's file, signed by the usual sender.
    pub fn file(&self) -> Vec<u8> {
        pretty(&self.sign(&Key::sender()))
    }

    /// Signs any bytes as a packet's payload.
    pub fn wrap(payload: &[u8], key: &Key) -> Value {
        json!({ "format": "testigo-proofpack/v0.1", "envelope": dsse::envelope(dsse::IN_TOTO, payload, &[key]), "publicKey": key.base64() })
    }

    /// Puts this statement in a signed packet, without signing it again.
    pub fn smuggle_into(&self, signed: Value) -> Value {
        signed.set("/envelope/payload", base64(self.statement_text()))
    }

    /// Adds an authority's timestamp to a signed packet.
    pub fn stamp(signed: Value, authority: &Authority) -> Value {
        let signature = unbase64(&signed["envelope"]["signatures"][0]["sig"]);
        let timestamp = json!({ "type": "rfc3161", "tsaUrl": "https://tsa.example.com", "hashAlg": "sha256",
            "messageImprint": sha256(&signature), "token": base64(authority.response(&signature)) });
        signed.set("/timestamp", timestamp)
    }

    fn line(&self, index: usize) -> &str {
        self.0["predicate"]["events"][index]["line"]
            .as_str()
            .unwrap()
    }

    fn event(&self, index: usize) -> Value {
        serde_json::from_str(self.line(index)).unwrap()
    }
}
