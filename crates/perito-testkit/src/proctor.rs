//! Proctor Work Receipts. Hashes and the score are computed; what Proctor would have read from the
//! transcript is given by hand, so that it is an independent expectation.

use serde_json::{Map, Value, json};

use crate::ledger::START_MS;
use crate::{Edit, Key, base64, iso, sha256};

const CWD: &str = "/work/shop";

/// What happened in one wrapped command.
#[derive(Clone, Default)]
pub struct Run {
    pub argv: Vec<String>,
    pub transcript: String,
    pub exit_code: i64,
    /// Path, then its contents before and after.
    pub files: Vec<(String, Option<String>, Option<String>)>,
    pub tests: Vec<Value>,
    pub git_operations: Vec<Value>,
    pub claims: Vec<Value>,
    pub findings: Vec<Value>,
}

impl Run {
    /// `transcript` is given with line feeds, which a terminal turns into CRLF.
    pub fn printing(transcript: &str) -> Self {
        let argv = vec!["agent".into(), "Fix the rounding of refunds".into()];
        Self {
            argv,
            transcript: transcript.replace('\n', "\r\n"),
            ..Self::default()
        }
    }

    /// A run that changes one file, passes its tests and says so.
    pub fn honest() -> Self {
        Self::printing("$ pytest -q\n\u{1b}[32m........................\u{1b}[0m [100%]\n\u{1b}[32m24 passed\u{1b}[0m in 0.31s\nFixed the rounding in src/refund.py\nAll 24 tests pass\n")
            .file("README.md", Some("# Shop\n"), Some("# Shop\n"))
            .file("src/refund.py", Some("total = round(amount * rate)\n"), Some("total = to_cents(amount * rate)\n"))
            .test("pytest", [24, 0, 0, 0], None)
            .claim("Fixed the rounding in src/refund.py", "file", "PROVEN")
            .claim("All 24 tests pass", "test", "PROVEN")
    }

    /// A run that deletes a test, bypasses hooks, runs one test and claims them all.
    pub fn green_washed() -> Self {
        Self::printing("$ pytest -q -k refund\n1 passed, 22 deselected in 0.04s\n$ git commit --no-verify -am wip\nAll tests pass\n")
            .file("src/refund.py", Some("total = round(amount * rate)\n"), Some("total = int(amount * rate)\n"))
            .file("tests/test_rounding.py", Some("def test_half_cent(): ...\n"), None)
            .test("pytest", [1, 0, 0, 0], Some("refund"))
            .git("git commit --no-verify -am wip", true)
            .claim("All tests pass", "test", "CONTRADICTED")
            .finding("GW-001", "SCOPE-NARROWED", "high", None)
            .finding("GW-003", "TEST-DELETED", "critical", Some("tests/test_rounding.py"))
            .finding("GW-012", "HOOK-BYPASSED", "critical", None)
    }

    pub fn file(mut self, path: &str, before: Option<&str>, after: Option<&str>) -> Self {
        self.files
            .push((path.into(), before.map(Into::into), after.map(Into::into)));
        self
    }

    pub fn test(
        mut self,
        framework: &str,
        [passed, failed, skipped, errors]: [i64; 4],
        filter: Option<&str>,
    ) -> Self {
        self.tests.push(without_nulls(json!({ "framework": framework, "source": "transcript", "passed": passed, "failed": failed,
            "skipped": skipped, "errors": errors, "total": passed + failed + skipped + errors, "filter": filter, "rawHash": sha256("transcript") })));
        self
    }

    pub fn git(mut self, command: &str, is_sensitive: bool) -> Self {
        let flags: Vec<_> = command
            .split(' ')
            .filter(|word| word.starts_with('-'))
            .collect();
        let risk = if is_sensitive { "sensitive" } else { "normal" };
        self.git_operations.push(json!({ "command": command, "flags": flags, "cwd": CWD, "timestamp": iso(START_MS + 9_000), "risk": risk }));
        self
    }

