//! Perito's hooks in an agent's personal project settings. Everything else in those files is kept.

use std::env;
use std::path::{Path, PathBuf};

use perito_session::Agent;
use perito_session::agents::{HookSetup, MainCheckout, Transcripts};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::destination::{self, FileKind, Refusal};
use crate::error::{Error, Result};
use crate::files;
use crate::json_edit::{self, Step};
use crate::obstacles;
use crate::program;
use crate::project::Project;
use crate::text_file::TextFile;

const HOOKS: Step<'static> = Step::Member("hooks");

/// An agent's settings file, from the project's folder.
pub fn file_of(agent: Agent) -> &'static str {
    agent.definition().hooks.settings_file
}

/// The folder in which an agent keeps its user's settings and sessions.
pub fn folder_of_agent(transcripts: &Transcripts) -> Option<PathBuf> {
    match env::var_os(transcripts.variable) {
        Some(folder) if !folder.is_empty() => {
            Some(Path::new(&folder).join(transcripts.folder_in_variable))
        }
        _ => Some(env::home_dir()?.join(transcripts.default_folder)),
    }
}

/// Whether `perito init` by itself sets this agent up.
pub fn is_in_use(project: &Project, agent: Agent) -> bool {
    let definition = agent.definition();
    let signs: &[&str] = definition.hooks.signs_of_use;
    let has_sign = |folder: &Path| signs.iter().any(|sign| folder.join(sign).is_dir());
    signs.is_empty()
        || has_sign(project.root())
        || project.root().join(file_of(agent)).exists()
        || env::home_dir().is_some_and(|home| has_sign(&home))
        || folder_of_agent(&definition.transcripts).is_some_and(|folder| folder.is_dir())
}

/// The work tree whose settings file holds the hooks that an agent runs in `project`.
pub(crate) fn holder_of_hooks(project: &Project, agent: Agent) -> Project {
    match (
        agent.definition().hooks.main_checkout,
        project.main_checkout(),
    ) {
        (MainCheckout::OnlyWith(_), Some(main)) => main,
        _ => project.clone(),
    }
}

/// Whether the agent is sent back at the end of a turn with a serious finding.
pub fn sends_back(project: &Project, agent: Agent) -> bool {
    files::load(&send_back_path(project, agent)) == Some(true)
}

/// Returns whether it was on before.
pub fn set_send_back(project: &Project, agent: Agent, is_on: bool) -> Result<bool> {
    let was_on: bool = sends_back(project, agent);
    if was_on != is_on {
        files::store(&send_back_path(project, agent), &is_on)?;
    }
    Ok(was_on)
}

/// The choice is kept beside the ledger and not in the hook's command, which Codex's user would have to
/// approve again.
fn send_back_path(project: &Project, agent: Agent) -> PathBuf {
    let main: Option<Project> = project.main_checkout();
    main.as_ref()
        .unwrap_or(project)
        .stored(&format!("send-back/{}", agent.engine()))
}

/// How far an agent is set up.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HookState {
    /// Every hook is there.
    Installed,
    /// Some are missing, or are not as this version writes them.
    Partial,
    /// None is there.
    Missing,
    /// They are there, but the agent does not run them. This says why, and what to do.
    NotRun(String),
}

impl HookState {
    /// How far it is set up in this project.
    pub fn of(project: &Project, agent: Agent) -> Result<Self> {
        let mut settings = Settings::read(&holder_of_hooks(project, agent), agent)?;
        if settings.state() == Self::Missing
            && agent.definition().hooks.main_checkout == MainCheckout::Shared
            && let Some(main) = project.main_checkout()
        {
            settings = Settings::read(&main, agent)?;
        }
        Ok(match settings.state() {
            Self::Installed => {
                obstacles::find(project, agent, &settings).map_or(Self::Installed, Self::NotRun)
            }
            state => state,
        })
    }
}

/// One of Perito's hooks, and its place in the settings file.
pub(crate) struct Handler {
    pub event: &'static str,
    pub group: usize,
    pub index: usize,
    pub value: Value,
}

/// What a settings file had before it got the hooks. Taking them out leaves these, even if they are empty.
#[derive(Default, Serialize, Deserialize)]
struct Before {
    had_file: bool,
    /// The events under `hooks`. `None` if there was no such member.
    events: Option<Vec<String>>,
}

/// A settings file. Its members are the agent's business, so it is edited as text.
pub(crate) struct Settings {
    agent: Agent,
    file: TextFile,
    text: String,
    /// Where [`Before`] is stored.
    before_path: PathBuf,
}

impl Settings {
    pub fn read(project: &Project, agent: Agent) -> Result<Self> {
        let file = TextFile::in_project(project, file_of(agent))?;
        let text = file.text();
        let problem = match agent.definition().hooks.setup {
            HookSetup::OwnFile(_) => None,
            HookSetup::InSettings { .. } if file.is_well_encoded() => parse(&text).err(),
            HookSetup::InSettings { .. } => Some("it is not UTF-8".to_owned()),
        };
        if let Some(reason) = problem {
            let path = file.path;
            return Err(Error::UnreadableSettings { path, reason });
        }
        Ok(Self {
            agent,
            file,
            text,
            before_path: project.stored_for_work_tree(&format!("before-init/{}", agent.engine())),
        })
    }

