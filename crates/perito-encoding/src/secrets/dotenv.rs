//! Reads the variables of a `.env` file.
//!
//! The libraries that load these files differ, so a line that is not understood is passed over, and a
//! value is given in each form in which it may be printed.

/// Each name with its value. A name comes more than once if its value can be read in several ways.
pub fn variables(text: &str) -> Vec<(String, String)> {
    let mut variables = Vec::new();
    let mut rest: &str = text;
    while !rest.is_empty() {
        let (line, next) = rest.split_once('\n').unwrap_or((rest, ""));
        let Some((name, value)) = assignment(line) else {
            rest = next;
            continue;
        };
        let from_value: &str = rest.get(line.len() - value.len()..).unwrap_or_default();
        let values: [String; 2] = match quoted(from_value) {
            Some((inside, after)) => {
                rest = after.split_once('\n').map_or("", |(_, next)| next);
                [inside.to_owned(), unescaped(inside)]
            }
            None => {
                rest = next;
                let value: &str = value.split(" #").next().unwrap_or_default();
                let value: &str = value.split("\t#").next().unwrap_or_default();
                [value.trim().to_owned(), unescaped(value.trim())]
            }
        };
        variables.extend(values.map(|value| (name.to_owned(), value)));
    }
    variables.dedup();
    variables
}

/// The name, and the rest of the line from the value's start. A line that was commented out counts too,
/// since it often has the real password.
fn assignment(line: &str) -> Option<(&str, &str)> {
    let (name, value) = line.split_once(['=', ':'])?;
    let name: &str = name.trim_start_matches(['#', ' ', '\t']);
    let name: &str = name.strip_prefix("export ").unwrap_or(name).trim();
    let is_name: bool = name
        .bytes()
        .all(|b| b.is_ascii_alphanumeric() || b"_.-".contains(&b));
    is_name.then_some((name, value.trim_start_matches([' ', '\t'])))
}

/// The string that starts here, which may have several lines, and what follows it.
fn quoted(text: &str) -> Option<(&str, &str)> {
    let quote: char = text.chars().next().filter(|c| "\"'`".contains(*c))?;
    let text: &str = text.get(1..)?;
    let mut characters = text.char_indices();
    while let Some((at, character)) = characters.next() {
        if character == quote {
            let (inside, after) = (text.get(..at)?, text.get(at + 1..)?);
            // If a value follows, this quote opens another line's string, and the first was never closed.
            let ends_line: bool = after.chars().next().is_none_or(char::is_whitespace);
            return (ends_line || !inside.contains('\n')).then_some((inside, after));
        }
        if character == '\\' && quote == '"' {
            characters.next();
        }
    }
    None
}

fn unescaped(value: &str) -> String {
    value
        .trim_start_matches(['"', '\''])
        .replace("\\n", "\n")
        .replace("\\\"", "\"")
        .replace("\\$", "$")
        .replace("\\\\", "\\")
}
