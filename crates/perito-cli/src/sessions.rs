//! Finds this project's newest session among the transcripts that the agents keep.

use std::cmp::Reverse;
use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, bail};
use perito_record::Project;
use perito_record::settings::folder_of_agent;
use perito_session::Agent;
use perito_session::agents::{self, Transcripts};
use perito_session::transcript::TranscriptHeader;
use walkdir::WalkDir;

use crate::database::{self, Database};
use crate::{files, output};

/// How much of a file is read to find its header: a little at first, and more if its first lines are long.
const HEADER_BYTES: [u64; 2] = [64 << 10, 32 << 20];

pub struct Session {
    pub agent: Agent,
    pub path: PathBuf,
}

pub fn newest() -> Result<Session> {
    let current = env::current_dir()
        .and_then(|folder| folder.canonicalize())
        .context("cannot tell which folder this is")?;
    let mut searched = Vec::new();
    let mut transcripts = Vec::new();
    for agent in agents::all() {
        for folder in sessions_folders(&agent.transcripts) {
            transcripts.extend(list_transcripts(&folder, &agent.transcripts));
            searched.push(folder.display().to_string());
        }
    }
    if searched.is_empty() {
        bail!("there is no home folder to look for sessions in. Give a transcript's path.");
    }
    transcripts.sort_by_cached_key(|transcript| Reverse(transcript.clone()));

    // Outside git, the project is the nearest folder from here upwards in which a session started.
    let work_tree = work_tree_of(&current);
    let mut nearest: Option<(PathBuf, Session)> = None;
    for (_, path) in transcripts {
        let Some(header) = read_header(&path) else {
            continue;
        };
        let folder: PathBuf = starting_folder(&header, &path, &current).unwrap_or_default();
        if header.is_subagent || !folder.is_absolute() {
            continue;
        }
        let folder = folder.canonicalize().unwrap_or(folder);
        let session = Session {
            agent: header.agent,
            path,
        };
        if let Some(work_tree) = work_tree {
            if work_tree_of(&folder) == Some(work_tree)
                || has_entered(&session.path, &folder, work_tree)
            {
                return Ok(session);
            }
        } else if folder == current {
            return Ok(session);
        } else if current.starts_with(&folder)
            && !holds_home(&folder)
            && nearest
                .as_ref()
                .is_none_or(|(best, _)| !best.starts_with(&folder))
        {
            nearest = Some((folder, session));
        }
    }
    match nearest {
        Some((_, session)) => Ok(session),
        None => bail!(
            "found no session of {} for {} in {}. Run this in the project that the \
             agent worked on, or give a transcript's path.",
            agents::titles(),
            work_tree.unwrap_or(&current).display(),
            searched.join(" or ")
        ),
    }
}

fn sessions_folders(transcripts: &Transcripts) -> Vec<PathBuf> {
    let Some(folder) = folder_of_agent(transcripts) else {
        return Vec::new();
    };
    let subfolders = transcripts.subfolders.iter();
    let moved = transcripts
        .sessions_variable
        .and_then(env::var_os)
        .filter(|path| !path.is_empty());
    let moved = moved.map(|path| folder.join(path));
    subfolders
        .map(|name| folder.join(name))
        .chain(moved)
        .collect()
}

/// Where a transcript has only a digest of its folder, that is the one in the agent's note, or one from
/// `current` upwards.
fn starting_folder(header: &TranscriptHeader, path: &Path, current: &Path) -> Option<PathBuf> {
    let Some(digest) = &header.folder_digest else {
        return Some(PathBuf::from(&header.folder));
    };
    let note: PathBuf = path.with_file_name(digest.noted_in);
    let noted: Vec<u8> = if note.is_file() {
        files::read_small(&note).ok()?
    } else {
        Vec::new()
    };
    let noted = String::from_utf8_lossy(&noted);
    let mut folders = current.ancestors().chain([Path::new(noted.trim())]);
    folders
        .find(|folder| digest.is_of(&folder.to_string_lossy()))
        .map(Path::to_owned)
}

/// Whether a session that started elsewhere in the repository moved into this work tree, as
/// Claude Code's `EnterWorktree` makes it do.
fn has_entered(path: &Path, started_in: &Path, work_tree: &Path) -> bool {
    let repository = |folder: &Path| {
        Some(
            Project::containing(folder)
                .ok()?
                .common_git_folder()
                .to_owned(),
        )
    };
    if repository(started_in) != repository(work_tree) {
        return false;
    }
    let (Ok(file), Some(name)) = (File::open(path), work_tree.file_name()) else {
        return false;
    };
    let name = name.to_string_lossy();
    let is_here = |header: TranscriptHeader| {
        let folder = PathBuf::from(header.folder);
        let folder = folder.canonicalize().unwrap_or(folder);
        !header.is_subagent && work_tree_of(&folder) == Some(work_tree)
    };
    BufReader::new(file)
        .lines()
        .map_while(Result::ok)
        .filter(|line| line.contains(&*name))
        .filter_map(|line| TranscriptHeader::of_file(line.as_bytes()))
        .any(is_here)
}

/// Each session's path, with the time of its last change.
fn list_transcripts(folder: &Path, of_agent: &Transcripts) -> Vec<(SystemTime, PathBuf)> {
    let mut transcripts = Vec::new();
    for entry in WalkDir::new(folder)
        .follow_links(true)
        .max_depth(of_agent.depth)
        .into_iter()
        .flatten()
    {
        // A variable can name the database itself.
        let is_named: bool =
            entry.depth() == 0 || (of_agent.is_session_file)(&entry.file_name().to_string_lossy());
        if !is_named || !entry.file_type().is_file() {
            continue;
        }
        if entry
            .path()
            .extension()
            .is_none_or(|ending| ending != "jsonl")
            && database::is_database(entry.path())
        {
            match Database::open(entry.path()).and_then(|database| database.main_sessions()) {
                Ok(sessions) => {
                    transcripts.extend(sessions.into_iter().map(|it| (it.changed, it.path)))
                }
                Err(error) => {
                    output::remark(&format!("cannot read {}: {error}", entry.path().display()))
                }
            }
        } else if let Ok(metadata) = entry.metadata()
            && let Ok(time) = metadata.modified()
        {
            transcripts.push((time, entry.into_path()));
        }
    }
    transcripts
}

fn read_header(path: &Path) -> Option<TranscriptHeader> {
    let mut file = database::open_file_or_session(path).ok()?;
    let mut start = Vec::new();
    for length in HEADER_BYTES {
        file.by_ref().take(length).read_to_end(&mut start).ok()?;
        if let Some(header) = TranscriptHeader::of_file(&start) {
            return Some(header);
        }
    }
    None
}

/// The root of the git work tree that holds a folder. A repository of dotfiles in the home folder is
/// not the project of every folder under it.
fn work_tree_of(folder: &Path) -> Option<&Path> {
    folder
        .ancestors()
        .find(|folder| folder.join(".git").exists() && !holds_home(folder))
}

fn holds_home(folder: &Path) -> bool {
    env::home_dir().is_some_and(|home| home.canonicalize().unwrap_or(home).starts_with(folder))
}
