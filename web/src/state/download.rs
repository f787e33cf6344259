//! The files that the page can save.

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Download {
    Json,
    Markdown,
    Csv,
    /// The timestamp token of the result that is being read.
    Token,
    /// The trusted signers, as an allowed-signers file.
    Signers,
}
