//! The shape of an agent's row in the registry.

use perito_encoding::format::Format;
use perito_encoding::json::Json;

use crate::action::{ActionKind, Members};
use crate::hook::{CallEnd, Hook, ReadEnd};
use crate::transcript::event_log::EventLog;
use crate::transcript::{Source, TranscriptHeader};

pub struct Definition {
    /// Its name in flags, such as `claude-code`.
    pub name: &'static str,
    /// Its name for people.
    pub title: &'static str,
    /// Its own tools. What any other tool does is guessed from that tool's name.
    pub tools: &'static [(ActionKind, &'static [&'static str])],
    /// Those that only look at files or search. A story folds a run of their calls.
    pub searching_tools: &'static [&'static str],
    pub members: Members,
    /// The files in a project that instruct it.
    pub instruction_files: &'static [&'static str],
    /// Where it keeps its plans and memories. An edit there is no part of the work.
    pub note_folders: &'static [&'static str],
    pub transcripts: Transcripts,
    pub hooks: Hooks,
}

pub struct Transcripts {
    pub format: Format,
    /// The environment variable that names the agent's folder.
    pub variable: &'static str,
    /// The way from the folder that the variable names to the agent's own. It is empty if they are the same.
    pub folder_in_variable: &'static str,
    /// The environment variable that moves only the sessions.
    pub sessions_variable: Option<&'static str>,
    /// The agent's folder under the home folder, where that variable is not set.
    pub default_folder: &'static str,
    /// The subfolders that hold the sessions, and at most how many levels down in them their files lie.
    pub subfolders: &'static [&'static str],
    pub depth: usize,
    /// Tells the files that hold sessions from others there, such as those with credentials.
    pub is_session_file: fn(name: &str) -> bool,
    /// The folders under `ID/` whose files belong to the transcript `ID.jsonl`.
    pub side_folders: &'static [&'static str],
    /// A text that marks a transcript even after it has been re-indented.
    pub mark: &'static str,
    /// `None` for a line that does not tell, such as the bookkeeping that often comes first.
    pub(crate) header: fn(line: Json<'_>) -> Option<TranscriptHeader>,
    pub(crate) read: fn(&Source<'_>, &mut EventLog),
    /// How the call with this id ended, if this line says so.
    pub(crate) find_end: fn(line: Json<'_>, call_id: &str) -> Option<CallEnd>,
}

pub struct Hooks {
    /// The file in a project that `perito init` adds the hooks to.
    pub settings_file: &'static str,
    /// The other files in a project that can hold hooks or switch them off.
    pub other_settings_files: &'static [&'static str],
    pub setup: HookSetup,
    /// `perito init` by itself sets the agent up only if the project or the home folder has one of these
    /// folders. If none is listed, it always does.
    pub signs_of_use: &'static [&'static str],
    /// What its user must do after `perito init`, if anything.
    pub advice: Option<&'static str>,
    /// The environment variable that tells a hook which folder the session started in.
    pub project_variable: Option<&'static str>,
    /// The environment variable that tells a command which session started it.
    pub session_variable: Option<&'static str>,
    pub main_checkout: MainCheckout,
    /// Whether it shows its user what a hook prints at a turn's end.
    pub shows_messages: bool,
    /// Whether only its transcript has a command's exit code, and may get it after the turn has ended.
    pub has_late_exit_codes: bool,
    /// `None` if the payload names no event or no session.
    pub(crate) read: fn(payload: Json<'_>, ReadEnd) -> Option<Hook>,
}

/// What `perito init` writes into the settings file.
#[derive(Clone, Copy)]
pub enum HookSetup {
    /// A hook for each event, among the agent's other settings.
    InSettings {
        events: &'static [&'static str],
        /// In the agent's own unit. A hook needs far less, but the first `git status` of a large project
        /// can be slow.
        timeout: u32,
    },
    /// The whole file is Perito's, and has this text.
    OwnFile(&'static str),
}

/// Whether an agent that works in a linked work tree runs the hooks of the main checkout.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MainCheckout {
    Ignored,
    /// It runs those beside the work tree's own.
    Shared,
    /// It runs only those, and only if the work tree has a folder of this name.
    OnlyWith(&'static str),
}
