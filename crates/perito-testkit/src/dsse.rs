//! DSSE envelopes.

use serde_json::{Value, json};

use crate::{Key, base64, sha256};

pub const IN_TOTO: &str = "application/vnd.in-toto+json";

pub fn envelope(payload_type: &str, payload: &[u8], keys: &[&Key]) -> Value {
    let header = format!(
        "DSSEv1 {} {payload_type} {} ",
        payload_type.len(),
        payload.len()
    );
    let signed = [header.as_bytes(), payload].concat();
    let signatures: Vec<_> = keys
        .iter()
        .map(|key| json!({ "keyid": key.id(), "sig": base64(key.sign(&signed)) }))
        .collect();
    json!({ "payloadType": payload_type, "payload": base64(payload), "signatures": signatures })
}

pub fn sign(statement: &Value, key: &Key) -> Value {
    envelope(IN_TOTO, statement.to_string().as_bytes(), &[key])
}

/// A statement about how one artifact was built.
pub fn provenance(name: &str, artifact: &[u8]) -> Value {
    json!({
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{ "name": name, "digest": { "sha256": sha256(artifact) } }],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": { "buildType": "https://example.com/build/v1", "externalParameters": {} },
            "runDetails": { "builder": { "id": "https://example.com/ci" } },
        },
    })
}
