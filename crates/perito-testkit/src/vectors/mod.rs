//! The files of `conformance/`: deterministic vectors, each isolating one rule, with manifests in the
//! shape of upstream Testigo's.

mod departures;
mod other_formats;
mod testigo;

use serde_json::{Value, json};

use crate::authority::Authority;
use crate::{Edit, File, Key, pretty};

pub struct Vector {
    pub file: String,
    pub description: String,
    pub bytes: Vec<u8>,
    /// A detached signature, saved as `<file>.sig`.
    pub signature: Option<String>,
    /// `valid`, and any of `firstFailure`, `counts`, `timestamp`, `outcome` and `warning`.
    pub expect: Value,
}

pub struct Suite {
    pub name: &'static str,
    pub specification: &'static str,
    pub profile: Option<&'static str>,
    /// The root certificate to trust for timestamps, saved as `timestamp-root.pem`.
    pub timestamp_root: Option<String>,
    pub vectors: Vec<Vector>,
}

pub fn suites() -> Vec<Suite> {
    let suite = |name, specification, vectors| Suite {
        name,
        specification,
        profile: None,
        timestamp_root: None,
        vectors,
    };
    let timestamp_root = Some(Authority::default().root_pem());
    vec![
        suite("testigo", "Testigo v0.2", testigo::vectors(false)),
        Suite {
            profile: Some("session-chain"),
            ..suite(
                "session-chain",
                "Testigo's draft session-chain predicate",
                testigo::vectors(true),
            )
        },
        suite(
            "serialisation",
            "Testigo v0.2: the segment digest is over JSON.stringify",
            departures::serialisation(),
        ),
        Suite {
            timestamp_root,
            ..suite(
                "departures",
                "Testigo v0.2, where Perito parts from upstream's verifier",
                departures::packets(),
            )
        },
        suite("ledger", "Testigo v0.2 ledgers", other_formats::ledgers()),
        suite(
            "proctor",
            "Proctor Work Receipts, schema 1",
            other_formats::receipts(),
        ),
        suite(
            "dunstan",
            "Dunstan claim format 0.1.0 to 0.1.13",
            other_formats::records(),
        ),
        suite(
            "dsse",
            "DSSE 1.0, with the manifest's key named",
            other_formats::envelopes(),
        ),
    ]
}

/// Every file, by its path under `conformance/`.
pub fn files() -> Vec<File> {
    let mut files = Vec::new();
    for suite in suites() {
        let mut add = |name: &str, bytes: &[u8]| {
            files.push((format!("{}/{name}", suite.name), bytes.to_vec()))
        };
        add("manifest.json", &pretty(&manifest(&suite)));
        if let Some(root) = &suite.timestamp_root {
            add("timestamp-root.pem", root.as_bytes());
        }
        for vector in &suite.vectors {
            add(&vector.file, &vector.bytes);
            if let Some(signature) = &vector.signature {
                add(&format!("{}.sig", vector.file), signature.as_bytes());
            }
        }
    }
    files
}

fn manifest(suite: &Suite) -> Value {
    let mut manifest = json!({
        "suite": format!("perito-{}", suite.name),
        "spec": suite.specification,
        "keyId": Key::published().id(),
        "publicKey": Key::published().base64(),
        "note": "Signed with a published key (the seed is 32 bytes of 0x42), so these files prove nothing.",
    });
    if let Some(profile) = suite.profile {
        let enforce = json!({ "predicateType": "https://in-toto.io/attestation/session-chain/v0.1", "exportedAt": "rfc3339" });
        manifest = manifest.set("/profile", profile).set("/enforce", enforce);
    }
    if suite.timestamp_root.is_some() {
        manifest = manifest.set("/tsaCerts", "timestamp-root.pem");
    }
    let entry = |vector: &Vector| json!({ "file": vector.file, "description": vector.description, "expect": vector.expect });
    manifest.set(
        "/vectors",
        suite.vectors.iter().map(entry).collect::<Vec<_>>(),
    )
}

fn vector(file: &str, description: &str, expect: Value, bytes: impl Into<Vec<u8>>) -> Vector {
    Vector {
        file: file.into(),
        description: description.into(),
        bytes: bytes.into(),
        signature: None,
        expect,
    }
}

fn packet_vector(name: &str, description: &str, expect: Value, packet: &Value) -> Vector {
    vector(
        &format!("{name}.proofpack.json"),
        description,
        expect,
        pretty(packet),
    )
}

fn valid() -> Value {
    json!({ "valid": true })
}

/// Valid, with these numbers of entries recomputed, redacted and stubbed.
fn counted([recomputed, redacted, stubs]: [usize; 3]) -> Value {
    let counts = json!({ "entries": recomputed + redacted + stubs, "recomputed": recomputed, "redacted": redacted, "stubs": stubs });
    json!({ "valid": true, "counts": counts })
}

fn fails(code: &str) -> Value {
    json!({ "valid": false, "firstFailure": code })
}

/// Neither valid nor invalid.
fn left_open() -> Value {
    json!({ "valid": null })
}
