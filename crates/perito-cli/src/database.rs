//! Reads sessions from OpenCode's database, in the form that `opencode export` gives them.
//!
//! The database also holds credentials. It is opened read-only, and only the tables `session`, `message`
//! and `part` are asked for. One session has the path `DATABASE#ID`.

use std::fs::File;
use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::vec;

use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use perito_session::Agent;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, OpenFlags, Result};
use serde_json::json;

const MAGIC: &[u8; 16] = b"SQLite format 3\0";

pub struct Database {
    path: PathBuf,
    connection: Connection,
}

/// A session that a person started.
pub struct MainSession {
    pub id: String,
    pub path: PathBuf,
    pub changed: SystemTime,
}

/// Whether this is a regular file that holds any SQLite database.
pub fn is_database(path: &Path) -> bool {
    let mut start = [0; MAGIC.len()];
    path.is_file()
        && File::open(path)
            .and_then(|mut file| file.read_exact(&mut start))
            .is_ok()
        && start == *MAGIC
}

/// Whether this is a database with a name that OpenCode gives its own.
pub fn is_opencodes(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    (Agent::Opencode.definition().transcripts.is_session_file)(&name) && is_database(path)
}

/// The database and the id, if this is the path of a session in one.
pub fn session_at(path: &Path) -> Option<(PathBuf, &str)> {
    let (name, id) = path.file_name()?.to_str()?.rsplit_once('#')?;
    let database: PathBuf = path.with_file_name(name);
    (!path.exists() && is_database(&database)).then_some((database, id))
}

/// Opens a file, or a session in a database.
pub fn open_file_or_session(path: &Path) -> io::Result<Box<dyn Read>> {
    match session_at(path) {
        Some((database, id)) => Ok(Box::new(Database::open(&database)?.export(id)?)),
        None => Ok(Box::new(File::open(path)?)),
    }
}

impl Database {
    pub fn open(path: &Path) -> io::Result<Self> {
        // Even a reader makes SQLite create a log beside the file. If there is none, nobody has the
        // database open and the file has everything, so it is read as it is.
        let real: PathBuf = path.canonicalize()?;
        let mut log = real.clone().into_os_string();
        log.push("-wal");
        let uri = format!(
            "file:{}?mode=ro&immutable={}",
            percent_encode(real.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC),
            u8::from(!Path::new(&log).exists())
        );
        let connect = || -> Result<Connection> {
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            let connection = Connection::open_with_flags(uri, flags)?;
            // A view named `session` could read any other table, or never end.
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_VIEW, false)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_TRUSTED_SCHEMA, false)?;
            connection.set_db_config(DbConfig::SQLITE_DBCONFIG_DEFENSIVE, true)?;
            // All queries then see one state, even while OpenCode writes.
            connection.execute_batch("BEGIN")?;
            Ok(connection)
        };
        Ok(Self {
            path: path.to_owned(),
            connection: connect().map_err(io::Error::other)?,
        })
    }

    /// Oldest first. It is an error if the database is not OpenCode's.
    pub fn main_sessions(&self) -> io::Result<Vec<MainSession>> {
        let list = || -> Result<Vec<MainSession>> {
            let query =
                "SELECT id, time_updated FROM session WHERE parent_id IS NULL ORDER BY 2, 1";
            let mut statement = self.connection.prepare(query)?;
            let sessions = statement.query_map([], |row| {
                let millis = u64::try_from(row.get::<_, i64>(1)?).unwrap_or_default();
                let changed = SystemTime::UNIX_EPOCH.checked_add(Duration::from_millis(millis));
                let id: String = row.get(0)?;
                Ok(MainSession {
                    path: self.path_of(&id),
                    id,
                    changed: changed.unwrap_or(SystemTime::UNIX_EPOCH),
                })
            })?;
            sessions.collect()
        };
        list().map_err(|error| {
            io::Error::other(format!(
                "it is not a database of OpenCode's sessions: {error}"
            ))
        })
    }

    /// The ids of all subagents' sessions.
    pub fn subagents(&self) -> io::Result<Vec<String>> {
        self.texts("SELECT id FROM session WHERE parent_id IS NOT NULL", &[])
    }

    /// About how many bytes a session's export has.
    pub fn size_of(&self, id: &str) -> u64 {
        let query = "SELECT sum(octet_length(data)) FROM part WHERE session_id = ?";
        let size: Result<i64> = self.connection.query_row(query, [id], |row| row.get(0));
        size.unwrap_or(1).unsigned_abs()
    }

    pub fn export(self, id: &str) -> io::Result<Export> {
        let query = "SELECT directory, parent_id, revert IS NOT NULL FROM session WHERE id = ?";
        let info = self.connection.query_row(query, [id], |row| {
            let (folder, parent): (String, Option<String>) = (row.get(0)?, row.get(1)?);
            let revert = row.get::<_, bool>(2)?.then(|| json!({}));
            Ok(json!({ "id": id, "directory": folder, "parentID": parent, "revert": revert }))
        });
        let info = info.map_err(|error| match error {
            rusqlite::Error::QueryReturnedNoRows => {
                io::Error::other("the database has no such session")
            }
            error => io::Error::other(error),
        })?;
        let query = "SELECT id FROM message WHERE session_id = ? ORDER BY time_created, id";
        let messages: Vec<String> = self.texts(query, &[id])?;
        let end = if messages.is_empty() { "]}" } else { "" };
        Ok(Export {
            ready: Cursor::new(format!("{{\"info\":{info},\"messages\":[{end}\n")),
            messages: messages.into_iter(),
            database: self,
        })
    }

    fn path_of(&self, id: &str) -> PathBuf {
        let mut path = self.path.clone().into_os_string();
        path.push(format!("#{}", id.replace(['/', '\\'], "_")));
        path.into()
    }

    fn texts(&self, query: &str, values: &[&str]) -> io::Result<Vec<String>> {
        let run = || -> Result<Vec<String>> {
            let mut statement = self.connection.prepare(query)?;
            let rows = statement.query_map(rusqlite::params_from_iter(values), |row| {
                Ok(String::from_utf8_lossy(row.get_ref(0)?.as_bytes()?).into_owned())
            })?;
            rows.collect()
        };
        run().map_err(io::Error::other)
    }
}

/// One session, with a line for each message. A message is fetched only when it is about to be read.
pub struct Export {
    database: Database,
    /// The ids of the messages that are still to be fetched.
    messages: vec::IntoIter<String>,
    ready: Cursor<String>,
}

impl Read for Export {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.ready.position() == self.ready.get_ref().len() as u64
            && let Some(id) = self.messages.next()
        {
            let texts = |query: &str| self.database.texts(query, &[&id]);
            let info: String = texts("SELECT data FROM message WHERE id = ?")?.concat();
            let parts: String =
                texts("SELECT data FROM part WHERE message_id = ? ORDER BY id")?.join(",");
            let end = if self.messages.len() == 0 { "]}" } else { "," };
            self.ready = Cursor::new(format!("{{\"info\":{info},\"parts\":[{parts}]}}{end}\n"));
        }
        self.ready.read(buffer)
    }
}
