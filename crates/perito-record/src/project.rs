//! A git work tree, and where Perito keeps its record. Finding these starts no process, so a hook is quick.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use etcetera::base_strategy::{BaseStrategy, Xdg};
use perito_core::Digest;
use perito_core::ProjectPolicy;
use perito_git::Git;
use perito_session::DeclaredCheck;

use crate::error::{AtPath, Error, Result};

/// Perito's folder under `$XDG_CONFIG_HOME`.
pub(crate) fn config_folder() -> Result<PathBuf> {
    Ok(Xdg::new()
        .map_err(|_| Error::NoHome)?
        .config_dir()
        .join("perito"))
}

/// Perito's folder under `$XDG_DATA_HOME`.
pub(crate) fn data_folder() -> Result<PathBuf> {
    Ok(Xdg::new()
        .map_err(|_| Error::NoHome)?
        .data_dir()
        .join("perito"))
}

/// One git work tree.
#[derive(Clone)]
pub struct Project {
    root: PathBuf,
    git: Git,
    git_folder: PathBuf,
    /// The git folder that all work trees of the repository share.
    common_git_folder: PathBuf,
    /// The repository's folder under Perito's data folder. It is that of the main checkout.
    store: PathBuf,
    /// This work tree's own folder there.
    own_store: PathBuf,
}

impl Project {
    /// The work tree that holds this folder.
    pub fn containing(folder: &Path) -> Result<Self> {
        let real = fs::canonicalize(folder).at(folder)?;
        let found = real
            .ancestors()
            .find_map(|root| Some((root, git_folder_of(root)?)));
        let (root, git_folder) = found.ok_or_else(|| Error::NotInWorkTree(folder.to_owned()))?;
        let common = fs::read_to_string(git_folder.join("commondir")).unwrap_or_default();
        let common_git_folder: PathBuf = git_folder.join(common.trim());
        let common_git_folder: PathBuf =
            fs::canonicalize(&common_git_folder).unwrap_or(common_git_folder);
        let repository: &Path = match common_git_folder.parent() {
            _ if common.is_empty() => root,
            Some(main_checkout) if common_git_folder.ends_with(".git") => main_checkout,
            _ => &common_git_folder,
        };
        Ok(Self {
            root: root.to_owned(),
            git: Git::new(root),
            git_folder,
            store: store_for(repository)?,
            own_store: store_for(root)?,
            common_git_folder,
        })
    }

    /// The repository's work tree that holds this path, which need not exist yet.
    pub(crate) fn work_tree_holding(&self, path: &Path) -> Option<Self> {
        let folder: &Path = path.ancestors().find(|folder| folder.is_dir())?;
        Self::containing(folder)
            .ok()
            .filter(|other| other.common_git_folder == self.common_git_folder)
    }

    /// Whether the repository has linked work trees.
    pub(crate) fn has_linked_work_trees(&self) -> bool {
        self.common_git_folder.join("worktrees").is_dir()
    }

