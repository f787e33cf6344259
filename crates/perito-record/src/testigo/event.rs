//! Writes events as the lines of a ledger.

use std::collections::BTreeMap;

use perito_core::report::story::Actor;
use perito_core::seal::Seal;
use perito_core::waiver::Waiver;
use perito_encoding::digest::Digest;
use perito_session::testigo::{Payload, kind_of};
use perito_session::{ActionKind, DeclaredCheck, Event, TreeState};
use serde::{Deserialize, Serialize};
use serde_json::value::{RawValue, to_raw_value};

/// An event that only a recorder can know of. It serialises as its payload.
#[derive(Serialize)]
#[serde(untagged)]
pub enum RecorderEvent<'a> {
    /// The first event of every ledger.
    LedgerStart {
        /// The version of the ledger's format.
        #[serde(rename = "ledgerVersion")]
        version: u32,
    },
    /// A commit that the work made.
    Commit {
        /// Its id.
        sha: &'a str,
        /// The first line of its message.
        subject: &'a str,
        /// The paths that it changes.
        files: &'a [String],
        /// Whether it changes more than those.
        #[serde(rename = "filesTruncated")]
        has_more_files: bool,
        /// Whether it replaces the commit before.
        amend: bool,
        /// Stands for its author, its author's date and its subject, which a rebase keeps.
        origin: String,
        /// The origins of the commits that were undone or amended for it.
        #[serde(skip_serializing_if = "Vec::is_empty")]
        replaces: Vec<String>,
    },
    /// The digest of the agent's transcript so far.
    Transcript {
        /// The transcript's format.
        source: &'a str,
        /// Its file name.
        uri: &'a str,
        /// The digest of its first `bytes` bytes.
        sha256: Digest,
        /// Its length.
        bytes: u64,
    },
    /// The branch is sealed.
    Seal(&'a Seal),
    /// A maintainer accepts what stops a change. No ledger holds this.
    Waiver(&'a Waiver),
}

impl RecorderEvent<'_> {
    fn kind(&self) -> &'static str {
        match self {
            Self::LedgerStart { .. } => "ledger_start",
            Self::Commit { .. } => "commit",
            Self::Transcript { .. } => "external_evidence",
            Self::Seal(_) => "seal",
            Self::Waiver(_) => "waiver",
        }
    }
}

/// What the recorder saw in the work tree beside an event. These become members of its payload.
#[derive(Default, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Observations {
    /// For a result, the state that its checks ran on. For other events, the state at that time.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub tree: Option<TreeState>,
    /// For a result: whether it ran checks, and it cannot be told on which state.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub tree_in_doubt: bool,
    /// For a call: the policy's `[checks]`, if the call runs one.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub declared_checks: BTreeMap<String, DeclaredCheck>,
    /// For a result: the folder that its command ran in, if the call did not say.
    #[serde(rename = "cwd", skip_serializing_if = "Option::is_none")]
    pub folder: Option<String>,
    /// For a prompt.
    #[serde(rename = "context", skip_serializing_if = "Vec::is_empty")]
    pub instruction_files: Vec<InstructionFile>,
    /// For a turn's end.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub files_changed: Vec<ListedFile>,
}

impl Observations {
    /// For the end of a command. `tree` is what its checks ran on, if it has any and that is known.
    pub fn of_command(
        may_run_checks: bool,
        tree: Option<TreeState>,
        folder: Option<String>,
    ) -> Self {
        Self {
            tree_in_doubt: may_run_checks && tree.is_none(),
            tree,
            folder,
            ..Self::default()
        }
    }
}

/// A file such as `AGENTS.md`.
#[derive(Serialize)]
pub struct InstructionFile {
    /// Its path in the project.
    pub uri: String,
    /// The digest of its content.
    pub sha256: Digest,
}

/// A file that a turn changed.
#[derive(Serialize)]
pub struct ListedFile {
    /// Git's letter: `A`, `M` or `D`.
    pub status: char,
    /// Its path in the project.
    pub path: String,
}

/// When an event happened, and in which line of work.
#[derive(Clone, Serialize, Deserialize)]
pub struct EventContext {
    /// Milliseconds since 1970.
    pub time: i64,
    /// The case that it belongs to.
    pub case: String,
    /// The agent's session.
    pub session: String,
    /// The turn, if it is in one.
    pub turn: Option<String>,
}

/// An event that has no place in a ledger yet.
#[derive(Serialize, Deserialize)]
pub struct NewEvent {
    context: EventContext,
    kind: String,
    actor: Actor,
    salt: String,
    payload: Box<RawValue>,
}

#[derive(Serialize)]
struct SaltedPayload<'a, T> {
    #[serde(flatten)]
    event: &'a T,
    #[serde(flatten)]
    observations: &'a Observations,
    salt: &'a str,
}