    pub fn is_new(&self) -> bool {
        !self.file.exists()
    }

    pub fn state(&self) -> HookState {
        let events = match self.setup() {
            HookSetup::InSettings { events, .. } => events,
            HookSetup::OwnFile(own) if self.text.lines().eq(self.with_own_program(own).lines()) => {
                return HookState::Installed;
            }
            HookSetup::OwnFile(_) if self.text.contains(&self.command()) => {
                return HookState::Partial;
            }
            HookSetup::OwnFile(_) => return HookState::Missing,
        };
        let members = self.members();
        match events
            .iter()
            .filter(|event| has_hook(&members, event))
            .count()
        {
            0 => HookState::Missing,
            count if count == events.len() => HookState::Installed,
            _ => HookState::Partial,
        }
    }

    pub fn path(&self) -> &Path {
        &self.file.path
    }

    pub fn own_handlers(&self) -> Vec<Handler> {
        let HookSetup::InSettings { events, .. } = self.setup() else {
            return Vec::new();
        };
        let members = Value::Object(self.members());
        let mut found: Vec<Handler> = Vec::new();
        for event in events {
            let groups = members
                .pointer(&format!("/hooks/{event}"))
                .and_then(Value::as_array);
            for (group, handlers) in groups.into_iter().flatten().map(handlers_of).enumerate() {
                for (index, value) in handlers.iter().enumerate().filter(|(_, it)| is_ours(it)) {
                    found.push(Handler {
                        event,
                        group,
                        index,
                        value: value.clone(),
                    });
                }
            }
        }
        found
    }

    /// Finds out whether [`add_hooks`](Self::add_hooks) would be refused.
    pub fn check_writable(&self) -> Result<()> {
        match (self.state(), self.setup()) {
            (HookState::Installed, _) => Ok(()),
            (HookState::Missing, HookSetup::OwnFile(_)) if !self.text.trim().is_empty() => {
                Err(Error::NotWritten {
                    path: self.file.path.clone(),
                    reason: Refusal::NameTaken,
                })
            }
            _ => self.file.check_writable(),
        }
    }

    /// Returns whether any was added. Codex asks its user to approve a hook again after any change, so
    /// those that are there stay.
    pub fn add_hooks(mut self) -> Result<bool> {
        let (events, timeout) = match self.setup() {
            HookSetup::InSettings { events, timeout } => (events, timeout),
            HookSetup::OwnFile(_) if self.state() == HookState::Installed => return Ok(false),
            HookSetup::OwnFile(own) => {
                self.text = self.with_program(own, &program::for_hooks(false)?);
                return self.write();
            }
        };
        let members = self.members();
        let before = Before {
            had_file: self.file.exists(),
            events: members
                .get("hooks")
                .and_then(Value::as_object)
                .map(|it| it.keys().cloned().collect()),
        };
        if self.state() == HookState::Missing {
            files::store(&self.before_path, &before)?;
        }
        if self.text.trim().is_empty() {
            self.text = "{}\n".to_owned();
        }
        if before.events.is_none() {
            self.append(&[], Some("hooks"), &json!({}))?;
        }
        let command: String = format!("{} hook {}", program::for_hooks(true)?, self.agent.engine());
        for event in events {
            if has_hook(&members, event) {
                continue;
            }
            // The agents have short limits of their own for these two.
            let handler = match *event {
                "SessionEnd" | "Interrupt" => json!({ "type": "command", "command": command }),
                _ => json!({ "type": "command", "command": command, "timeout": timeout }),
            };
            let group = json!({ "hooks": [handler] });
            if before.events.iter().flatten().any(|known| known == event) {
                self.append(&[HOOKS, Step::Member(event)], None, &group)?;
            } else {
                self.append(&[HOOKS], Some(event), &json!([group]))?;
            }
        }
        self.write()
    }

    /// Takes Perito's hooks out, and with them whatever was made to hold them. Returns whether there were any.
    pub fn remove_hooks(mut self, project: &Project) -> Result<bool> {
        if let HookSetup::OwnFile(_) = self.setup() {
            let is_ours: bool = self.state() != HookState::Missing;
            if is_ours {
                self.remove_file(project)?;
            }
            return Ok(is_ours);
        }
        let members = self.members();
        let Some(Value::Object(hooks)) = members.get("hooks") else {
            return Ok(false);
        };
        let before: Before = match files::load(&self.before_path) {
            Some(before) => before,
            None => Before {
                had_file: self.file.path.is_symlink()
                    || project.git().tracks(file_of(self.agent))?,
                events: None,
            },
        };
        let mut events_left = hooks.len();
        for (event, groups) in hooks {
            let groups = groups.as_array().map_or(&[][..], Vec::as_slice);
            let was_there = before.events.iter().flatten().any(|known| known == event);
            if self.remove_from_event(event, groups)? && !was_there {
                self.remove(&[HOOKS, Step::Member(event)])?;
                events_left -= 1;
            }
        }
        if events_left == 0 && !hooks.is_empty() && before.events.is_none() {
            self.remove(&[HOOKS])?;
        }
        if !before.had_file && self.members().is_empty() {
            self.remove_file(project)?;
            return Ok(true);
        }
        self.write()
    }