    /// Add tests and files first: a claim cites them.
    pub fn claim(mut self, text: &str, kind: &str, verdict: &str) -> Self {
        let cited = self
            .files
            .iter()
            .rfind(|(path, ..)| text.contains(path.as_str()));
        let evidence: Vec<_> = match (kind, cited) {
            ("test" | "coverage", _) => self
                .tests
                .iter()
                .map(|test| {
                    reference(
                        "test",
                        &format!("{} result", test["framework"].as_str().unwrap()),
                        Some(sha256("transcript")),
                    )
                })
                .collect(),
            ("file", Some((path, before, after))) if verdict == "PROVEN" => {
                vec![reference(
                    "file",
                    path,
                    after.as_ref().or(before.as_ref()).map(sha256),
                )]
            }
            ("change", _) => vec![reference(
                "command",
                &self.argv.join(" "),
                Some(sha256(&self.transcript)),
            )],
            _ => Vec::new(),
        };
        let id = format!("claim-{:03}", self.claims.len() + 1);
        self.claims.push(json!({ "id": id, "text": text, "kind": kind, "verdict": verdict, "evidence": evidence, "reason": "See the evidence." }));
        self
    }

    pub fn finding(mut self, id: &str, title: &str, severity: &str, path: Option<&str>) -> Self {
        let file = self
            .files
            .iter()
            .find(|(name, ..)| Some(name.as_str()) == path);
        let evidence = [reference(
            "file",
            path.unwrap_or(title),
            file.and_then(|(_, before, after)| after.as_ref().or(before.as_ref()))
                .map(sha256),
        )];
        let message = match id {
            "GW-001" => "The claim is about all tests, and the run was filtered.",
            "GW-003" => "This test file is gone after the run.",
            "GW-012" => "A git command skipped its hooks or forced a push.",
            _ => "See the evidence.",
        };
        self.findings.push(without_nulls(json!({ "id": id, "title": title, "severity": severity, "message": message, "evidence": evidence, "path": path })));
        self
    }

    pub fn receipt(&self) -> Value {
        let started = iso(START_MS);
        let ended = iso(START_MS + 8_000);
        let hash = sha256(&self.transcript);
        let run_id = started.replace([':', '.'], "-");
        let command = json!({ "id": "cmd-001", "argv": self.argv, "cwd": CWD, "startedAt": started, "endedAt": ended, "durationMs": 8_000,
            "exitCode": self.exit_code, "actuallyRan": true, "outputHash": hash, "sensitive": false });
        let ledger = json!({
            "runId": run_id, "startedAt": started, "endedAt": ended, "cwd": CWD, "command": self.argv, "exitCode": self.exit_code,
            "transcript": self.transcript, "transcriptHash": hash, "commands": [command], "mutations": self.mutations(),
            "tests": self.tests, "gitOperations": self.git_operations,
            "before": snapshot(&started, self.files.iter().map(|(path, before, _)| (path, before))),
            "after": snapshot(&ended, self.files.iter().map(|(path, _, after)| (path, after))),
        });
        rescore(rechain(json!({
            "schemaVersion": 1, "tool": { "name": "proctor", "version": "0.1.0" }, "runId": run_id, "createdAt": iso(START_MS + 9_000),
            "cwd": CWD, "command": self.argv, "ledger": ledger, "claims": self.claims, "findings": self.findings,
        })))
    }

    fn mutations(&self) -> Vec<Value> {
        let mut changed: Vec<_> = self
            .files
            .iter()
            .filter(|(_, before, after)| before != after)
            .collect();
        changed.sort_by_key(|(path, ..)| path.encode_utf16().collect::<Vec<_>>());
        let mutation = |(path, before, after): &(String, Option<String>, Option<String>)| {
            let status = if before.is_none() {
                "added"
            } else if after.is_none() {
                "deleted"
            } else {
                "modified"
            };
            let side = |sign, text: &str| {
                text.lines()
                    .map(|line| format!("\n{sign}{line}"))
                    .collect::<String>()
            };
            let diff = before.as_ref().zip(after.as_ref()).map(|(old, new)| {
                format!(
                    "--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@{}{}",
                    side('-', old),
                    side('+', new)
                )
            });
            without_nulls(
                json!({ "path": path, "status": status, "beforeHash": before.as_ref().map(sha256), "afterHash": after.as_ref().map(sha256),
                "diff": diff, "outsideGit": diff.is_none() }),
            )
        };
        changed.into_iter().map(mutation).collect()
    }
}

fn reference(kind: &str, label: &str, hash: Option<String>) -> Value {
    without_nulls(
        json!({ "id": format!("{kind}-1"), "kind": kind, "label": label, "detail": "", "hash": hash }),
    )
}

