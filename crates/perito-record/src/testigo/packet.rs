//! Writes part of a ledger as a signed proof packet.

use std::collections::BTreeSet;

use base64_simd::STANDARD;
use jiff::Timestamp;
use perito_core::seal::Seal;
use perito_encoding::digest::Digest;
use perito_encoding::json::{Document, Json};
use perito_evidence::crypto::dsse::pre_authentication_header;
use perito_evidence::crypto::intoto::{PAYLOAD_TYPE, STATEMENT_TYPE};
use perito_evidence::formats::testigo::names::{PACKET_FORMAT, TESTIGO_PREDICATE};
use perito_session::testigo::payload::{self, ActionPart, Commit, TurnEnd};
use perito_session::{Action, TreeState};
use serde::Serialize;
use serde_json::value::RawValue;

use super::event::{LedgerLine, NewEvent};

/// What Testigo puts in place of a payload that its signer removes.
const REMOVED_PAYLOAD: &str = r#"{"redacted":"manual"}"#;

/// Why a packet could not be written.
#[derive(Debug, thiserror::Error)]
pub enum PacketError {
    /// There is no event to put in it.
    #[error("there is no event to put in a packet")]
    NoEvents,
    /// An event's time is out of range.
    #[error("an event has an impossible time: {0}")]
    Time(#[from] jiff::Error),
    /// A line is not one that Perito wrote.
    #[error("a line of the ledger is damaged: {0}")]
    Line(#[from] serde_json::Error),
}

/// One line of a ledger that Perito's recorder wrote.
pub struct LedgerEvent<'a> {
    text: &'a str,
    line: LedgerLine<'a>,
}

impl<'a> LedgerEvent<'a> {
    /// Reads a line. It does not check the chain.
    pub fn read(text: &'a str) -> Result<Self, PacketError> {
        Ok(Self {
            text,
            line: serde_json::from_str(text)?,
        })
    }

    /// The line as written.
    pub fn text(&self) -> &'a str {
        self.text
    }

    /// Its number in the ledger.
    pub fn seq(&self) -> u64 {
        self.line.seq
    }

    /// Milliseconds since 1970.
    pub fn time(&self) -> i64 {
        self.line.ts
    }

    /// Its case.
    pub fn case(&self) -> &str {
        &self.line.case_id
    }

    /// Its session.
    pub fn session(&self) -> &str {
        &self.line.term_id
    }

    /// Its turn.
    pub fn turn(&self) -> Option<&str> {
        self.line.turn_id.as_deref()
    }

    /// Its kind, such as `prompt`.
    pub fn kind(&self) -> &str {
        &self.line.kind
    }

    /// For the ledger's first event: the version of the ledger's format.
    pub fn ledger_version(&self) -> Option<u64> {
        self.read_payload(payload::ledger_version)
    }

    /// Whether it is the result of a call, and so any [`tree`](Self::tree) is one that checks ran on.
    pub fn is_result(&self) -> bool {
        matches!(self.kind(), "tool_result" | "background_result")
    }

    /// Whether it shows that something was asked or done.
    pub fn is_work(&self) -> bool {
        matches!(self.kind(), "prompt" | "tool_call")
    }

    /// For a `commit`: its id and its files.
    pub fn commit(&self) -> Option<(String, Vec<String>)> {
        self.read_payload(|payload| Some((Commit(payload).id()?.into(), Commit(payload).paths()?)))
    }

    /// For a call: what it does, and the folder where it starts.
    pub fn call(&self) -> Option<(Action, String)> {
        if self.kind() != "tool_call" {
            return None;
        }
        self.read_payload(|payload| {
            let call = ActionPart::of(payload);
            Some((
                call.action().0,
                call.folder.as_deref().unwrap_or_default().to_owned(),
            ))
        })
    }

    /// For a call or its result: the call's id.
    pub fn call_id(&self) -> Option<String> {
        if self.kind() != "tool_call" && !self.is_result() {
            return None;
        }
        self.read_payload(|payload| payload.get("toolUseId").as_str().map(String::from))
    }

    /// For a `seal`: its payload.
    pub fn seal(&self) -> Option<Seal> {
        (self.kind() == "seal").then(|| serde_json::from_str(self.line.payload.get()).ok())?
    }

    /// The hash that it states.
    pub fn hash(&self) -> Option<Digest> {
        Digest::parse(&self.line.hash)
    }

    /// The same, if its content has that hash.
    pub fn checked_hash(&self) -> Option<Digest> {
        let start: &str = self
            .text
            .strip_suffix("\"}")?
            .strip_suffix(&self.line.hash)?;
        self.hash()
            .filter(|hash| *hash == Digest::of(format!("{start}\"}}")))
    }