    /// An empty folder would be taken for a sign that the agent is in use, so that goes too.
    fn remove_file(&self, project: &Project) -> Result<()> {
        destination::remove(&self.file.path, FileKind::Shared)?;
        if !self.agent.definition().hooks.signs_of_use.is_empty() {
            let folders = self.file.path.ancestors().skip(1);
            for folder in folders.take_while(|folder| *folder != project.root()) {
                if std::fs::remove_dir(folder).is_err() {
                    break;
                }
            }
        }
        Ok(())
    }

    fn setup(&self) -> HookSetup {
        self.agent.definition().hooks.setup
    }

    fn command(&self) -> String {
        format!("perito hook {}", self.agent.engine())
    }

    /// The text of a file of Perito's own, with this program in each quoted command.
    fn with_program(&self, own: &str, program: &str) -> String {
        own.replace(
            &format!("\"{}", self.command()),
            &format!("\"{program} hook {}", self.agent.engine()),
        )
    }

    /// The same, with the program that the file now names.
    fn with_own_program(&self, own: &str) -> String {
        let ending: String = format!(" hook {}", self.agent.engine());
        let mut quoted = self.text.split('"').skip(1);
        let program: Option<&str> = quoted.find_map(|text| Some(text.split_once(&ending)?.0));
        self.with_program(
            own,
            program
                .filter(|it| it.ends_with("/bin/perito"))
                .unwrap_or("perito"),
        )
    }

    /// Returns whether the event had Perito's hooks and no others.
    fn remove_from_event(&mut self, event: &str, groups: &[Value]) -> Result<bool> {
        let mut groups_left = groups.len();
        // The last item goes first, so that the numbers of the others stay right.
        for (number, group) in groups.iter().enumerate().rev() {
            let group_path = [HOOKS, Step::Member(event), Step::Index(number)];
            let handlers = handlers_of(group);
            if !handlers.is_empty() && handlers.iter().all(is_ours) {
                self.remove(&group_path)?;
                groups_left -= 1;
                continue;
            }
            for (number, handler) in handlers.iter().enumerate().rev() {
                if is_ours(handler) {
                    self.remove(&[&group_path[..], &[HOOKS, Step::Index(number)]].concat())?;
                }
            }
        }
        Ok(groups_left == 0 && !groups.is_empty())
    }

    fn append(&mut self, path: &[Step<'_>], name: Option<&str>, value: &Value) -> Result<()> {
        json_edit::append(&mut self.text, path, name, value).ok_or_else(|| self.cannot_edit())
    }

    fn remove(&mut self, path: &[Step<'_>]) -> Result<()> {
        json_edit::remove(&mut self.text, path).ok_or_else(|| self.cannot_edit())
    }

    fn cannot_edit(&self) -> Error {
        Error::UnreadableSettings {
            path: self.file.path.clone(),
            reason: "it repeats a member's name".to_owned(),
        }
    }

    /// Returns whether anything changed.
    fn write(&self) -> Result<bool> {
        let is_changed = self.text != self.file.text();
        if is_changed {
            self.file.write(&self.text)?;
        }
        Ok(is_changed)
    }

    fn members(&self) -> Map<String, Value> {
        parse(&self.text).unwrap_or_default()
    }
}

fn has_hook(members: &Map<String, Value>, event: &str) -> bool {
    let groups = members
        .get("hooks")
        .and_then(|hooks| hooks.get(event)?.as_array());
    let mut handlers = groups.into_iter().flatten().flat_map(handlers_of);
    handlers.any(is_ours)
}

fn handlers_of(group: &Value) -> &[Value] {
    let handlers = group.get("hooks").and_then(Value::as_array);
    handlers.map_or(&[], Vec::as_slice)
}

/// A user may have put a path in front of `perito`. A command that does more is the user's own.
fn is_ours(handler: &Value) -> bool {
    let command = handler
        .get("command")
        .and_then(Value::as_str)
        .unwrap_or_default();
    matches!(*command.split_whitespace().collect::<Vec<&str>>(), [program, "hook", _] if program.trim_end_matches(['"', '\'']).rsplit(['/', '\\']).next() == Some("perito"))
}

fn parse(text: &str) -> std::result::Result<Map<String, Value>, String> {
    if text.trim().is_empty() {
        return Ok(Map::new());
    }
    let members: Map<String, Value> =
        serde_json::from_str(text).map_err(|error| error.to_string())?;
    match members.get("hooks") {
        None => Ok(members),
        Some(Value::Object(hooks)) if hooks.values().all(Value::is_array) => Ok(members),
        Some(_) => Err("`hooks` is not an object of lists".to_owned()),
    }
}
