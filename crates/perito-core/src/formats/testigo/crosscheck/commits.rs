//! The commits that a chain records, each with the files of the turns round it.

use std::collections::HashSet;

use crate::crosscheck::repository::RecordedCommit;
use crate::encoding::json::Json;
use crate::formats::testigo::chain::Chain;
use crate::formats::testigo::event_summary::EventKind;
use crate::formats::testigo::payload;

/// `subject` is the commit that the statement names, if any.
pub(crate) fn of(chain: &Chain, subject: Option<&str>) -> Vec<RecordedCommit> {
    let mut collector = CommitCollector::default();
    for (position, event) in chain.events.iter().enumerate() {
        match event.summary.kind {
            EventKind::Prompt => collector.start_turn(),
            EventKind::Commit => {
                chain.read_payload(position, |commit| collector.add_commit(commit))
            }
            EventKind::TurnEnd => chain.read_payload(position, |turn_end| {
                collector
                    .this_turn
                    .extend(payload::changed_files(turn_end).map(|(_, path)| path.into_owned()));
            }),
            _ => {}
        }
    }
    collector.start_turn();
    let CommitCollector {
        mut commits,
        mut uncommitted,
        ..
    } = collector;
    if let Some(id) = subject.filter(|id| commits.iter().all(|commit| commit.id != *id)) {
        let changed_before = std::mem::take(&mut uncommitted);
        commits.push(RecordedCommit {
            id: id.into(),
            changed_before,
            ..RecordedCommit::default()
        });
    }
    if let Some(last) = commits.last_mut() {
        last.left_over.append(&mut uncommitted);
    }
    commits
}

#[derive(Default)]
struct CommitCollector {
    commits: Vec<RecordedCommit>,
    /// The files of the turns since the last one with a commit.
    uncommitted: Vec<String>,
    /// The files that have changed since the last prompt.
    this_turn: Vec<String>,
    /// How many of the commits came before that prompt.
    earlier_commits: usize,
}

impl CommitCollector {
    fn add_commit(&mut self, commit: Json<'_>) {
        let [id, files, cut, amend] = commit.pick(["sha", "files", "filesTruncated", "amend"]);
        let Some(id) = id.as_str() else { return };
        // An amended commit is no longer in the history.
        let mut changed_before = self
            .commits
            .pop_if(|_| amend.is_true())
            .map(|it| it.changed_before)
            .unwrap_or_default();
        changed_before.append(&mut self.uncommitted);
        self.earlier_commits = self.earlier_commits.min(self.commits.len());
        self.commits.push(RecordedCommit {
            id: id.into(),
            files: files
                .is_array()
                .then(|| files.items().map(|file| file.text().into()).collect()),
            files_are_cut_short: cut.is_true(),
            changed_before,
            ..RecordedCommit::default()
        });
    }

    /// An agent commits before its turn's end and a person after it, so a turn's files are shared out only now.
    fn start_turn(&mut self) {
        let mut files = std::mem::take(&mut self.this_turn);
        let own = self.commits.get(self.earlier_commits..).unwrap_or_default();
        let committed: HashSet<_> = own
            .iter()
            .flat_map(|commit| commit.files.iter().flatten())
            .collect();
        let are_all_known = own
            .iter()
            .all(|commit| commit.files.is_some() && !commit.files_are_cut_short);
        let left_over = files
            .iter()
            .filter(|file| are_all_known && !committed.contains(file))
            .cloned()
            .collect();
        let has_commit = !own.is_empty();
        match self.commits.last_mut().filter(|_| has_commit) {
            Some(last) => {
                last.left_over = left_over;
                last.changed_before.append(&mut files);
            }
            None => self.uncommitted.append(&mut files),
        }
        self.earlier_commits = self.commits.len();
    }
}