    /// The repository's linked work trees that are still on the disk.
    pub(crate) fn linked_work_trees(&self) -> Vec<Self> {
        let entries = fs::read_dir(self.common_git_folder.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten();
        let work_tree_of = |entry: fs::DirEntry| {
            let dot_git: PathBuf = entry
                .path()
                .join(fs::read_to_string(entry.path().join("gitdir")).ok()?.trim());
            Self::containing(dot_git.parent()?).ok()
        };
        entries.filter_map(work_tree_of).collect()
    }

    /// The work tree to record an agent's event in. That is the one where the session started, unless
    /// the agent has since gone with `cd` into another work tree of the same repository.
    pub(crate) fn of_agent(started_in: Option<&Path>, now_in: Option<&Path>) -> Result<Self> {
        let current = now_in.map(Self::containing);
        match (started_in.map(Self::containing), current) {
            (Some(Ok(first)), Some(Ok(current)))
                if first.common_git_folder() != current.common_git_folder() =>
            {
                Ok(first)
            }
            (_, Some(Ok(current))) => Ok(current),
            (Some(result), _) | (None, Some(result)) => result,
            (None, None) => Self::containing(Path::new(".")),
        }
    }

    /// Its top folder.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The name of its top folder.
    pub fn name(&self) -> String {
        self.root
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .into_owned()
    }

    /// The branch that is checked out or being rebased, or else `HEAD`.
    pub fn branch(&self) -> String {
        let named_in = |file: &str| {
            let text = fs::read_to_string(self.git_folder.join(file)).ok()?;
            Some(
                text.trim_start_matches("ref: ")
                    .trim()
                    .strip_prefix("refs/heads/")?
                    .to_owned(),
            )
        };
        let branch = ["HEAD", "rebase-merge/head-name", "rebase-apply/head-name"]
            .into_iter()
            .find_map(named_in);
        match branch {
            // A repository that keeps its refs in a reftable has only this stand-in in the file.
            Some(branch) if branch == ".invalid" => self
                .git()
                .line("symbolic-ref", &["--short", "HEAD"])
                .unwrap_or_else(|_| "HEAD".to_owned()),
            Some(branch) => branch,
            None => "HEAD".to_owned(),
        }
    }

    /// The branch's name, as the start of a file's.
    pub(crate) fn branch_as_file_name(&self) -> String {
        self.branch().replace(
            |character: char| !character.is_alphanumeric() && !"._-".contains(character),
            "-",
        )
    }

    /// The case of the events that are recorded now.
    pub(crate) fn case(&self) -> String {
        case_of_branch(&self.branch())
    }

    /// The `[checks]` of the policy in the work tree. One that cannot be read declares none; `status`
    /// and the gate say what is wrong with it.
    pub(crate) fn declared_checks(&self) -> BTreeMap<String, DeclaredCheck> {
        self.own_policy()
            .map(|policy| declared_in(&policy))
            .unwrap_or_default()
    }

    fn own_policy(&self) -> Result<ProjectPolicy> {
        let bytes: Vec<u8> = fs::read(self.root.join(ProjectPolicy::PATH)).unwrap_or_default();
        ProjectPolicy::parse(&bytes).map_err(|error| Error::UnusablePolicy {
            place: ProjectPolicy::PATH.to_owned(),
            error,
        })
    }

    /// The policy in a commit. It is the default one if that has none.
    pub(crate) fn policy_in(&self, commit: &str) -> Result<ProjectPolicy> {
        let name: String = format!("{commit}:{}", ProjectPolicy::PATH);
        let bytes: Vec<u8> = self
            .git
            .run_for_bytes("cat-file", &["blob", &name])
            .unwrap_or_default();
        ProjectPolicy::parse(&bytes).map_err(|error| Error::UnusablePolicy {
            place: format!("{} on the base", ProjectPolicy::PATH),
            error,
        })
    }

    /// The base's policy, which the gate applies, with any further checks that the work tree's names.
    pub fn policy_with_all_checks(&self, base: Option<&str>) -> Result<ProjectPolicy> {
        let commit: Option<String> = match base {
            Some(base) => Some(
                self.git
                    .base_commit(base)?
                    .ok_or_else(|| Error::UnknownBase(base.to_owned()))?,
            ),
            None => self.default_base_commit(),
        };
        let mut policy: ProjectPolicy = match commit {
            Some(commit) => self.policy_in(&commit)?,
            None => ProjectPolicy::default(),
        };
        for (name, check) in self.own_policy()?.checks {
            policy.checks.entry(name).or_insert(check);
        }
        Ok(policy)
    }

    /// The commit of the base that the gate would choose, if there is one.
    pub(crate) fn default_base_commit(&self) -> Option<String> {
        self.git.base_commit(&self.git.default_base().ok()?).ok()?
    }

    /// Whether git ignores this path, or cannot tell.
    pub fn ignores(&self, path: &str) -> bool {
        self.git.ignores(path)
    }

    pub(crate) fn git(&self) -> &Git {
        &self.git
    }

    /// A file or folder in which Perito keeps something about this repository.
    pub(crate) fn stored(&self, name: &str) -> PathBuf {
        self.store.join(name)
    }

    /// The same for what is about this one work tree.
    pub(crate) fn stored_for_work_tree(&self, name: &str) -> PathBuf {
        self.own_store.join(name)
    }

    /// The name of the main checkout's folder.
    pub(crate) fn repository_name(&self) -> String {
        self.main_checkout().as_ref().unwrap_or(self).name()
    }

    /// For a linked work tree, the one that holds the repository.
    pub(crate) fn main_checkout(&self) -> Option<Self> {
        let common = self.common_git_folder();
        let root = common.parent().filter(|_| common.ends_with(".git"))?;
        Self::containing(root)
            .ok()
            .filter(|it| it.root != self.root)
    }

    /// The git folder that all work trees of the repository share.
    pub fn common_git_folder(&self) -> &Path {
        &self.common_git_folder
    }
}

pub(crate) fn declared_in(policy: &ProjectPolicy) -> BTreeMap<String, DeclaredCheck> {
    let checks = policy.checks.iter();
    checks
        .map(|(name, check)| (name.clone(), check.declared().clone()))
        .collect()
}

fn store_for(root: &Path) -> Result<PathBuf> {
    let name = root.file_name().unwrap_or_default().to_string_lossy();
    let name: String = name
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .take(24)
        .collect();
    let digest = Digest::of(root.as_os_str().as_encoded_bytes()).to_string();
    Ok(data_folder()?
        .join("projects")
        .join(format!("{name}-{digest:.16}")))
}

pub(crate) fn case_of_branch(branch: &str) -> String {
    format!("branch:{branch}")
}

/// In a linked work tree or a submodule, `.git` is a file that names the folder.
fn git_folder_of(root: &Path) -> Option<PathBuf> {
    let dot_git = root.join(".git");
    if dot_git.join("HEAD").is_file() {
        return Some(dot_git);
    }
    let link = fs::read_to_string(dot_git).ok()?;
    Some(root.join(link.strip_prefix("gitdir:")?.trim()))
}
