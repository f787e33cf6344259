//! A proof packet: a signed statement, with the signer's key and an optional timestamp.

use perito_encoding::digest::Digest;
use perito_encoding::format::Format;
use perito_encoding::json::Json;
use perito_encoding::text::quote;
use perito_encoding::{base64, time};

use super::error::PacketError;
use super::event::{CheckedChain, Summary};
use super::names::{PACKET_FORMAT, Profile, SESSION_CHAIN_PREDICATE, TESTIGO_PREDICATE};
use super::statement::Statement;
use super::steps::{self, PACKET_STEPS, Progress, STATEMENT_STEPS};
use crate::check::Check;
use crate::check_code::CheckCode;
use crate::checklist::{Checked, CheckedToken, Checklist};
use crate::crypto::dsse::{Envelope, Payload, Signature};
use crate::crypto::intoto;
use crate::crypto::key::PublicKey;
use crate::crypto::signed::{Signed, Verifier};
use crate::crypto::timestamp::TimestampReport;
use crate::trust::Trust;

/// Producers' clocks drift, so an event may be dated this much after a verified timestamp.
const CLOCK_TOLERANCE_MS: f64 = 5.0 * 60_000.0;

/// A copy of a packet's members other than its payload. Once they are copied, the payload can be
/// decoded inside the file's own buffer.
pub struct PacketHeader {
    format: Result<(), PacketError>,
    envelope: Result<Envelope, PacketError>,
    public_key: Option<String>,
    timestamp: Option<DeclaredTimestamp>,
}

struct DeclaredTimestamp {
    imprint: Option<Digest>,
    token: Option<Vec<u8>>,
}

