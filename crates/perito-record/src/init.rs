//! Sets up recording in a project, and takes it out again.

use perito_core::{ProjectPolicy, SignerList, VariantArray};
use perito_session::Agent;

use crate::error::{Error, Result};
use crate::key::Key;
use crate::marker;
use crate::project::Project;
use crate::settings::{self, Settings};
use crate::text_file::TextFile;

const ATTRIBUTES: &str = "\
# A pull request shows the evidence folded.
evidence/** linguist-generated=true gitlab-generated=true
# Two people can add their keys at once.
allowed_signers merge=union
";

/// What [`init`] did. Each flag is false where there was nothing to do.
pub struct Setup {
    /// The user's key.
    pub key: Key,
    /// Whether it was made now.
    pub made_key: bool,
    /// The address under which the key was added to the signer list, if it was not there.
    pub listed_as: Option<String>,
    /// Whether the default policy was written.
    pub wrote_policy: bool,
    /// The agents whose settings got hooks.
    pub hooked: Vec<Agent>,
    /// The files that were staged, so that an agent runs its hooks in linked work trees too.
    pub staged: Vec<String>,
}

/// Makes the key, lists it, writes the default policy and adds the hooks. It can be run twice.
pub fn init(project: &Project, agents: &[Agent]) -> Result<Setup> {
    // Whatever can be refused is looked at before anything in the project is written.
    let all_settings = read_settings(project, agents)?;
    for (_, settings) in &all_settings {
        settings.check_writable()?;
    }
    let policy = TextFile::in_project(project, ProjectPolicy::PATH)?;
    let wrote_policy = !policy.exists();
    if wrote_policy {
        policy.check_writable()?;
    }
    let attributes = TextFile::in_project(project, ProjectPolicy::ATTRIBUTES_PATH)?;
    if !attributes.exists() {
        attributes.check_writable()?;
    }
    let made_key = Key::create_if_missing()?;
    let key = Key::load()?;
    let listed_as = if is_listed(project, &key)? {
        None
    } else {
        Some(email(project)?)
    };

    if let Some(email) = &listed_as {
        TextFile::in_project(project, ProjectPolicy::SIGNERS_PATH)?
            .append_line(&format!("{email} {}", key.public_line()))?;
    }
    if wrote_policy {
        let list =
            SignerList::parse(&TextFile::in_project(project, ProjectPolicy::SIGNERS_PATH)?.text());
        match list
            .iter()
            .flat_map(|list| &list.signers)
            .find_map(|signer| signer.name())
        {
            Some(first) => policy.write(&ProjectPolicy::first_text(first))?,
            None => policy.write(ProjectPolicy::DEFAULT_TEXT)?,
        }
    }
    if !attributes.exists() {
        attributes.write(ATTRIBUTES)?;
    }
    let mut hooked = Vec::new();
    let mut staged = Vec::new();
    for (agent, settings) in all_settings {
        let file = settings::file_of(agent);
        if settings.is_new() && !project.git().ignores(file) {
            TextFile::at(project.common_git_folder().join("info/exclude"))?
                .append_line(&format!("/{file}"))?;
        }
        if settings.add_hooks()? {
            hooked.push(agent);
        }
        staged.extend(marker::add(project, agent)?);
    }
    Ok(Setup {
        key,
        made_key,
        listed_as,
        wrote_policy,
        hooked,
        staged,
    })
}

/// The agents to set up where none is named. One that only seems to be in use must not stop the others,
/// so it is left out if its hooks cannot be written. The reasons for that are returned too.
pub fn agents_in_use(project: &Project) -> (Vec<Agent>, Vec<(Agent, Error)>) {
    let (mut agents, mut left_out) = (Vec::new(), Vec::new());
    for &agent in Agent::VARIANTS {
        if agent.definition().hooks.signs_of_use.is_empty() {
            agents.push(agent);
        } else if settings::is_in_use(project, agent) {
            match Settings::read(project, agent).and_then(|it| it.check_writable()) {
                Ok(()) => agents.push(agent),
                Err(error) => left_out.push((agent, error)),
            }
        }
    }
    (agents, left_out)
}

/// Takes the hooks out. Returns the agents that had any.
pub fn remove_hooks(project: &Project, agents: &[Agent]) -> Result<Vec<Agent>> {
    let mut unhooked = Vec::new();
    for (agent, settings) in read_settings(project, agents)? {
        let had_hooks = settings.remove_hooks(&settings::holder_of_hooks(project, agent))?;
        // Version 0.2 wrote every agent's hooks into the work tree's own file.
        if Settings::read(project, agent)?.remove_hooks(project)? || had_hooks {
            unhooked.push(agent);
        }
        marker::remove(project, agent)?;
    }
    Ok(unhooked)
}

/// Whether the signer list in the work tree holds this key.
pub(crate) fn is_listed(project: &Project, key: &Key) -> Result<bool> {
    let file = TextFile::in_project(project, ProjectPolicy::SIGNERS_PATH)?;
    let list = SignerList::parse(&file.text());
    Ok(list.is_ok_and(|list| {
        list.signers
            .iter()
            .any(|signer| signer.key_id() == key.id())
    }))
}

fn read_settings(project: &Project, agents: &[Agent]) -> Result<Vec<(Agent, Settings)>> {
    agents
        .iter()
        .map(|&agent| {
            Ok((
                agent,
                Settings::read(&settings::holder_of_hooks(project, agent), agent)?,
            ))
        })
        .collect()
}

/// The address must be one word of a signer list.
pub(crate) fn email(project: &Project) -> Result<String> {
    let from_environment = || {
        ["GIT_AUTHOR_EMAIL", "EMAIL"]
            .iter()
            .find_map(|name| std::env::var(name).ok())
    };
    let email = project
        .git()
        .line("config", &["user.email"])
        .ok()
        .or_else(from_environment)
        .unwrap_or_default();
    if email.is_empty()
        || email.contains(|character: char| character.is_whitespace() || "\"#,".contains(character))
    {
        return Err(Error::NoEmail);
    }
    Ok(email)
}
