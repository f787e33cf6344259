//! What Perito's extension for Pi sends. A result is as Pi gave it, and is read as in a transcript.

use perito_encoding::json::Json;

use super::result;
use crate::agents::Agent;
use crate::hook::{Hook, ReadEnd};

pub(super) fn read(payload: Json<'_>, _: ReadEnd) -> Option<Hook> {
    Hook::read_usual_form(
        |tool, input| Agent::Pi.action(tool, input),
        payload,
        |call| result::end_of(payload.get("tool_response"), call.action.is_command()),
    )
}