impl NewEvent {
    /// `salt` must be random. Without it, a withheld payload could be guessed from the event's hash.
    pub fn of_agent(
        event: &Event,
        observations: &Observations,
        context: &EventContext,
        salt: [u8; 16],
    ) -> serde_json::Result<Self> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct Typed<'a> {
            #[serde(flatten)]
            payload: Payload<'a>,
            /// With this, no reader has to guess what a call did from the name of its tool.
            #[serde(skip_serializing_if = "Option::is_none")]
            action_kind: Option<ActionKind>,
        }
        let action_kind = match event {
            Event::Call(call) => Some(ActionKind::from(&call.action)),
            _ => None,
        };
        let payload = Typed {
            payload: Payload(event),
            action_kind,
        };
        Self::new(
            &payload,
            kind_of(event),
            event.actor(),
            observations,
            context,
            salt,
        )
    }

    /// As [`of_agent`](Self::of_agent).
    pub fn of_recorder(
        event: &RecorderEvent<'_>,
        observations: &Observations,
        context: &EventContext,
        salt: [u8; 16],
    ) -> serde_json::Result<Self> {
        Self::new(
            event,
            event.kind(),
            Actor::System,
            observations,
            context,
            salt,
        )
    }

    pub(super) fn of_line(line: &LedgerLine<'_>) -> Self {
        #[derive(Deserialize)]
        struct Salted {
            salt: String,
        }

        let salted: Option<Salted> = serde_json::from_str(line.payload.get()).ok();
        Self {
            context: EventContext {
                time: line.ts,
                case: line.case_id.clone(),
                session: line.term_id.clone(),
                turn: line.turn_id.clone(),
            },
            kind: line.kind.clone(),
            actor: line.actor,
            salt: salted.map_or_else(|| line.hash.clone(), |salted| salted.salt),
            payload: line.payload.to_owned(),
        }
    }

    /// Leaves open whether a person or an agent acted.
    pub fn by_the_system(self) -> Self {
        Self {
            actor: Actor::System,
            ..self
        }
    }

    /// Whether a ledger's line is this very event.
    pub fn is_written_as(&self, line: &str) -> bool {
        line.contains(&self.salt)
    }

    fn new<T: Serialize>(
        event: &T,
        kind: &str,
        actor: Actor,
        observations: &Observations,
        context: &EventContext,
        salt: [u8; 16],
    ) -> serde_json::Result<Self> {
        let salt = hex::encode(salt);
        let payload = to_raw_value(&SaltedPayload {
            event,
            observations,
            salt: &salt,
        })?;
        Ok(Self {
            context: context.clone(),
            kind: kind.to_owned(),
            actor,
            salt,
            payload,
        })
    }
}

/// A ledger's line, with its members in Testigo's order.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct LedgerLine<'a> {
    pub seq: u64,
    pub ts: i64,
    pub case_id: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub turn_id: Option<String>,
    pub kind: String,
    pub term_id: String,
    pub actor: Actor,
    #[serde(borrow)]
    pub payload: &'a RawValue,
    pub prev_hash: String,
    pub hash: String,
}

/// Where the next event of a ledger goes.
#[derive(Clone, Debug)]
pub struct ChainEnd {
    next_seq: u64,
    last_hash: String,
}

impl Default for ChainEnd {
    /// That of an empty ledger.
    fn default() -> Self {
        Self {
            next_seq: 0,
            last_hash: "genesis".to_owned(),
        }
    }
}

impl ChainEnd {
    /// That of a ledger which ends in this line.
    pub fn after(line: &str) -> serde_json::Result<Self> {
        let line: LedgerLine<'_> = serde_json::from_str(line)?;
        Ok(Self {
            next_seq: line.seq.saturating_add(1),
            last_hash: line.hash,
        })
    }

    /// Links an event to the chain. Returns its line, with the line feed.
    pub fn append(&mut self, event: &NewEvent) -> serde_json::Result<String> {
        let mut line = LedgerLine {
            seq: self.next_seq,
            ts: event.context.time,
            case_id: event.context.case.clone(),
            turn_id: event.context.turn.clone(),
            kind: event.kind.clone(),
            term_id: event.context.session.clone(),
            actor: event.actor,
            payload: &event.payload,
            prev_hash: self.last_hash.clone(),
            hash: String::new(),
        };
        // An event's hash is that of its line with an empty `hash`.
        line.hash = Digest::of(serde_json::to_vec(&line)?).to_string();
        let text = serde_json::to_string(&line)?;
        self.next_seq += 1;
        self.last_hash = line.hash;
        Ok(text + "\n")
    }
}