    /// For a line of a packet: whether its payload was removed.
    pub fn is_redacted(&self) -> bool {
        self.line.payload.get() == REMOVED_PAYLOAD
    }

    /// The same event, for another ledger.
    pub fn to_new_event(&self) -> NewEvent {
        NewEvent::of_line(&self.line)
    }

    /// The state of the work tree that was recorded with it.
    pub fn tree(&self) -> Option<TreeState> {
        if self.kind() == "tool_call" {
            return None;
        }
        self.read_payload(payload::tree_state)
    }

    /// For a turn's end: the paths that the turn changed.
    pub fn changed_paths(&self) -> Vec<String> {
        self.read_payload(|payload| {
            TurnEnd(payload)
                .changed_files()
                .flat_map(|file| file.paths())
                .collect()
        })
    }

    fn model(&self) -> Option<String> {
        if !matches!(self.kind(), "session_start" | "model_switch") {
            return None;
        }
        self.read_payload(|payload| payload::model(payload).map(String::from))
    }

    fn read_payload<T>(&self, read: impl FnOnce(Json<'_>) -> T) -> T {
        let document = Document::parse(self.line.payload.get()).ok();
        read(document.as_ref().map(Document::root).unwrap_or_default())
    }

    fn entry(&self, form: EntryForm) -> Result<Entry<'_>, PacketError> {
        let LedgerLine {
            seq,
            prev_hash,
            hash,
            kind,
            ..
        } = &self.line;
        Ok(match form {
            EntryForm::Full => Entry::Line {
                line: self.text.to_owned(),
                redacted: false,
            },
            EntryForm::Redacted => {
                let removed = RawValue::from_string(REMOVED_PAYLOAD.to_owned())?;
                let line = LedgerLine {
                    payload: &removed,
                    ..serde_json::from_str(self.text)?
                };
                Entry::Line {
                    line: serde_json::to_string(&line)?,
                    redacted: true,
                }
            }
            // A mark stands for any text, so the ledger can still disclose the line.
            EntryForm::WithoutChangedFiles => {
                let files: String =
                    self.read_payload(|payload| payload.get("filesChanged").raw().to_owned());
                Entry::Line {
                    line: self.text.replacen(
                        &format!("\"filesChanged\":{files}"),
                        r#""filesChanged":[{"status":"[REDACTED:untracked]"}]"#,
                        1,
                    ),
                    redacted: true,
                }
            }
            EntryForm::Stub => Entry::Stub {
                stub: Stub {
                    seq: *seq,
                    prev_hash,
                    hash,
                    kind,
                },
            },
        })
    }

    fn time_as_text(&self) -> Result<String, PacketError> {
        Ok(format!("{:.3}", Timestamp::from_millisecond(self.time())?))
    }
}

/// How much of an event a packet shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntryForm {
    /// All of it.
    Full,
    /// All but its payload.
    Redacted,
    /// A turn's end without its list of files.
    WithoutChangedFiles,
    /// Only its kind and its hashes.
    Stub,
}

/// What a packet says about itself.
pub struct PacketMetadata<'a> {
    /// The case that it is about.
    pub case: &'a str,
    /// The project's name.
    pub project: &'a str,
    /// Milliseconds since 1970.
    pub time: i64,
}

