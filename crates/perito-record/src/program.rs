//! The program that hooks start.
//!
//! That is `perito` on the `PATH`, unless this binary came from npm or `uvx`. What npm puts on the `PATH`
//! starts Node first, and `npx` and `uvx` put nothing there and may delete their caches. Hooks then start a
//! copy of the binary in Perito's own folder.

use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::error::{AtPath, Result};
use crate::project::data_folder;

const ON_THE_PATH: &str = "perito";

/// How to write it in a hook. A shell gets `~` for the home folder, so that a shared file names no user.
pub(crate) fn for_hooks(is_for_a_shell: bool) -> Result<String> {
    let Some((binary, copy)) = binary_and_copy() else {
        return Ok(ON_THE_PATH.to_owned());
    };
    let under_home: Option<&Path> = env::home_dir().and_then(|home| copy.strip_prefix(home).ok());
    let written: String = match under_home {
        Some(path) if is_for_a_shell => format!("~/{}", path.display()),
        _ => copy.display().to_string(),
    };
    // Each agent quotes in its own way, so a path that needs quotes is not used.
    if !written
        .chars()
        .all(|it| it.is_alphanumeric() || "~/._-".contains(it))
    {
        return Ok(ON_THE_PATH.to_owned());
    }
    update(&binary, &copy)?;
    Ok(written)
}

/// Brings the copy that hooks start up to date, if there is one. An upgrade by npm does not reach it.
pub fn refresh_copy() -> Result<()> {
    match binary_and_copy() {
        Some((binary, copy)) if copy.exists() => update(&binary, &copy),
        _ => Ok(()),
    }
}

fn binary_and_copy() -> Option<(PathBuf, PathBuf)> {
    let binary: PathBuf = env::current_exe().ok()?;
    let is_of_npm_or_uv =
        |folder: &str| folder == "node_modules" || folder.starts_with("archive-v");
    let is_packaged: bool = binary
        .iter()
        .any(|folder| is_of_npm_or_uv(&folder.to_string_lossy()));
    is_packaged.then_some((binary, data_folder().ok()?.join("bin/perito")))
}

fn update(binary: &Path, copy: &Path) -> Result<()> {
    let bytes: Vec<u8> = fs::read(binary).at(binary)?;
    if fs::read(copy).is_ok_and(|own| own == bytes) {
        return Ok(());
    }
    let folder: &Path = copy.parent().unwrap_or(copy);
    crate::files::create_private_folder(folder)?;
    // A rename replaces it in one step, even while a hook is running it.
    let new: PathBuf = copy.with_extension(std::process::id().to_string());
    fs::copy(binary, &new).at(&new)?;
    fs::rename(&new, copy).at(copy)
}
