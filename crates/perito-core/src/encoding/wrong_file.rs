//! Recognises what people end up with when a download or a checkout goes wrong.

/// What is in the file, when it is plainly not what was meant to be saved. None of these is tampering.
pub(crate) fn likely_cause(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let start = text
        .chars()
        .take(64)
        .collect::<String>()
        .to_ascii_lowercase();
    if start.is_empty() {
        Some("The file is empty. The download or copy probably failed; fetch it again.")
    } else if ["<!doctype html", "<html", "<head", "<body", "<!--"]
        .iter()
        .any(|tag| start.starts_with(tag))
    {
        Some(
            "This is an HTML page, probably saved in place of the file that it shows. Download the raw file.",
        )
    } else if start.starts_with("version https://git-lfs.github.com/spec/") {
        Some(
            "This is a Git LFS pointer, not the file itself. Run `git lfs pull`, or download the raw file.",
        )
    } else if start.starts_with("```") {
        Some(
            "This is a Markdown code block, as copied from a chat. Take out its lines of backticks.",
        )
    } else if text.starts_with("PK\u{3}\u{4}") || text.starts_with("\u{1f}\u{fffd}\u{8}") {
        Some("This is a compressed archive. Unpack it first.")
    } else if start
        .chars()
        .take(8)
        .filter(|character| *character == '\0')
        .count()
        == 4
    {
        Some("This looks like UTF-16 without a byte order mark. Save it again as UTF-8.")
    } else {
        None
    }
}
