//! Recognises files that are plainly not what the user meant to give: a failed download, a picture,
//! a private key. None of these is tampering, so each gets a message of its own.

use crate::base64;

/// How each kind of binary file starts, once its bytes have been read as UTF-8. U+FFFD stands for
/// a byte that is not UTF-8.
const PICTURES: [&str; 4] = [
    "\u{fffd}PNG\r\n",
    "\u{fffd}\u{fffd}\u{fffd}\u{fffd}\0\u{10}JFIF",
    "GIF87a",
    "GIF89a",
];
const ARCHIVES: [&str; 4] = [
    "PK\u{3}\u{4}",
    "\u{1f}\u{fffd}\u{8}",
    "(\u{fffd}/\u{fffd}",
    "\u{fffd}7zXZ\0",
];

/// The first bytes of an AppleDouble file (`._name`), in which macOS keeps another file's metadata.
const APPLE_DOUBLE: &[u8] = b"\0\x05\x16\x07";

/// What to say where [`is_json_in_base64`] holds.
pub const IN_BASE64: &str =
    "This is JSON in base64. Decode it first, for example with `base64 --decode`.";

/// Names what the file holds instead, and says what to do. `None` if nothing is known about it.
pub fn likely_cause(text: &str) -> Option<&'static str> {
    let text = text.trim_start();
    let start: String = text.chars().take(64).collect();
    let lower_case = start.to_ascii_lowercase();
    let starts_with_any =
        |text: &str, prefixes: &[&str]| prefixes.iter().any(|prefix| text.starts_with(prefix));

    if start.is_empty() {
        Some("The file is empty. The download or copy probably failed; fetch it again.")
    } else if starts_with_any(
        &lower_case,
        &["<!doctype html", "<html", "<head", "<body", "<!--"],
    ) {
        Some(
            "This is an HTML page, probably saved in place of the file that it shows. Download the raw file.",
        )
    } else if lower_case.starts_with("version https://git-lfs.github.com/spec/") {
        Some(
            "This is a Git LFS pointer, not the file itself. Run `git lfs pull`, or download the raw file.",
        )
    } else if start.starts_with("```") {
        Some(
            "This is a Markdown code block, as copied from a chat. Take out its lines of backticks.",
        )
    } else if starts_with_any(&start, &ARCHIVES) {
        Some("This is a compressed archive. Unpack it first.")
    } else if starts_with_any(&start, &PICTURES) || is_other_picture(&start) {
        Some("This is a picture. Give the file itself, not a screenshot of it.")
    } else if start.starts_with("SQLite format 3") {
        Some(
            "This is a database. If it is OpenCode's, give it to the command `perito review`, or save one session with `opencode export`.",
        )
    } else if start.starts_with("%PDF-") {
        Some("This is a PDF document. Give the file itself, not a printout of it.")
    } else if is_apple_double(text.as_bytes()) {
        Some(
            "This is the metadata that macOS keeps beside a file. Give the file whose name does not start with “._”.",
        )
    } else if looks_like_utf16(&start) {
        Some("This looks like UTF-16 without a byte order mark. Save it again as UTF-8.")
    } else {
        None
    }
}

/// JPEG with camera data, WebP, HEIC and SVG.
fn is_other_picture(start: &str) -> bool {
    (start.starts_with("\u{fffd}\u{fffd}\u{fffd}") && start.contains("Exif"))
        || (start.starts_with("RIFF") && start.contains("WEBP"))
        || start.contains("ftypheic")
        || start.starts_with("<svg")
}

/// In UTF-16, every other byte of ASCII text is zero.
fn looks_like_utf16(start: &str) -> bool {
    let zeros: Vec<bool> = start
        .chars()
        .take(8)
        .map(|character| character == '\0')
        .collect();
    zeros.len() == 8 && zeros.array_windows().all(|[one, next]| one != next)
}

pub fn is_apple_double(bytes: &[u8]) -> bool {
    bytes.starts_with(APPLE_DOUBLE)
}

/// Whether these bytes start like a JSON object that was encoded in base64, once or several times.
pub fn is_json_in_base64(bytes: &[u8]) -> bool {
    const MOST_ENCODINGS: usize = 3;

    let mut start: Vec<u8> = bytes
        .iter()
        .copied()
        .filter(|byte| !byte.is_ascii_whitespace())
        .take(64)
        .collect();
    for _ in 0..MOST_ENCODINGS {
        start.truncate(start.len() / 4 * 4);
        let Some(decoded) = str::from_utf8(&start).ok().and_then(base64::decode) else {
            return false;
        };
        if let Some(members) = decoded.trim_ascii_start().strip_prefix(b"{") {
            return members.trim_ascii_start().starts_with(b"\"");
        }
        start = decoded;
    }
    false
}
