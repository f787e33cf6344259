//! Dunstan records. Digests and the verdict are computed; each test writes its rows by hand, so that
//! they do not depend on Perito's own rules.

use serde_json::{Value, json};

use crate::{Edit, Key, sha256};

pub const REPOSITORY: &str = "example-org/shop";
pub const HEAD: &str = "7d3f1b9a5c2e8d4f6a0b1c3e5d7f9a2b4c6e8d0f";
pub const MERGE: &str = "c1a5e9d3b7f2a6c0e4d8b2f6a0c4e8d2b6f0a4c8";
pub const MERGED_AT: &str = "2026-11-03T11:00:00Z";
pub const ISSUER: &str = "ci@example.com";

/// For each revision, a version of the reference checker that writes it.
const CHECKERS: [u32; 14] = [0, 1, 3, 6, 7, 9, 10, 11, 12, 14, 17, 18, 22, 23];

pub fn canonical(value: &Value) -> Vec<u8> {
    serde_json_canonicalizer::to_vec(value).unwrap()
}

pub fn digest(value: &Value) -> String {
    sha256(canonical(value))
}

/// How a row should come out.
pub enum ExpectedRow {
    Pass(Value),
    Fail(&'static str, Value),
    Unverifiable(&'static str),
}

/// A record before its digests are computed. Pointers are relative to the predicate.
#[derive(Clone)]
pub struct Record {
    predicate: Value,
    predicate_type: String,
}

impl Edit for Record {
    fn json(&mut self) -> &mut Value {
        &mut self.predicate
    }
}

impl Record {
    /// A merged pull request that changes no file, with a block that declares only what it must.
    pub fn minimal(revision: usize) -> Self {
        let checker = CHECKERS.get(revision).unwrap_or(&99);
        let predicate = json!({
            "spec": format!("0.1.{revision}"),
            "checker": { "name": "dunstan", "version": format!("0.1.{checker}"), "digest": { "sha256": sha256("checker") } },
            "report": { "sha256": sha256("report"), "source": { "kind": "file", "locator": "report.md" } },
            "block": { "status": "found", "sha256": "", "value": { "dunstan": "0.1", "headCommit": HEAD, "filesChanged": [] } },
            "subject": { "repository": REPOSITORY, "pullRequest": 42, "headSha": HEAD, "mergeSha": MERGE },
            "evidence": {
                "pullRequest": { "status": "ok", "number": 42, "state": "closed", "merged": true, "mergedAt": MERGED_AT,
                    "headSha": HEAD, "mergeSha": MERGE, "changedFiles": 0 },
                "files": { "status": "ok", "complete": true, "entries": [] },
                "sources": [{ "kind": "pull_request", "locator": "GET /repos/example-org/shop/pulls/42", "sha256": sha256("pull"), "readAt": MERGED_AT }],
            },
            "claims": [],
            "rerun": { "offline": "dunstan verify record.json", "online": "dunstan rerun record.json" },
            "assurance": { "status": "unsigned", "issuer": "self-generated" },
        });
        Self {
            predicate,
            predicate_type: "v0.1".into(),
        }
        .row("head", "/headCommit", ExpectedRow::Pass(json!(HEAD)))
    }

    /// A record with one changed file, a closed issue and check runs, which are all green or not.
    pub fn typical(checks_pass: bool) -> Self {
        let run = |id, name, conclusion| json!({ "id": id, "name": name, "status": "completed", "conclusion": conclusion });
        let runs = [
            run(1, "lint", "success"),
            run(2, "test", if checks_pass { "success" } else { "failure" }),
        ];
        let closing = json!([format!("{REPOSITORY}#7")]);
        Self::minimal(13)
            .set("/block/value/filesChanged/-", "src/refund.py")
            .set(
                "/block/value/references",
                json!([{ "issue": "#7", "relation": "closes" }]),
            )
            .set("/block/value/checks", json!({ "allSucceeded": true }))
            .set("/evidence/pullRequest/changedFiles", 1)
            .set(
                "/evidence/files/entries/-",
                json!({ "path": "src/refund.py", "status": "modified" }),
            )
            .set(
                "/evidence/closingReferences",
                json!({ "status": "ok", "issues": closing }),
            )
            .set(
                "/evidence/checkRuns",
                json!({ "status": "ok", "commit": HEAD, "excludedIds": [], "runs": runs }),
            )
            .row(
                "scope",
                "/filesChanged/0",
                ExpectedRow::Pass(json!("src/refund.py")),
            )
            .row(
                "reference",
                "/references/0",
                ExpectedRow::Pass(json!({ "closing": closing })),
            )
            .row(
                "count",
                "/checks/allSucceeded",
                if checks_pass {
                    ExpectedRow::Pass(json!(true))
                } else {
                    ExpectedRow::Fail("all_succeeded_mismatch", json!(false))
                },
            )
    }

    /// Adds the row for the block's member at `field`.
    pub fn row(self, check: &str, field: &str, expected: ExpectedRow) -> Self {
        let declared = self.predicate["block"]["value"]
            .pointer(field)
            .unwrap()
            .clone();
        self.any_row(
            &format!("{check}:{field}"),
            check,
            field,
            declared,
            expected,
        )
    }

    /// Adds a row about changed files that the block does not declare.
    pub fn omission(self, id: &str, expected: ExpectedRow) -> Self {
        self.any_row(id, "scope", "/filesChanged", Value::Null, expected)
    }

    fn any_row(
        self,
        id: &str,
        check: &str,
        field: &str,
        declared: Value,
        expected: ExpectedRow,
    ) -> Self {
        let row = |observed, verdict| json!({ "id": id, "check": check, "field": field, "declared": declared, "observed": observed, "verdict": verdict });
        let row = match expected {
            ExpectedRow::Pass(observed) => row(observed, "pass"),
            ExpectedRow::Fail(reason, observed) => row(observed, "fail").set("/reason", reason),
            ExpectedRow::Unverifiable(reason) => {
                row(Value::Null, "unverifiable").set("/reason", reason)
            }
        };
        self.set("/claims/-", row)
    }

    pub fn variant(self, predicate_type: &str, spec: &str) -> Self {
        Self {
            predicate_type: predicate_type.into(),
            ..self.set("/spec", spec)
        }
    }

    pub fn on_gitlab(self, predicate_type: &str, spec: &str) -> Self {
        self.variant(predicate_type, spec).set(
            "/subject/forge",
            json!({ "kind": "gitlab", "host": "gitlab.example.com" }),
        )
    }

    /// A record of a report with no usable block.
    pub fn without_block(self, status: &str, details: Value) -> Self {
        let block = details
            .set("/status", status)
            .set("/reason", format!("block_{status}"))
            .set("/sha256", Value::Null)
            .set("/value", Value::Null);
        self.set("/block", block).set("/claims", json!([]))
    }

    /// The agent's report, with this record's block in it.
    pub fn report(&self) -> String {
        format!(
            "# Round refunds to whole cents\n\nRefunds now round half up.\n\n```dunstan-handback\n{:#}\n```\n",
            self.predicate["block"]["value"]
        )
    }

    pub fn of_report(self, report: &str) -> Self {
        self.set("/report/sha256", sha256(report))
    }

    pub fn statement(&self) -> Value {
        let mut predicate = self.predicate.clone();
        let host = self.predicate["subject"]["forge"]
            .get("host")
            .and_then(Value::as_str)
            .unwrap_or("github.com");
        let [repository, head] =
            ["repository", "headSha"].map(|name| self.predicate["subject"][name].as_str().unwrap());
        let mut subjects = vec![
            json!({ "name": format!("git+https://{host}/{repository}@{head}"), "digest": { "gitCommit": head } }),
        ];
        if predicate["block"]["status"] == "found" {
            predicate["block"]["sha256"] = json!(digest(&predicate["block"]["value"]));
            subjects.push(
                json!({ "name": "handback-block", "digest": { "sha256": predicate["block"]["sha256"] } }),
            );
        }
        let verdicts: Vec<_> = predicate["claims"]
            .as_array()
            .unwrap()
            .iter()
            .map(|row| row["verdict"].as_str().unwrap())
            .collect();
        let worst = ["fail", "unverifiable", "pass"]
            .into_iter()
            .find(|verdict| verdicts.contains(verdict));
        predicate["verdict"] = json!(worst.unwrap_or("unverifiable"));
        predicate["digests"] = json!({ "claims": digest(&predicate["claims"]), "evidence": digest(&predicate["evidence"].clone().remove("/sources")) });
        for extra in ["advisory", "readerClaims"]
            .into_iter()
            .filter(|extra| self.predicate.get(extra).is_some())
        {
            predicate["digests"][extra] = json!(digest(&predicate[extra]));
        }
        json!({ "_type": "https://in-toto.io/Statement/v1", "subject": subjects,
            "predicateType": format!("https://barglabs.ai/dunstan/record/{}", self.predicate_type), "predicate": predicate })
    }

    /// The statement as issued by `key`, and its detached signature.
    pub fn signed(self, key: &Key) -> (Value, String) {
        let statement = self
            .set(
                "/assurance",
                json!({ "status": "signed", "issuer": ISSUER, "keyFingerprint": key.ssh_fingerprint() }),
            )
            .statement();
        let signature = key.ssh_signature("dunstan-record", &canonical(&statement));
        (statement, signature)
    }
}
