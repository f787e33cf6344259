//! Writes the changes that Codex reports as the text of a patch, in its own `apply_patch` format.

use perito_encoding::json::Json;

pub(super) fn of_changes(changes: Json<'_>) -> String {
    let mut patch = String::from("*** Begin Patch\n");
    let mut add_line = |start: &str, rest: &str| {
        patch.push_str(start);
        patch.push_str(rest);
        patch.push('\n');
    };
    for (path, change) in changes.members() {
        let [kind, content, diff, move_path] =
            change.pick(["type", "content", "unified_diff", "move_path"]);
        match &*kind.text() {
            "add" => {
                add_line("*** Add File: ", &path.text());
                for line in content.text().lines() {
                    add_line("+", line);
                }
            }
            "delete" => add_line("*** Delete File: ", &path.text()),
            _ => {
                add_line("*** Update File: ", &path.text());
                if let Some(new_path) = move_path.as_str() {
                    add_line("*** Move to: ", &new_path);
                }
                for line in diff
                    .text()
                    .lines()
                    .skip_while(|line| !line.starts_with("@@"))
                {
                    if line.starts_with("@@") {
                        add_line("@@", "");
                    } else if line.starts_with([' ', '+', '-']) {
                        add_line("", line);
                    }
                }
            }
        }
    }
    patch + "*** End Patch\n"
}
