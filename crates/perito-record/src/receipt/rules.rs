//! Which files a receipt covers. The rules are read once, before the run, so the command cannot change
//! them to hide its work.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use ignore::gitignore::{Gitignore, GitignoreBuilder};
use perito_core::text;

use crate::error::{AtPath, Error, Result};
use crate::files;
use crate::project::Project;

/// What Proctor leaves out at the top of the folder.
const LEFT_OUT: [&str; 3] = [".proctor", "node_modules", "dist"];

pub(super) struct IgnoreRules {
    root: PathBuf,
    /// Each folder's `.gitignore`, by that folder.
    gitignores: HashMap<PathBuf, Gitignore>,
    /// The repository's `info/exclude`, and then the user's own file.
    fallbacks: Vec<Gitignore>,
    proctor_globs: GlobSet,
    /// The receipt itself.
    own_file: PathBuf,
}

impl IgnoreRules {
    /// `ignore_file` replaces `.proctorignore`.
    pub fn new(root: &Path, ignore_file: Option<&Path>, own_file: PathBuf) -> Result<Self> {
        let default_file = root.join(".proctorignore");
        let bytes = match ignore_file {
            Some(path) => std::fs::read(path).at(path)?,
            None => files::read_if_there(&default_file)?.unwrap_or_default(),
        };
        let proctor_globs =
            proctor_globs(&text::decode(&bytes)).map_err(|reason| Error::UnusableIgnoreFile {
                path: ignore_file.unwrap_or(&default_file).to_owned(),
                reason,
            })?;
        let mut rules = Self {
            root: root.to_owned(),
            gitignores: HashMap::new(),
            fallbacks: Vec::new(),
            proctor_globs,
            own_file,
        };
        if let Ok(project) = Project::containing(root) {
            for folder in root
                .ancestors()
                .skip(1)
                .take_while(|folder| folder.starts_with(project.root()))
            {
                rules.read_gitignore(folder);
            }
            let mut exclude = GitignoreBuilder::new(project.root());
            exclude.add(project.common_git_folder().join("info/exclude"));
            rules.fallbacks.extend(exclude.build());
            rules
                .fallbacks
                .push(GitignoreBuilder::new(project.root()).build_global().0);
        }
        Ok(rules)
    }

    /// Git passes over a pattern that it cannot read, and so does this.
    pub fn read_gitignore(&mut self, folder: &Path) {
        let (gitignore, _) = Gitignore::new(folder.join(".gitignore"));
        if !gitignore.is_empty() {
            self.gitignores.insert(folder.to_owned(), gitignore);
        }
    }

    /// Whether git, or Proctor's own default, leaves this out. A file that git tracks counts all the same.
    pub fn ignores_untracked(&self, path: &Path, is_folder: bool) -> bool {
        let name = path.file_name().unwrap_or_default();
        if name == ".git"
            || (LEFT_OUT.iter().any(|left_out| name == *left_out)
                && path.parent() == Some(&self.root))
        {
            return true;
        }
        // The nearest `.gitignore` that says anything decides.
        let nearest_first = path
            .ancestors()
            .skip(1)
            .filter_map(|folder| self.gitignores.get(folder));
        let mut answers = nearest_first
            .chain(&self.fallbacks)
            .map(|rules| rules.matched(path, is_folder));
        answers
            .find(|answer| !answer.is_none())
            .is_some_and(|answer| answer.is_ignore())
    }

    /// Whether a file is left out even if git tracks it. `name` is its path from the root.
    pub fn excludes(&self, path: &Path, name: &str) -> bool {
        name.starts_with(".proctor/") || path == self.own_file || self.proctor_globs.is_match(name)
    }
}

/// Each line is a glob for the whole path, and not a rule of git's.
fn proctor_globs(text: &str) -> std::result::Result<GlobSet, String> {
    let mut globs = GlobSetBuilder::new();
    for line in text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
    {
        if line.starts_with('!') {
            return Err(format!(
                "the line `{line}` starts with `!`, for which Proctor leaves out every file"
            ));
        }
        globs.add(
            GlobBuilder::new(line.trim_start_matches('/'))
                .literal_separator(true)
                .build()
                .map_err(|error| error.to_string())?,
        );
    }
    globs.build().map_err(|error| error.to_string())
}
