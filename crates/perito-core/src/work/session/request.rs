//! What a person asked for, without what the program round the agent added to the prompt.

/// The request in `<system_instruction>…</system_instruction> Round the total once` is its last four
/// words. A prompt that is all markup, as a slash command's is, gives the text inside that.
pub fn request_in(prompt: &str) -> String {
    // Codex's editor extension puts the open files first.
    let prompt: &str = prompt
        .rsplit_once("## My request for Codex:")
        .map_or(prompt, |(_, request)| request);
    let mut rest: &str = prompt.trim();
    let mut inner: Vec<&str> = Vec::new();
    let mut last_text: &str = "";
    while let Some((name, text, after)) = leading_element(rest) {
        if ["request", "task", "query", "command-name", "args", "prompt"]
            .iter()
            .any(|word| name.contains(word))
        {
            inner.push(text.trim());
        }
        last_text = text.trim();
        rest = after.trim_start();
    }
    if let Some((request, after)) = rest.split_once("\n<")
        && rest
            .get(request.len() + 1..)
            .and_then(leading_element)
            .is_some_and(|(name, ..)| name.contains(['-', '_']))
        && after.ends_with('>')
    {
        rest = request;
    }
    inner.push(rest);
    match inner.join(" ").trim() {
        "" => last_text.to_owned(),
        request => without_doubled_links(request),
    }
}

/// Editors paste an address as `[https://…](https://…)`.
fn without_doubled_links(request: &str) -> String {
    let mut pieces = request.split("[http");
    let mut plain: String = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((shown, rest)) = piece.split_once("](http")
            && let Some(after) = rest.strip_prefix(shown).and_then(|it| it.strip_prefix(')'))
        {
            plain.extend(["http", shown, after]);
        } else {
            plain.extend(["[http", piece]);
        }
    }
    plain
}

/// The name and the text of the element that starts here, and what follows it.
fn leading_element(text: &str) -> Option<(&str, &str, &str)> {
    let (tag, rest) = text.strip_prefix('<')?.split_once('>')?;
    let name: &str = tag.split(' ').next()?;
    let (inner, after) = rest.split_once(&format!("</{name}>"))?;
    Some((name, inner, after))
}
