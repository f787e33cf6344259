//! PEM blocks, at any line width.

/// The contents of every block with this label.
pub fn blocks(text: &str, label: &str) -> Vec<Vec<u8>> {
    // Blank lines are dropped, because the `pem` crate would take everything before one for headers.
    // The blocks that Perito reads have no headers.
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