#[derive(Serialize)]
#[serde(untagged)]
enum Entry<'a> {
    Line { line: String, redacted: bool },
    Stub { stub: Stub<'a> },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Stub<'a> {
    seq: u64,
    prev_hash: &'a str,
    hash: &'a str,
    kind: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Statement<'a> {
    #[serde(rename = "_type")]
    statement_type: &'static str,
    subject: [Subject<'a>; 1],
    predicate_type: &'static str,
    predicate: Predicate<'a>,
}

#[derive(Serialize)]
struct Subject<'a> {
    name: &'a str,
    digest: SubjectDigest,
}

#[derive(Serialize)]
struct SubjectDigest {
    sha256: Digest,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Predicate<'a> {
    case_id: &'a str,
    project: &'a str,
    exported_at_ms: i64,
    generator: String,
    range: Range<'a>,
    ledger_head: LedgerHead<'a>,
    redaction_count: usize,
    provider: Provider,
    start_timestamp: String,
    end_timestamp: String,
    events: &'a RawValue,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Range<'a> {
    from_seq: u64,
    to_seq: u64,
    prev_hash_before: &'a str,
}

#[derive(Serialize)]
struct LedgerHead<'a> {
    seq: u64,
    hash: &'a str,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Provider {
    harness: Harness,
    language_models: Vec<LanguageModel>,
}

#[derive(Serialize)]
struct Harness {
    name: &'static str,
    version: &'static str,
}

#[derive(Serialize)]
struct LanguageModel {
    resolved: String,
}

/// A signed packet.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Packet {
    format: &'static str,
    envelope: Envelope,
    public_key: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    timestamp: Option<TimestampMember>,
    #[serde(skip)]
    signature: [u8; 64],
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Envelope {
    payload_type: &'static str,
    payload: String,
    signatures: [EnvelopeSignature; 1],
}

#[derive(Serialize)]
struct EnvelopeSignature {
    keyid: Digest,
    sig: String,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct TimestampMember {
    #[serde(rename = "type")]
    timestamp_type: &'static str,
    tsa_url: String,
    hash_alg: &'static str,
    message_imprint: Digest,
    token: String,
}

impl Packet {
    /// Signs consecutive events. The first and the last must not be stubs, and the last is the ledger's
    /// head. `sign` makes an Ed25519 signature with the key whose public half is `public_key`.
    pub fn sign(
        events: &[(&LedgerEvent<'_>, EntryForm)],
        metadata: &PacketMetadata<'_>,
        public_key: [u8; 32],
        sign: impl FnOnce(&[u8]) -> [u8; 64],
    ) -> Result<Self, PacketError> {
        let statement = statement(events, metadata)?;
        let message = pre_authentication_header(PAYLOAD_TYPE, statement.len()) + &statement;
        let signature = sign(message.as_bytes());
        Ok(Self {
            format: PACKET_FORMAT,
            envelope: Envelope {
                payload_type: PAYLOAD_TYPE,
                payload: STANDARD.encode_to_string(&statement),
                signatures: [EnvelopeSignature {
                    keyid: Digest::of(public_key),
                    sig: STANDARD.encode_to_string(signature),
                }],
            },
            public_key: STANDARD.encode_to_string(public_key),
            timestamp: None,
            signature,
        })
    }

    /// What a timestamp authority is asked to vouch for.
    pub fn signature(&self) -> &[u8] {
        &self.signature
    }

    /// Adds the whole response of the RFC 3161 authority at `url`.
    pub fn add_timestamp(&mut self, url: &str, response: &[u8]) {
        self.timestamp = Some(TimestampMember {
            timestamp_type: "rfc3161",
            tsa_url: url.to_owned(),
            hash_alg: "sha256",
            message_imprint: Digest::of(self.signature),
            token: STANDARD.encode_to_string(response),
        });
    }

    /// The packet's file.
    pub fn to_file(&self) -> Result<Vec<u8>, PacketError> {
        let mut file = serde_json::to_vec_pretty(self)?;
        file.push(b'\n');
        Ok(file)
    }
}

/// The statement is compact, so that the signed and the hashed bytes of `events` are the same.
fn statement(
    events: &[(&LedgerEvent<'_>, EntryForm)],
    metadata: &PacketMetadata<'_>,
) -> Result<String, PacketError> {
    let (Some((first, _)), Some((last, _))) = (events.first(), events.last()) else {
        return Err(PacketError::NoEvents);
    };
    let entries = events
        .iter()
        .map(|(event, form)| event.entry(*form))
        .collect::<Result<Vec<Entry<'_>>, PacketError>>()?;
    let entries = serde_json::value::to_raw_value(&entries)?;
    let shown = events.iter().filter(|(_, form)| *form == EntryForm::Full);
    let models: BTreeSet<String> = shown.filter_map(|(event, _)| event.model()).collect();
    let statement = Statement {
        statement_type: STATEMENT_TYPE,
        subject: [Subject {
            name: metadata.case,
            digest: SubjectDigest {
                sha256: Digest::of(entries.get()),
            },
        }],
        predicate_type: TESTIGO_PREDICATE,
        predicate: Predicate {
            case_id: metadata.case,
            project: metadata.project,
            exported_at_ms: metadata.time,
            generator: format!("perito/{}", env!("CARGO_PKG_VERSION")),
            range: Range {
                from_seq: first.seq(),
                to_seq: last.seq(),
                prev_hash_before: &first.line.prev_hash,
            },
            ledger_head: LedgerHead {
                seq: last.seq(),
                hash: &last.line.hash,
            },
            redaction_count: events
                .iter()
                .filter(|(_, form)| {
                    matches!(form, EntryForm::Redacted | EntryForm::WithoutChangedFiles)
                })
                .count(),
            provider: Provider {
                harness: Harness {
                    name: "perito",
                    version: env!("CARGO_PKG_VERSION"),
                },
                language_models: models
                    .into_iter()
                    .map(|resolved| LanguageModel { resolved })
                    .collect(),
            },
            start_timestamp: first.time_as_text()?,
            end_timestamp: last.time_as_text()?,
            events: &entries,
        },
    };
    Ok(serde_json::to_string(&statement)?)
}
