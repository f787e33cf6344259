//! The examples that are built into the page.

pub struct Sample {
    pub title: &'static str,
    pub description: &'static str,
    pub files: &'static [(&'static str, &'static [u8])],
}

macro_rules! examples {
    ($($name:literal),+) => {
        &[$(($name, include_bytes!(concat!("../../examples/", $name)))),+]
    };
}

/// The packet that a new worker verifies to warm up.
pub const TYPICAL_PACKET: &[u8] = include_bytes!("../../examples/timestamped.proofpack.json");

pub static SAMPLES: [Sample; 8] = [
    Sample {
        title: "Agent transcript",
        description: "Claude Code says that the tests pass. Did they?",
        files: examples!("session.transcript.jsonl"),
    },
    Sample {
        title: "Intact packet",
        description: "Testigo: a careful fix, with approvals and a timestamp",
        files: examples!(
            "timestamped.proofpack.json",
            "allowed_signers",
            "timestamp-root.pem"
        ),
    },
    Sample {
        title: "Tampered packet",
        description: "The same, with a refusal edited into an approval",
        files: examples!("tampered.proofpack.json"),
    },
    Sample {
        title: "Shortcuts",
        description: "An intact packet that records bad work",
        files: examples!("shortcuts.proofpack.json", "allowed_signers"),
    },
    Sample {
        title: "Proctor receipt",
        description: "A claim that its own transcript contradicts",
        files: examples!("failed.receipt.json", "allowed_signers"),
    },
    Sample {
        title: "Dunstan record",
        description: "Claims about a pull request, with signature and report",
        files: examples!(
            "record.json",
            "record.json.sig",
            "record.report.md",
            "allowed_signers"
        ),
    },
    Sample {
        title: "Raw ledger",
        description: "Testigo's unsigned chain of events",
        files: examples!("refund-fix.ledger.jsonl"),
    },
    Sample {
        title: "DSSE envelope",
        description: "A signed statement, which needs its key",
        files: examples!("provenance.intoto.jsonl", "allowed_signers"),
    },
];
