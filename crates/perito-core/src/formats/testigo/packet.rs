//! A proof packet: the key, the signature and the timestamp round a statement.

use super::chain::Chain;
use super::session::Session;
use super::statement::Statement;
use super::steps::{self, Failure, Step};
use super::{SESSION_CHAIN_PREDICATE, TESTIGO_PREDICATE};
use crate::crypto::digest::Digest;
use crate::crypto::dsse::{Envelope, Payload, Signature};
use crate::crypto::intoto;
use crate::crypto::key::{PublicKey, SignedBy};
use crate::crypto::timestamp::{Imprint, TimestampReport};
use crate::encoding::json::Json;
use crate::encoding::text::{quote, sentence};
use crate::encoding::{base64, time};
use crate::formats::result::{CheckedToken, Examined};
use crate::report::{Check, CheckCode, Format};
use crate::trust::Trust;
use crate::verify::evidence::Receiver;

const FORMAT: &str = "testigo-proofpack/v0.1";

/// Producers' clocks drift, so only a time this much past a verified one is remarked on.
const CLOCK_TOLERANCE_MS: f64 = 5.0 * 60_000.0;

/// A packet's members outside its payload. They are copied, so that the payload can take over the file.
pub(crate) struct PacketHeader {
    contents: Result<(Envelope, String), Failure>,
    timestamp: Option<DeclaredTimestamp>,
}

struct DeclaredTimestamp {
    imprint: Option<Digest>,
    token: Option<Vec<u8>>,
}

impl PacketHeader {
    pub fn read(packet: Json<'_>) -> Self {
        let [format, envelope, key, timestamp] =
            packet.pick(["format", "envelope", "publicKey", "timestamp"]);
        let contents = || {
            Step::Format.require(format.is(FORMAT), || {
                format!(
                    "The packet's format is {}, not {FORMAT}.",
                    format.describe()
                )
            })?;
            let envelope =
                Envelope::read(envelope).map_err(|problem| Step::Envelope.fails(problem))?;
            Ok((
                envelope,
                key.as_str()
                    .ok_or_else(|| Step::Envelope.fails("The packet has no public key."))?
                    .into(),
            ))
        };
        let timestamp = timestamp
            .get("type")
            .is("rfc3161")
            .then(|| DeclaredTimestamp {
                imprint: Digest::parse_typed(&timestamp.get("messageImprint").text()),
                token: timestamp
                    .get("token")
                    .as_str()
                    .and_then(|token| base64::decode(&token)),
            });
        Self {
            contents: contents(),
            timestamp,
        }
    }
}

pub(crate) fn examine_packet(header: PacketHeader, file: Vec<u8>, receiver: &Receiver) -> Examined {
    let opened = header.contents.and_then(|(envelope, key)| {
        let key = base64::decode(&key)
            .ok_or_else(|| Step::Envelope.fails("The public key is not valid base64."))?;
        let payload = envelope
            .payload
            .decode(file)
            .map_err(|problem| Step::Envelope.fails(problem))?;
        // Later signatures are ignored, as upstream ignores them.
        Ok((
            envelope.payload_type,
            payload,
            key,
            envelope.signatures.into_iter().next().unwrap_or_default(),
        ))
    });
    let (payload_type, payload, key, signature) = match opened {
        Ok(opened) => opened,
        Err(failure) => return steps::report(Format::TestigoPacket, |_| true, Some(failure)),
    };

    // The two take about as long, so they run side by side. The signature's failure still comes first.
    let (signed_by, mut statement) = rayon::join(
        || check_signature(payload_type.as_deref(), &payload, &key, &signature),
        || Statement::read(payload.text(), receiver.profile),
    );
    if let Err(failure) = &signed_by {
        statement.failure = Some(with_damage_located(failure.clone(), &statement));
    }
    let stamp = header
        .timestamp
        .map(|declared| declared.check(signature.bytes.unwrap_or_default(), &receiver.trust));
    let clock_warning = stamp
        .as_ref()
        .and_then(|stamp| check_clock(&statement, &stamp.outcome));

    let mut examined = conclude(statement, payload, |_| true);
    examined.checks.extend(clock_warning);
    Examined {
        signatures: signed_by.into_iter().collect(),
        stamp,
        ..examined
    }
}

