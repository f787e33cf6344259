//! Reads the events that Perito makes of a transcript.

use perito_core::{Part, Purpose, Receiver};
use serde_json::Value;

use crate::support::{examine, receiver};

pub fn reviewer() -> Receiver {
    Receiver {
        purpose: Purpose::Review,
        ..receiver()
    }
}

pub struct Events(pub Vec<Value>);

impl Events {
    pub fn of(transcript: String) -> Self {
        let lines = examine(&transcript, &reviewer()).unverified_part(Part::Ledger, &reviewer());
        let lines = String::from_utf8(lines.unwrap()).unwrap();
        Self(lines.lines().map(|line| line.parse().unwrap()).collect())
    }

    /// The kinds of the events after `session_start`, with spaces between them.
    pub fn kinds(&self) -> String {
        let kinds = self.0[1..]
            .iter()
            .map(|event| event["kind"].as_str().unwrap());
        kinds.collect::<Vec<_>>().join(" ")
    }

    pub fn payloads(&self, kind: &str) -> Vec<Value> {
        let of_kind = self.0.iter().filter(|event| event["kind"] == kind);
        of_kind.map(|event| event["payload"].clone()).collect()
    }

    /// The payloads of a kind, without the members that only name the call.
    pub fn outcomes(&self, kind: &str) -> Value {
        let mut payloads = self.payloads(kind);
        for payload in &mut payloads {
            let members = payload.as_object_mut().unwrap();
            members.retain(|name, _| name != "tool" && name != "toolUseId");
        }
        payloads.into()
    }
}
