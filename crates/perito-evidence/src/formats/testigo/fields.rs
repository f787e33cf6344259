//! The members of an event's line.

use perito_encoding::json::Json;

pub struct EventFields<'a> {
    pub seq: Json<'a>,
    pub time: Json<'a>,
    pub case: Json<'a>,
    pub turn: Json<'a>,
    pub kind: Json<'a>,
    pub terminal: Json<'a>,
    pub session: Json<'a>,
    pub actor: Json<'a>,
    pub payload: Json<'a>,
    pub previous: Json<'a>,
    pub hash: Json<'a>,
}

impl<'a> EventFields<'a> {
    pub fn of(line: Json<'a>) -> Self {
        let [
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        ] = line.pick([
            "seq",
            "ts",
            "caseId",
            "turnId",
            "kind",
            "termId",
            "sessionId",
            "actor",
            "payload",
            "prevHash",
            "hash",
        ]);
        Self {
            seq,
            time,
            case,
            turn,
            kind,
            terminal,
            session,
            actor,
            payload,
            previous,
            hash,
        }
    }
}

/// Whether this is what manual redaction leaves of a payload.
pub fn is_removed(payload: Json<'_>) -> bool {
    let mut members = payload.members();
    members
        .next()
        .is_some_and(|(name, value)| name.is("redacted") && value.is("manual"))
        && members.next().is_none()
}
