//! Splits a command line into simple commands as a POSIX shell does, so that quoted text, comments and
//! here-documents are never taken for commands. Nothing is expanded or run.

use crate::limits;

/// What joins a command to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Join {
    /// `&&`
    And,
    /// `||`
    Or,
    /// `|`: this command's status is lost.
    Pipe,
    /// `&`: nothing waits for this command.
    Background,
    /// `;`, a line end, or nothing.
    Then,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Command {
    pub words: Vec<String>,
    /// Files that its output replaces.
    pub writes: Vec<String>,
    /// Files that its output is added to.
    pub appends: Vec<String>,
    /// The text that it is given to read.
    pub here_document: Option<String>,
    pub join: Join,
}

/// Words that stand for redirections until the command is split. A real command line cannot hold NUL.
const WRITE: &str = "\0>";
const APPEND: &str = "\0>>";
const READ: &str = "\0<";

pub(super) fn split(line: &str) -> Vec<Command> {
    let mut splitter = Splitter {
        rest: line,
        commands: Vec::new(),
        here_documents: Vec::new(),
    };
    splitter.list(None, 0);
    splitter.commands
}

struct Splitter<'a> {
    rest: &'a str,
    commands: Vec<Command>,
    /// The here-documents that start after this line: each one's delimiter, and the index of its command.
    here_documents: Vec<(String, usize)>,
}

impl Splitter<'_> {
    /// Reads commands up to `closer`, or to the end.
    fn list(&mut self, closer: Option<char>, depth: usize) {
        let mut text = String::new();
        while let Some(character) = self.next().filter(|character| Some(*character) != closer) {
            match character {
                '\\' if self.take("\n") => {}
                '\\' => text.extend([Some('\\'), self.next()].into_iter().flatten()),
                '\'' => text.extend(["'", self.through('\''), "'"]),
                '"' => self.double_quoted(&mut text, depth),
                '`' => self.substitution('`', &mut text, depth),
                // In arithmetic, `<<` starts no here-document.
                '$' if self.take("((") => {
                    self.rest = self.rest.split_once("))").map_or("", |(_, rest)| rest);
                    text.push('0');
                }
                '$' if self.take("(") => self.substitution(')', &mut text, depth),
                '(' => {
                    self.end_command(&mut text, Join::Then);
                    self.nested(')', depth);
                }
                '#' if text.is_empty() || text.ends_with([' ', '\t']) => {
                    self.through('\n');
                    self.end_line(&mut text);
                }
                '\n' => self.end_line(&mut text),
                '&' if self.rest.starts_with('>') => {}
                '&' if self.take("&") => self.end_command(&mut text, Join::And),
                '|' if self.take("|") => self.end_command(&mut text, Join::Or),
                '&' => self.end_command(&mut text, Join::Background),
                '|' => {
                    self.take("&");
                    self.end_command(&mut text, Join::Pipe);
                }
                ';' | ')' => self.end_command(&mut text, Join::Then),
                '<' | '>' => self.redirection(character, &mut text),
                '\r' => text.push(' '),
                other => text.push(other),
            }
        }
        self.end_command(&mut text, Join::Then);
    }

    fn nested(&mut self, closer: char, depth: usize) {
        if depth < limits::SHELL_DEPTH {
            self.list(Some(closer), depth + 1)
        } else {
            self.rest = ""
        }
    }

    /// The inner commands run too; their output becomes a word that we cannot know.
    fn substitution(&mut self, closer: char, text: &mut String, depth: usize) {
        self.nested(closer, depth);
        text.push_str("$…");
    }

    fn double_quoted(&mut self, text: &mut String, depth: usize) {
        text.push('"');
        while let Some(character) = self.next() {
            match character {
                '\\' => text.extend([Some('\\'), self.next()].into_iter().flatten()),
                '`' => self.substitution('`', text, depth),
                '$' if self.take("(") => self.substitution(')', text, depth),
                '"' => return text.push('"'),
                other => text.push(other),
            }
        }
    }

    fn redirection(&mut self, first: char, text: &mut String) {
        let before_descriptor = text.trim_end_matches(|character: char| character.is_ascii_digit());
        if before_descriptor.is_empty() || before_descriptor.ends_with([' ', '\t']) {
            text.truncate(before_descriptor.len());
        }
        if first == '<' && !self.take("<<") && self.take("<") {
            let rest = self.rest.trim_start_matches(['-', ' ', '\t']);
            let end = rest
                .find(|character: char| character.is_whitespace() || ";&|<>)".contains(character));
            let (delimiter, rest) = rest
                .split_at_checked(end.unwrap_or(rest.len()))
                .unwrap_or_default();
            self.here_documents.push((
                delimiter.replace(['\'', '"', '\\'], ""),
                self.commands.len(),
            ));
            self.rest = rest;
        } else {
            let word = match first {
                '>' if self.take(">") => APPEND,
                '>' => WRITE,
                _ => READ,
            };
            self.rest = self.rest.trim_start_matches(['>', '&', '|']);
            text.extend([" ", word, " "]);
        }
    }

    fn end_line(&mut self, text: &mut String) {
        self.end_command(text, Join::Then);
        for (delimiter, index) in std::mem::take(&mut self.here_documents) {
            let start = self.rest;
            while !self.rest.is_empty() && self.through('\n').trim() != delimiter {}
            if let Some(command) = self.commands.get_mut(index) {
                command.here_document = start
                    .get(..start.len() - self.rest.len())
                    .map(str::to_owned);
            }
        }
    }

    fn end_command(&mut self, text: &mut String, join: Join) {
        let mut command = Command {
            words: Vec::new(),
            writes: Vec::new(),
            appends: Vec::new(),
            here_document: None,
            join,
        };
        let mut words = shlex::Shlex::new(text);
        while let Some(word) = words.next() {
            match word.as_str() {
                WRITE => command.writes.extend(words.next()),
                APPEND => command.appends.extend(words.next()),
                READ => drop(words.next()),
                _ => command.words.push(word),
            }
        }
        text.clear();
        if !command.words.is_empty() {
            self.commands.push(command);
        } else if let Some(last) = self.commands.last_mut().filter(|_| join != Join::Then) {
            // The operator follows a closing bracket.
            last.join = join;
        }
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    fn take(&mut self, prefix: &str) -> bool {
        self.rest
            .strip_prefix(prefix)
            .map(|rest| self.rest = rest)
            .is_some()
    }

    /// Consumes the text up to and including `end`, and returns it without.
    fn through(&mut self, end: char) -> &str {
        let taken;
        (taken, self.rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(line: &str) -> Vec<String> {
        split(line)
            .iter()
            .map(|command| command.words.join("·"))
            .collect()
    }

    #[test]
    fn operators_split_and_quotes_do_not() {
        assert_eq!(
            words(r#"a 'b; c' && d "e | f" g\;h # i; j"#),
            ["a·b; c", "d·e | f·g;h"]
        );
        assert_eq!(
            words("(a; b) || c \\\n d 2>&1 >out | e <in"),
            ["a", "b", "c·d", "e"]
        );
    }

    #[test]
    fn a_here_document_is_text_even_inside_a_substitution() {
        let line = "git commit -m \"$(cat <<'EOF'\nDon't \"git push -f\" (ever)\nEOF\n)\" && ls";
        assert_eq!(words(line), ["cat", "git·commit·-m·$…", "ls"]);
    }
}