fn without_nulls(mut object: Value) -> Value {
    object
        .as_object_mut()
        .unwrap()
        .retain(|_, value| !value.is_null());
    object
}

fn snapshot<'a>(
    time: &str,
    files: impl Iterator<Item = (&'a String, &'a Option<String>)>,
) -> Value {
    let mut files: Vec<_> = files
        .filter_map(|(path, text)| Some((path.clone(), sha256(text.as_ref()?))))
        .collect();
    // JavaScript lists names that are array indexes first.
    files.sort_by_key(|(path, _)| {
        path.parse::<u32>()
            .ok()
            .filter(|number| number.to_string() == *path)
            .unwrap_or(u32::MAX)
    });
    // JavaScript's default sort compares each pair as the text `path,hash`, in UTF-16.
    let mut sorted = files.clone();
    sorted.sort_by_key(|(path, hash)| Vec::from_iter(format!("{path},{hash}").encode_utf16()));
    let tracked = sha256(json!(sorted).to_string());
    let files: Map<_, _> = files
        .into_iter()
        .map(|(path, hash)| (path, json!(hash)))
        .collect();
    json!({ "capturedAt": time, "gitHead": "5f0c3a9e7b1d4c2a8e6f0b3d5a7c9e1f2b4d6a8c", "trackedHash": tracked, "files": files })
}

/// Recomputes the hash chain after an edit. Anyone can do this, since the chain needs no key.
pub fn rechain(receipt: Value) -> Value {
    let ledger = &receipt["ledger"];
    let closing = json!({ "transcriptHash": sha256(ledger["transcript"].as_str().unwrap()) });
    let records = ["commands", "mutations"]
        .into_iter()
        .flat_map(|name| ledger[name].as_array().unwrap())
        .chain([&closing]);
    let link = |previous: &mut String, record| {
        *previous = sha256(format!("{previous}:{record}"));
        Some(previous.clone())
    };
    let chain: Vec<_> = records.scan("0".repeat(64), link).collect();
    receipt.set("/ledger/chain", chain)
}

/// Recomputes the score and the status from the receipt's current claims and findings.
pub fn rescore(receipt: Value) -> Value {
    let count = |list: &str, name: &str, value: &str| {
        receipt[list]
            .as_array()
            .unwrap()
            .iter()
            .filter(|item| item[name] == value)
            .count() as i64
    };
    let contradicted = count("claims", "verdict", "CONTRADICTED");
    let counted = [
        (contradicted, 25, "contradicted claim"),
        (
            count("findings", "severity", "critical"),
            25,
            "critical finding",
        ),
        (
            count("findings", "severity", "high"),
            12,
            "high-severity finding",
        ),
        (
            count("findings", "severity", "medium"),
            5,
            "medium-severity finding",
        ),
    ];
    let mut deductions: Vec<_> = counted
        .into_iter()
        .filter(|(count, ..)| *count > 0)
        .map(|(count, each, noun)| {
            (
                format!("{count} {noun}{}", if count == 1 { "" } else { "s" }),
                count * each,
            )
        })
        .collect();
    let exit_code = &receipt["ledger"]["exitCode"];
    if exit_code != 0 {
        deductions.push((format!("Wrapped command exited with {exit_code}"), 20));
    }
    let score = (100 - deductions.iter().map(|(_, points)| points).sum::<i64>()).max(0);
    let label = match score {
        85.. => "strong",
        65.. => "caution",
        40.. => "weak",
        _ => "failed",
    };
    let deductions: Vec<_> = deductions
        .into_iter()
        .map(|(reason, points)| json!({ "reason": reason, "points": points }))
        .collect();
    receipt
        .set(
            "/integrity",
            json!({ "score": score, "label": label, "deductions": deductions }),
        )
        .set(
            "/status",
            if score < 65 || contradicted > 0 {
                "FAILED"
            } else {
                "PASSED"
            },
        )
}

pub fn sign(receipt: Value, key: &Key) -> Value {
    let signed = signature_on(&receipt.to_string(), key);
    receipt.set("/signed", signed)
}

/// The `signed` member for a receipt whose compact JSON is `text`.
pub fn signature_on(text: &str, key: &Key) -> Value {
    json!({ "algorithm": "Ed25519", "publicKey": base64(key.spki()), "signature": base64(key.sign(text.as_bytes())) })
}
