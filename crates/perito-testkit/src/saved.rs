//! Files as people really save them.

/// The same text under each encoding and line end, with what was done to it.
pub fn variants(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let crlf = text.replace('\n', "\r\n");
    let marked = |text: &str| format!("\u{feff}{text}");
    vec![
        ("a byte order mark", marked(text).into_bytes()),
        (
            "UTF-16 from PowerShell",
            marked(&crlf)
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect(),
        ),
        (
            "big-endian UTF-16",
            marked(text)
                .encode_utf16()
                .flat_map(u16::to_be_bytes)
                .collect(),
        ),
        ("CRLF", crlf.into_bytes()),
        (
            "blank lines",
            format!("\n\n{}\n", text.replace('\n', "\n\n")).into_bytes(),
        ),
        ("no final line end", text.trim_end().into()),
    ]
}

pub fn pem(label: &str, der: &[u8], width: usize) -> String {
    let layout = pem::EncodeConfig::new()
        .set_line_ending(pem::LineEnding::LF)
        .set_line_wrap(width);
    pem::encode_config(&pem::Pem::new(label, der), layout)
}

/// Base64 broken into lines, as MIME does it.
pub fn wrapped(base64: &str) -> String {
    base64
        .as_bytes()
        .chunks(76)
        .map(|line| format!("{}\r\n", str::from_utf8(line).unwrap()))
        .collect()
}

pub fn url_safe_unpadded(base64: &str) -> String {
    base64.replace('+', "-").replace('/', "_").replace('=', "")
}