/// Checks a Testigo statement from a plain envelope, whose signature is checked apart.
pub(crate) fn examine_statement(
    payload: Payload,
    predicate_type: &str,
    receiver: &Receiver,
) -> Examined {
    if ![TESTIGO_PREDICATE, SESSION_CHAIN_PREDICATE].contains(&predicate_type) {
        let reason = format!(
            "Perito does not know this version of Testigo's predicate: {}.",
            quote(predicate_type)
        );
        return Examined::unchecked(
            Some(Format::DsseEnvelope),
            Step::PredicateType.code(),
            reason,
        );
    }
    conclude(
        Statement::read(payload.text(), receiver.profile),
        payload,
        |step| step > Step::Signature,
    )
}

fn conclude(statement: Statement, payload: Payload, applies: impl Fn(Step) -> bool) -> Examined {
    let chain = Chain::new(payload, statement.first_seq, statement.events);
    let work = Session::new(Some(statement.header), chain);
    Examined {
        work: Some(Box::new(work)),
        ..steps::report(Format::TestigoPacket, applies, statement.failure)
    }
}

fn check_signature(
    payload_type: Option<&str>,
    payload: &Payload,
    key: &[u8],
    signature: &Signature,
) -> Result<SignedBy, Failure> {
    let described = |value: Option<&str>| value.map_or("missing".into(), quote);
    Step::PayloadType.require(payload_type == Some(intoto::PAYLOAD_TYPE), || {
        format!(
            "The payload's type is {}, not {}.",
            described(payload_type),
            intoto::PAYLOAD_TYPE
        )
    })?;
    let id = Digest::of(key).to_string();
    Step::KeyId.require(signature.key_id.as_ref() == Some(&id), || {
        format!(
            "The signature's key id is {}, but the packet's key has the id {id}.",
            described(signature.key_id.as_deref())
        )
    })?;
    let bytes = signature
        .bytes
        .as_ref()
        .ok_or_else(|| Step::Signature.fails("The signature is not valid base64."))?;
    PublicKey::from_bytes(key)
        .and_then(|key| payload.verify(intoto::PAYLOAD_TYPE, &key, bytes))
        .map_err(|error| Step::Signature.fails(sentence(error)))
}

/// A signature cannot say what changed, but the chain under it often can.
fn with_damage_located(failure: Failure, statement: &Statement) -> Failure {
    match statement
        .events
        .iter()
        .find_map(|event| event.fault.as_deref())
    {
        Some(fault) if failure.step == Step::Signature => Failure {
            message: format!("{} {}", failure.message, fault.message),
            seq: fault.seq,
            ..failure
        },
        _ => failure,
    }
}

impl DeclaredTimestamp {
    fn check(self, signature: Vec<u8>, trust: &Trust) -> CheckedToken {
        let outcome = match &self.token {
            _ if self.imprint != Some(Digest::of(&signature)) => {
                TimestampReport::mismatch("the imprint declared beside it is not this signature's")
            }
            Some(token) => TimestampReport::check(token, Imprint::Data(&signature), trust),
            None => TimestampReport::unusable("its token is not a string of base64"),
        };
        CheckedToken {
            outcome,
            token: self.token.unwrap_or_default(),
            stamped: signature,
        }
    }
}

/// Nothing that was signed can have happened after the signature was stamped.
fn check_clock(statement: &Statement, timestamp: &TimestampReport) -> Option<Check> {
    let limit = timestamp.verified_time()?.as_millisecond() as f64 + CLOCK_TOLERANCE_MS;
    let events = (statement.first_seq..)
        .zip(&statement.events)
        .map(|(seq, event)| (Some(seq), event.summary.time));
    let (seq, late) = events
        .chain([(None, statement.header.exported_at)])
        .find_map(|(seq, time)| Some((seq, time.filter(|time| *time > limit)?)))?;
    let what = seq.map_or("The export".into(), |seq| format!("Event #{seq}"));
    let when = time::from_millis(late).map_or("far in the future".into(), time::readable);
    let message = format!(
        "{what} is dated {when}, after the verified timestamp. The producer's clock or claim is wrong."
    );
    Some(Check {
        seq,
        ..Check::warn(CheckCode::Clock, message)
    })
}
