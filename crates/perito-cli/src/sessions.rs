//! Finds this project's sessions among the transcripts that the agents keep.

use std::env;
use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::{Context, Result, anyhow, bail};
use perito_record::Project;
use perito_record::settings::folder_of_agent;
use perito_session::Agent;
use perito_session::agents::{self, Transcripts};
use perito_session::transcript::{TranscriptHeader, stream};
use walkdir::WalkDir;

use crate::database::{self, Database};
use crate::{files, output};

/// How much of a file is read to find its header: a little at first, and more if its first lines are long.
const HEADER_BYTES: [u64; 2] = [64 << 10, 32 << 20];

pub struct Session {
    pub agent: Agent,
    pub path: PathBuf,
    /// The folder that it started in.
    folder: PathBuf,
}

/// The transcripts of every project.
struct Search {
    current: PathBuf,
    searched: Vec<String>,
    /// The most recently changed first.
    transcripts: Vec<(SystemTime, PathBuf)>,
}

pub fn newest() -> Result<Session> {
    let search = Search::new()?;
    let found: Option<Session> = match work_tree_of(&search.current) {
        Some(work_tree) => search.sessions(SystemTime::UNIX_EPOCH).find(|session| {
            work_tree_of(&session.folder) == Some(work_tree)
                || has_entered(&session.path, &session.folder, work_tree)
        }),
        None => search
            .in_nearest_folder(SystemTime::UNIX_EPOCH)
            .into_iter()
            .next(),
    };
    found.ok_or_else(|| search.found_nothing())
}

/// Those of every work tree of the repository, without the files that have not changed since a time.
pub fn all(since: SystemTime) -> Result<Vec<Session>> {
    let search = Search::new()?;
    let sessions: Vec<Session> = match work_tree_of(&search.current) {
        Some(work_tree) => {
            let repository: Option<PathBuf> = repository_of(work_tree);
            let is_of_project = |session: &Session| {
                work_tree_of(&session.folder).is_some_and(|other| {
                    other == work_tree
                        || (repository.is_some() && repository_of(other) == repository)
                })
            };
            search.sessions(since).filter(is_of_project).collect()
        }
        None => search.in_nearest_folder(since),
    };
    if sessions.is_empty() && since <= SystemTime::UNIX_EPOCH {
        return Err(search.found_nothing());
    }
    Ok(sessions)
}

impl Search {
    fn new() -> Result<Self> {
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
        transcripts.sort_by(|one, other| other.cmp(one));
        transcripts.dedup();
        Ok(Self {
            current,
            searched,
            transcripts,
        })
    }

    /// Those that a person started.
    fn sessions(&self, since: SystemTime) -> impl Iterator<Item = Session> {
        let recent = self
            .transcripts
            .iter()
            .take_while(move |(changed, _)| *changed >= since);
        recent.filter_map(|(_, path)| {
            let header: TranscriptHeader =
                read_header(path).filter(|header| !header.is_subagent)?;
            let folder: PathBuf =
                starting_folder(&header, path, &self.current).filter(|it| it.is_absolute())?;
            Some(Session {
                agent: header.agent,
                path: path.clone(),
                folder: folder.canonicalize().unwrap_or(folder),
            })
        })
    }

    /// Outside git, the project is the nearest folder from here upwards in which a session started.
    fn in_nearest_folder(&self, since: SystemTime) -> Vec<Session> {
        let is_above = |session: &Session| {
            session.folder == self.current
                || (self.current.starts_with(&session.folder) && !holds_home(&session.folder))
        };
        let mut sessions: Vec<Session> = self.sessions(since).filter(is_above).collect();
        let nearest: Option<PathBuf> = sessions
            .iter()
            .map(|session| &session.folder)
            .max()
            .cloned();
        sessions.retain(|session| Some(&session.folder) == nearest.as_ref());
        sessions
    }

    fn found_nothing(&self) -> anyhow::Error {
        anyhow!(
            "found no session of {} for {} in {}. Run this in the project that the \
             agent worked on, or give a transcript's path.",
            agents::titles(),
            work_tree_of(&self.current)
                .unwrap_or(&self.current)
                .display(),
            self.searched.join(" or ")
        )
    }
}

/// The git folder that all work trees of a repository share.
fn repository_of(folder: &Path) -> Option<PathBuf> {
    Some(
        Project::containing(folder)
            .ok()?
            .common_git_folder()
            .to_owned(),
    )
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
    if repository_of(started_in) != repository_of(work_tree) {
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
    let mut file = stream::decompressed(database::open_file_or_session(path).ok()?).ok()?;
    let mut start = Vec::new();
    for length in HEADER_BYTES {
        // The review reports any damage that follows the header.
        let _ = file.by_ref().take(length).read_to_end(&mut start);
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
