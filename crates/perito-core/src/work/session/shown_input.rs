//! A call's input, for people to read.

use perito_encoding::json::Json;

/// A plain replacement of text in one file, as lines removed and added.
pub(super) fn as_diff(input: Json<'_>) -> Option<String> {
    let [old, new] = input.pick(["old_string", "new_string"]).map(Json::as_str);
    let side = |sign: char, text: &str| -> String {
        text.lines()
            .map(|line| format!("{sign} {line}\n"))
            .collect()
    };
    // The path and the two texts must be all there is, so that the diff hides no other member.
    let members = input
        .members()
        .filter(|(_, value)| value.as_bool() != Some(false));
    if members.count() != 3 {
        return None;
    }
    Some(side('-', &old?) + &side('+', &new?))
}

/// All of the input but its target.
pub(super) fn details(input: Json<'_>, target: &str) -> String {
    if !input.is_object() {
        let text = input.plain_text();
        return if text == target {
            String::new()
        } else {
            text.into_owned()
        };
    }
    let others = input.members().filter(|(_, value)| !value.is(target));
    let lines: Vec<String> = others
        .map(|(name, value)| format!("{}: {}", name.text(), value.plain_text()))
        .collect();
    lines.join("\n")
}
