//! What Perito's plugin for OpenCode sends. A result is a call's `state`, and is read as in an export.

use std::path::PathBuf;

use perito_encoding::json::Json;

use super::result;
use crate::agents::Agent;
use crate::hook::{Hook, ReadEnd};
use crate::transcript::calls::folder_from;

pub(super) fn read(payload: Json<'_>, _: ReadEnd) -> Option<Hook> {
    let [folder, input, state] = payload.pick(["cwd", "tool_input", "tool_response"]);
    let hook = Hook::read_usual_form(
        |tool, input| Agent::Opencode.action(tool, input),
        payload,
        |call| result::end_of(state, call.action.is_command()),
    )?;
    Some(Hook {
        folder: folder_from(&folder.text(), &input.get("workdir").text()).map(PathBuf::from),
        ..hook
    })
}
