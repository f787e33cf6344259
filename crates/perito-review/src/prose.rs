//! Tells documentation from the text that tests or agents read. Only the first makes no check stale.

use perito_encoding::text::{file_name, is_listed};

use crate::paths;

const TEST_DATA_FOLDERS: &str = "test tests __tests__ testdata test-data test_data testsuite e2e fixture \
    fixtures __fixtures__ test-fixtures test_fixtures __mocks__ snapshots __snapshots__ golden";

/// Instruction files, beside those of the agents that Perito knows.
const INSTRUCTION_FILES: &str = "agent.md qwen.md warp.md skill.md copilot-instructions.md";
const INSTRUCTION_ENDINGS: [&str; 5] = [
    ".instructions.md",
    ".prompt.md",
    ".agent.md",
    ".chatmode.md",
    ".mdc",
];
/// The files and folders in which agents look for rules, skills, commands and subagents.
const AGENTS_PLACES: &str = ".agent .agents .amazonq .augment .claude .claude-plugin .clinerules .codex \
    .continue .cursor .cursorrules .devin .gemini .junie .kilocode .kiro .opencode .pi .roo .windsurf \
    .windsurfrules";
const AGENTS_FOLDERS_ON_GITHUB: &str = "agents chatmodes instructions prompts skills";

/// The parts of a path that surely lie in the project, the last one first. A project may itself lie
/// under a folder named `test`, or in an agent's folder of work trees.
fn parts_in_project(path: &str) -> impl Iterator<Item = &str> {
    let most: usize = if paths::is_within(path, "") {
        usize::MAX
    } else {
        3
    };
    path.rsplit('/')
        .take(most)
        .take_while(|part| *part != "worktrees")
}

/// Whether a file lies under a folder of tests or of their data.
pub fn is_among_tests(path: &str) -> bool {
    // Deeper down, as in `docs/spec`, that word more often means a specification.
    path.starts_with("spec/")
        || parts_in_project(path)
            .skip(1)
            .any(|folder| is_listed(TEST_DATA_FOLDERS, &folder.to_ascii_lowercase()))
}

/// Whether an agent takes a file, or those in a folder, as instructions. Agents also find them on file
/// systems that ignore case.
pub fn instructs_an_agent(path: &str) -> bool {
    let path: String = path.to_ascii_lowercase();
    let name: &str = file_name(&path);
    // A file in an agent's own folder is known by that folder: `.pi/SYSTEM.md` counts, and `docs/system.md` does not.
    let is_of_a_known_agent: bool = perito_session::agents::all()
        .flat_map(|agent| agent.instruction_files)
        .any(|own| own.eq_ignore_ascii_case(name));
    let parts: Vec<&str> = parts_in_project(&path).collect();
    is_of_a_known_agent
        || is_listed(INSTRUCTION_FILES, name)
        || INSTRUCTION_ENDINGS.iter().any(|end| name.ends_with(end))
        || parts.iter().any(|part| is_listed(AGENTS_PLACES, part))
        || parts.array_windows().any(|[folder, parent]| {
            *parent == ".github" && is_listed(AGENTS_FOLDERS_ON_GITHUB, folder)
        })
}

/// Whether it is Markdown or other text that a test may read.
pub fn is_text_among_tests(path: &str) -> bool {
    is_text(path) && is_among_tests(path)
}

fn is_text(path: &str) -> bool {
    let name: &str = file_name(path);
    let (stem, extension) = name.rsplit_once('.').unwrap_or((name, ""));
    match extension {
        // `requirements.txt` and `CMakeLists.txt` decide what is built.
        "txt" => !stem.starts_with("requirements") && stem != "CMakeLists",
        "" => is_listed("LICENSE CHANGELOG README", stem),
        _ => is_listed("md mdx rst adoc", extension),
    }
}

/// Documentation and git's own notes.
pub(crate) fn is_prose(path: &str) -> bool {
    path.ends_with(".gitignore")
        || path.rsplit('/').nth(1) == Some(".git")
        || (is_text(path) && !is_among_tests(path) && !instructs_an_agent(path))
}

#[cfg(test)]
mod tests {
    use super::is_prose;

    #[test]
    fn a_common_name_instructs_an_agent_only_in_that_agents_folder() {
        assert!(is_prose("docs/system.md"));
        assert!(!is_prose(".pi/SYSTEM.md") && !is_prose("web/GEMINI.md"));
    }
}
