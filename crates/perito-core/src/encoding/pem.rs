//! PEM blocks, at any line width.

/// The contents of every block with this label.
pub(crate) fn blocks(text: &str, label: &str) -> Vec<Vec<u8>> {
    // The `pem` crate takes a blank line for the end of headers, which none of these blocks has.
    let lines: Vec<_> = text
        .lines()
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .collect();
    let blocks = pem::parse_many(lines.join("\n")).unwrap_or_default();
    blocks
        .into_iter()
        .filter(|block| block.tag() == label)
        .map(pem::Pem::into_contents)
        .collect()
}
