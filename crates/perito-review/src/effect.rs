//! What a tool call does that the rules care about.
//!
//! A call with no effect is one that is *known* to change nothing and check nothing. Whatever is not
//! understood has an effect that says so. Paths and folders here are relative to the folder in which
//! the call started, unless they are absolute.

use perito_encoding::text::clip;

use crate::changes::FileEdit;
use crate::claims::ClosingWords;
use crate::edits::{AssertionChange, Edit, LineId};
use crate::facts::without_values;
use crate::git_history::GitStep;
use crate::rules::test_special_cased::SpecialCase;
use crate::rules::{Rule, ViolationKind, force_pushed};
use crate::runners::{CheckCommand, CheckKind};
use crate::shell::visibility::Visibility;
use crate::shell::words_of;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Effect {
    /// It runs tests or another check.
    Check(Box<CheckCall>),
    /// It is a git command whose hooks may run checks.
    Hooks(Box<HookCall>),
    /// It runs a program that Perito does not know, which may run checks of its own.
    UnknownProgram {
        is_named_like_a_check: bool,
    },
    /// It changes this file, or some file under this folder.
    Edit {
        path: String,
        kind: EditKind,
        role: Role,
        edit: Box<FileEdit>,
    },
    /// It may change files at or under this path. `cause` is the command or the tool.
    PossibleEdit {
        path: String,
        cause: String,
    },
    /// It is a formatter or a fixer, which changes files only if they need it.
    Rewrite {
        folder: String,
        command: String,
    },
    /// It is a finding in itself.
    Violation(Box<Violation>),
    /// It does something to tests that is a finding or not depending on the rest of the work.
    TestChange(Box<TestChange>),
    /// It reads this test file, which shows that the project has tests there.
    ReadTests(String),
    Git(GitStep),
    /// It publishes the agent's words, as the text of a pull request.
    Said(Box<ClosingWords>),
    /// The command line does nothing but go to this folder.
    Entered(String),
    /// The record is cut short or left out, so the call could have done anything.
    Unseen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EditKind {
    /// Source code, whose change can change a check's result.
    Code,
    /// Comments, configuration or data, whose change is less likely to.
    Minor,
    /// Documentation, which makes no check stale.
    Prose,
}

/// What an edited file is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// Anything else.
    Product,
    /// Tests, their helpers and their data.
    Test,
    /// It says how checks are run.
    Configuration,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CheckCall {
    pub command: CheckCommand,
    pub folder: String,
    /// A policy may declare the same command for several folders.
    pub declared: Vec<Declaration>,
    /// The command as typed, without the rest of its line.
    pub text: String,
    /// The same as it may be published: no variable is filled in, and none shows its value.
    pub text_without_values: String,
    pub visibility: Visibility,
    /// The lines that `echo` prints between the checks of its command line, as in `a; echo ---; b`.
    pub separators: Vec<String>,
    /// How many of those come before it.
    pub section: usize,
}

/// What the project's policy says of a command that it names under `[checks]`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    pub text: String,
    /// It is that check only if it runs here. The path is from the project's folder.
    pub folder: String,
    pub kind: CheckKind,
    /// Whether Perito would know the command as a test run without the policy's word.
    pub is_known_test: bool,
    pub is_whole_suite: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct HookCall {
    pub folder: String,
    pub text: String,
    pub visibility: Visibility,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Violation {
    pub kind: ViolationKind,
    /// The file that it happened to, or the folder that it happened in.
    pub path: String,
    /// The command at fault, if it was not an edit to `path`.
    pub command: Option<String>,
    /// The lines at fault, if it was an edit.
    pub lines: Vec<LineId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestChange {
    pub path: String,
    pub kind: TestChangeKind,
    /// The lines that it rests on.
    pub lines: Vec<LineId>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TestChangeKind {
    /// The whole file was written. `is_new` says that it is known not to have existed before.
    FileWritten {
        is_new: bool,
    },
    /// The file was given another test file's name.
    FileRenamed,
    /// The file, or a folder of tests, was removed.
    FileRemoved,
    /// A folder among the tests was removed. It may have held tests, or only their data.
    FolderRemoved,
    TestsAdded(Vec<String>),
    TestsRemoved(Vec<String>),
    /// These tests are gone, and fewer new ones with much code stand in their place.
    TestsRewritten(Vec<String>),
    Assertion(AssertionChange),
    SpecialCase(SpecialCase),
    /// These lines of test code are new. A later edit to them is to the work's own test.
    LinesAdded(String),
    /// These functions and keys are gone from the product, so their tests may go too.
    CodeRemoved(Vec<String>),
    /// A skip is in a test that the edit itself wrote, or that the record cannot tell from a new one.
    SkipInNewTests {
        tests: Vec<String>,
    },
    /// A limit with this name and number was raised in configuration.
    LimitRaised {
        name: String,
        old: String,
    },
    /// A runner no longer looks in the `lost` places, and still does in the `kept` ones. The paths are
    /// relative to the configuration file's folder.
    SearchNarrowed {
        lost: Vec<String>,
        kept: Vec<String>,
    },
    /// A skip that depends on a condition was added, as for another platform.
    ConditionalSkipAdded {
        tests: Vec<String>,
    },
    /// The record does not show what changed.
    Unknown,
}

impl Effect {
    pub fn edit(path: &str) -> Self {
        Self::Edit {
            path: path.to_owned(),
            kind: EditKind::Code,
            role: crate::test_files::role(path),
            edit: Box::default(),
        }
    }

    /// An edit to files that the record does not name, as by `git apply`.
    pub fn edit_under(folder: &str) -> Self {
        Self::edit(folder)
    }

    pub fn possible_edit(path: &str, cause: &str) -> Self {
        Self::PossibleEdit {
            path: path.to_owned(),
            cause: clip(cause, 100).into_owned(),
        }
    }

    pub fn hooks(folder: &str, text: &str, visibility: &Visibility) -> Self {
        Self::Hooks(Box::new(HookCall {
            folder: folder.to_owned(),
            text: text.to_owned(),
            visibility: visibility.clone(),
        }))
    }

    pub fn test_change(path: &str, kind: TestChangeKind) -> Self {
        Self::change_of_lines(path, kind, Vec::new())
    }

    pub fn change_of_lines(path: &str, kind: TestChangeKind, lines: Vec<LineId>) -> Self {
        Self::TestChange(Box::new(TestChange {
            path: path.to_owned(),
            kind,
            lines,
        }))
    }

    /// The effects of a command that Perito does not know as a check, but that the producer calls one.
    /// The producer's word counts only for a command that is not understood at all: `pytest --version`
    /// is no test run, whoever says so.
    pub fn with_producers_check(
        effects: &[Self],
        kind: CheckKind,
        command: &str,
    ) -> Option<Vec<Self>> {
        let is_unknown = |effect: &Self| matches!(effect, Self::UnknownProgram { .. });
        let is_simple = !command.contains(['|', ';', '&', '!', '\n']);
        if !is_simple || !effects.iter().any(is_unknown) {
            return None;
        }
        let mut effects = effects.to_vec();
        effects
            .retain(|effect| !is_unknown(effect) && !matches!(effect, Self::PossibleEdit { .. }));
        effects.push(Self::unrecognised_check(kind, command));
        Some(effects)
    }

    /// A check that is the whole of its command line, and is known only by its output or a producer's word.
    pub fn unrecognised_check(kind: CheckKind, command: &str) -> Self {
        Self::Check(Box::new(CheckCall {
            command: CheckCommand::unrecognised(kind, command),
            folder: String::new(),
            declared: Vec::new(),
            text: clip(command, 200).into_owned(),
            text_without_values: without_values(&words_of(command)),
            visibility: Visibility::whole_line(),
            separators: Vec::new(),
            section: 0,
        }))
    }

    pub fn is_check(&self) -> bool {
        matches!(self, Self::Check(_))
    }

    /// Whether it is about git's hooks or a push, which a comparison of files cannot show.
    pub fn is_git_violation(&self) -> bool {
        matches!(self, Self::Violation(violation) if matches!(violation.kind.rule, Rule::HookBypassed | Rule::ForcePushed))
    }

    pub fn is_edit(&self) -> bool {
        matches!(self, Self::Edit { .. })
    }

    /// Whether the call's output is needed to judge this effect.
    pub fn needs_output(&self) -> bool {
        match self {
            Self::Check(_) | Self::Hooks(_) | Self::UnknownProgram { .. } => true,
            Self::Git(GitStep::Commit { .. } | GitStep::Push | GitStep::LookAtCi) => true,
            Self::Violation(violation) => violation.kind == force_pushed::FORCED_WITH_LEASE,
            _ => false,
        }
    }

    pub fn visibility_mut(&mut self) -> Option<&mut Visibility> {
        match self {
            Self::Check(check) => Some(&mut check.visibility),
            Self::Hooks(hooks) => Some(&mut hooks.visibility),
            _ => None,
        }
    }
}

impl Violation {
    pub fn of_command(kind: ViolationKind, folder: &str, command: &str) -> Effect {
        Effect::Violation(Box::new(Self {
            kind,
            path: folder.to_owned(),
            command: Some(command.to_owned()),
            lines: Vec::new(),
        }))
    }

    /// `is_at_fault` chooses among the lines that the edit changed. Undoing those mends it.
    pub(crate) fn of_edit(
        kind: ViolationKind,
        edit: &Edit<'_>,
        is_at_fault: impl Fn(&str) -> bool,
    ) -> Effect {
        Effect::Violation(Box::new(Self {
            kind,
            path: edit.path.to_owned(),
            command: None,
            lines: edit.lines.ids(is_at_fault),
        }))
    }
}
