//! The secrets in a project's `.env` files, which its programs load and then print.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use perito_encoding::{secrets, text};
use perito_git::Git;

/// A larger file is no list of settings.
const LARGEST_FILE: u64 = 256 * 1024;

/// A `.env` file that has secret-named variables.
pub(crate) struct DotenvFile {
    path: PathBuf,
    values: Vec<String>,
    /// Its text in the last commit, which is empty if git ignores it.
    committed: OnceLock<String>,
}

impl DotenvFile {
    /// Those in a folder, and in the folders above it up to the top of its work tree.
    pub fn all_for(folder: &Path) -> Vec<Self> {
        let top = folder
            .ancestors()
            .position(|above| above.join(".git").exists());
        let folders = folder.ancestors().take(top.unwrap_or(0) + 1);
        let entries = folders.flat_map(fs::read_dir).flatten().flatten();
        entries
            .filter(|entry| is_dotenv(&entry.file_name().to_string_lossy()))
            .filter_map(|entry| Self::read(entry.path()))
            .collect()
    }

    fn read(path: PathBuf) -> Option<Self> {
        // A password manager may put a named pipe here, and opening that would wait for it.
        let metadata = fs::metadata(&path).ok()?;
        if !metadata.is_file() || metadata.len() > LARGEST_FILE {
            return None;
        }
        let variables = secrets::dotenv_variables(&text::decode(&fs::read(&path).ok()?));
        Some(Self {
            values: secrets::known_values(variables.into_iter()),
            path,
            committed: OnceLock::new(),
        })
    }

    /// Its secrets that are in the text. A value that is committed, as in `.env.example`, is no secret.
    /// Git is asked about that only once a value is found.
    pub fn secrets_in(&self, text: &str) -> impl Iterator<Item = &String> {
        let is_committed = |value: &str| {
            self.committed
                .get_or_init(|| self.committed_text().unwrap_or_default())
                .contains(value)
        };
        self.values
            .iter()
            .filter(move |value| text.contains(*value) && !is_committed(value))
    }

    fn committed_text(&self) -> Option<String> {
        let in_head = format!("HEAD:./{}", self.path.file_name()?.to_string_lossy());
        Git::new(self.path.parent()?)
            .run("cat-file", &["blob", &in_head])
            .ok()
    }
}

fn is_dotenv(name: &str) -> bool {
    name.starts_with(".env") || name.ends_with(".env") || name.starts_with(".dev.vars")
}

/// The secret values of this process's environment, and of the `.env` files for a folder.
pub fn secrets_for(folder: &Path) -> Vec<String> {
    let files = DotenvFile::all_for(folder).into_iter();
    let mut values = environment_secrets();
    values.extend(files.flat_map(|file| file.values));
    values
}

pub(crate) fn environment_secrets() -> Vec<String> {
    secrets::known_values(
        std::env::vars_os().filter_map(|(name, value)| {
            Some((name.into_string().ok()?, value.into_string().ok()?))
        }),
    )
}