impl PacketHeader {
    /// The top-level members that are read in this packet.
    pub fn members_read(packet: Json<'_>) -> &'static [&'static str] {
        let timestamp = packet.get("timestamp");
        if timestamp.is_absent_or_null() || timestamp.get("type").is("rfc3161") {
            &["format", "envelope", "publicKey", "timestamp"]
        } else {
            &["format", "envelope", "publicKey"]
        }
    }

    pub fn read(packet: Json<'_>) -> Self {
        let [format, envelope, key, timestamp] =
            packet.pick(["format", "envelope", "publicKey", "timestamp"]);
        Self {
            format: if format.is(PACKET_FORMAT) {
                Ok(())
            } else {
                Err(PacketError::Format {
                    found: format.describe(),
                })
            },
            envelope: Envelope::read(envelope).map_err(PacketError::Envelope),
            public_key: key.as_str().map(Into::into),
            timestamp: timestamp
                .get("type")
                .is("rfc3161")
                .then(|| DeclaredTimestamp {
                    imprint: Digest::parse_typed(&timestamp.get("messageImprint").text()),
                    token: timestamp
                        .get("token")
                        .as_str()
                        .and_then(|token| base64::decode(&token)),
                }),
        }
    }
}

/// A packet whose base64 has been decoded. Nothing in it has been verified.
struct DecodedPacket {
    payload: Payload,
    has_payload_type: bool,
    key: Vec<u8>,
    /// Later signatures are ignored, as Testigo's verifier ignores them.
    first_signature: Signature,
}

pub(crate) fn check_packet<S: Summary>(
    header: PacketHeader,
    file: Vec<u8>,
    profile: Option<Profile>,
    trust: &Trust,
) -> Checked<CheckedChain<S>> {
    let all_steps = [&PACKET_STEPS[..], &STATEMENT_STEPS].concat();
    let mut checklist = Checklist::new(Format::TestigoPacket, steps::codes(&all_steps));
    let mut progress = Progress::default();

    let decoded = progress
        .step(CheckCode::Format, header.format)
        .and_then(|()| decode(header.envelope?, header.public_key, file));
    let DecodedPacket {
        payload,
        has_payload_type,
        key,
        first_signature,
    } = match decoded {
        Ok(packet) => packet,
        Err(error) => {
            progress.record(&all_steps, Some(error), &mut checklist);
            return checklist.finish(Signed::unsigned(None));
        }
    };

    // Checking the signature takes about as long as checking the statement, so the two run in
    // parallel. The statement's result counts only if the signature is valid.
    let mut signed = Signed::unsigned(payload);
    let (verifier, payload) = signed.verifier();
    let payload_type = has_payload_type.then_some(payload.payload_type.as_str());
    let (signature_result, mut statement) = rayon::join(
        || {
            check_signature(
                &mut progress,
                verifier,
                payload_type,
                &key,
                &first_signature,
            )
        },
        || Statement::<S>::check(payload.body.text(), profile),
    );
    let failure = match signature_result {
        _ if statement.failure.is_some() && payload.is_base64_twice() => {
            Some(PacketError::PayloadBase64Twice)
        }
        Err(PacketError::Signature { error, .. }) => {
            let damage = statement
                .events
                .iter()
                .find_map(|event| event.fault.as_deref());
            Some(PacketError::Signature {
                error,
                damage: damage.cloned(),
            })
        }
        Err(error) => Some(error),
        Ok(()) => {
            progress.append(std::mem::take(&mut statement.progress));
            statement.failure.take()
        }
    };
    progress.record(&all_steps, failure, &mut checklist);

    if let Some(declared) = header.timestamp {
        let signature = first_signature.bytes.as_deref().unwrap_or_default();
        checklist.tokens.push(declared.check(signature, trust));
    }
    checklist
        .tokens
        .extend(CheckedToken::check_beside(&first_signature, trust));
    finish(checklist, signed, statement)
}

/// Goes on with the checks of a plain envelope whose payload is a Testigo statement.
pub(crate) fn check_statement<S: Summary>(
    mut checklist: Checklist,
    payload: Signed<Payload>,
    predicate_type: &str,
    profile: Option<Profile>,
) -> Checked<CheckedChain<S>> {
    if ![TESTIGO_PREDICATE, SESSION_CHAIN_PREDICATE].contains(&predicate_type) {
        checklist.leave_open(
            CheckCode::PredicateType,
            format!(
                "Perito does not know this version of Testigo's predicate: {}.",
                quote(predicate_type)
            ),
        );
        return checklist.finish(payload.map(|_| None));
    }
    checklist.continue_as(Format::TestigoPacket, steps::codes(&STATEMENT_STEPS));
    let mut statement = Statement::check(payload.content().body.text(), profile);
    std::mem::take(&mut statement.progress).record(
        &STATEMENT_STEPS,
        statement.failure.take(),
        &mut checklist,
    );
    finish(checklist, payload, statement)
}

fn finish<S: Summary>(
    mut checklist: Checklist,
    payload: Signed<Payload>,
    statement: Statement<S>,
) -> Checked<CheckedChain<S>> {
    let verified_times = checklist
        .tokens
        .iter()
        .filter_map(|token| token.report.verified_time());
    if let Some(earliest) = verified_times.min()
        && let Some(warning) = check_clock(&statement, earliest)
    {
        checklist.record(warning);
    }
    checklist.finish(payload.map(|payload| {
        Some(CheckedChain {
            header: Some(statement.header),
            text: payload.body,
            first_seq: statement.first_seq,
            events: statement.events,
        })
    }))
}

fn decode(
    envelope: Envelope,
    key: Option<String>,
    file: Vec<u8>,
) -> Result<DecodedPacket, PacketError> {
    let key = base64::decode(&key.ok_or(PacketError::NoPublicKey)?)
        .ok_or(PacketError::PublicKeyNotBase64)?;
    Ok(DecodedPacket {
        has_payload_type: envelope.payload_type.is_some(),
        payload: Payload {
            payload_type: envelope.payload_type.unwrap_or_default(),
            body: envelope.payload.decode(file)?,
        },
        key,
        first_signature: envelope
            .signatures
            .into_iter()
            .next()
            .unwrap_or_else(|| Signature::read(Json::default())),
    })
}

fn check_signature(
    progress: &mut Progress,
    mut verifier: Verifier<'_, Payload>,
    payload_type: Option<&str>,
    key: &[u8],
    signature: &Signature,
) -> Result<(), PacketError> {
    progress.step(CheckCode::PayloadType, check_payload_type(payload_type))?;
    progress.step(CheckCode::KeyId, check_key_id(key, signature))?;
    let bytes = signature.bytes.as_ref().map_err(|error| *error)?;
    let verified = PublicKey::from_bytes(key).and_then(|key| verifier.verify(&key, bytes));
    progress.step(
        CheckCode::Signature,
        verified.map_err(|error| PacketError::Signature {
            error,
            damage: None,
        }),
    )
}

fn check_payload_type(payload_type: Option<&str>) -> Result<(), PacketError> {
    if payload_type == Some(intoto::PAYLOAD_TYPE) {
        return Ok(());
    }
    Err(PacketError::PayloadType {
        found: describe(payload_type),
    })
}

fn check_key_id(key: &[u8], signature: &Signature) -> Result<(), PacketError> {
    let expected = Digest::of(key);
    if signature.key_id == Some(expected.to_string()) {
        return Ok(());
    }
    Err(PacketError::KeyId {
        expected,
        found: describe(signature.key_id.as_deref()),
    })
}

fn describe(value: Option<&str>) -> String {
    value.map_or("missing".into(), quote)
}

impl DeclaredTimestamp {
    fn check(self, signature: &[u8], trust: &Trust) -> CheckedToken {
        if self.imprint == Some(Digest::of(signature)) {
            return CheckedToken::check(self.token, signature, trust);
        }
        CheckedToken {
            report: TimestampReport::mismatch(
                "the imprint declared beside it is not this signature's",
            ),
            der: self.token.unwrap_or_default(),
            signature: signature.to_vec(),
        }
    }
}

/// Warns of an event or an export that is dated after the timestamp. The signature existed at the
/// timestamp's time, so nothing that it covers can have happened later.
fn check_clock<S: Summary>(
    statement: &Statement<S>,
    verified_time: jiff::Timestamp,
) -> Option<Check> {
    let latest = verified_time.as_millisecond() as f64 + CLOCK_TOLERANCE_MS;
    let event_times = (statement.first_seq..)
        .zip(&statement.events)
        .map(|(seq, event)| (Some(seq), event.time));
    for (seq, millis) in event_times.chain([(None, statement.header.exported_at)]) {
        let Some(millis) = millis else {
            continue;
        };
        if millis <= latest {
            continue;
        }
        let what = seq.map_or("The export".into(), |seq| format!("Event #{seq}"));
        let when = time::from_millis(millis).map_or("far in the future".into(), time::readable);
        let message = format!(
            "{what} is dated {when}, after the verified timestamp. The producer's clock or claim is wrong."
        );
        return Some(Check {
            seq,
            ..Check::warn(CheckCode::Clock, message)
        });
    }
    None
}
