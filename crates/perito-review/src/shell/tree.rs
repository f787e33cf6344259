//! A shell command line as a tree.

/// A whole command line.
#[derive(Debug, Default)]
pub(super) struct Script {
    pub body: Vec<Node>,
    /// The texts of its here-documents. They come later in the line than the commands that read them.
    pub here_documents: Vec<String>,
    /// The names of the functions that it defines.
    pub functions: Vec<String>,
    /// Whether part of it was nested too deeply, or was too malformed, to be read.
    pub is_incomplete: bool,
}

#[derive(Debug)]
pub(super) enum Node {
    Simple(SimpleCommand),
    /// `a | b`
    Pipeline(Vec<Node>),
    /// `a && b || c`. The first operand's operator is `And`.
    AndOr(Vec<(Operator, Node)>),
    /// `! a`
    Not(Box<Node>),
    /// `a &`
    Background(Box<Node>),
    /// `{ a; b; }`, or `(a; b)`, in which a `cd` has no effect outside.
    Group {
        body: Vec<Node>,
        is_subshell: bool,
        redirections: Redirections,
    },
    /// `if`, `case`, a loop or a function's body. Any part may run once, often or never.
    Conditional(Vec<Node>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Operator {
    And,
    Or,
}

#[derive(Debug, Default)]
pub(super) struct SimpleCommand {
    /// Without their quotes. `$(…)` stands for the output of a substitution.
    pub words: Vec<String>,
    /// The commands inside `$(…)`, backticks and `<(…)`.
    pub substitutions: Vec<Node>,
    pub redirections: Redirections,
}

#[derive(Debug, Default)]
pub(super) struct Redirections {
    pub outputs: Vec<OutputFile>,
    /// The position in [`Script::here_documents`] of the text that the command reads.
    pub here_document: Option<usize>,
}

#[derive(Debug)]
pub(super) struct OutputFile {
    pub path: String,
    pub appends: bool,
    /// Whether it takes standard error alone, as in `2> log`.
    pub is_errors_only: bool,
}

/// What a word holds in place of a substitution's output.
pub(super) const SUBSTITUTED: &str = "$(…)";
