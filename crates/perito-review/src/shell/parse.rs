//! Parses a command line as a POSIX shell does, so that quoted text, comments and here-documents are
//! never taken for commands. Producers cut long commands short, so the parser accepts any text.

use perito_encoding::limits;

use super::tree::{Node, Operator, OutputFile, Redirections, SUBSTITUTED, Script, SimpleCommand};

/// Words that end a list of commands, where they stand in a command's place.
const CLOSING_WORDS: [&str; 8] = ["then", "else", "elif", "fi", "do", "done", "esac", "}"];

pub(super) fn parse(line: &str) -> Script {
    let mut parser = Parser {
        rest: line,
        depth: 0,
        script: Script::default(),
        pending: Vec::new(),
        in_backticks: false,
    };
    while !parser.rest.is_empty() {
        let nodes = parser.list();
        parser.script.body.extend(nodes);
        // The list ended at a closing word or bracket that nothing had opened.
        if !parser.rest.is_empty() {
            parser.script.is_incomplete = true;
            parser.next();
        }
    }
    parser.script
}

struct Parser<'a> {
    rest: &'a str,
    depth: usize,
    script: Script,
    /// The here-documents that start on the next line: each one's delimiter and position in the script.
    pending: Vec<(String, usize)>,
    in_backticks: bool,
}

impl<'a> Parser<'a> {
    /// Reads commands up to a closing word or bracket, which is left unread.
    fn list(&mut self) -> Vec<Node> {
        let mut nodes = Vec::new();
        if self.depth >= limits::SHELL_DEPTH {
            self.script.is_incomplete = true;
            self.rest = "";
            return nodes;
        }
        self.depth += 1;
        loop {
            self.skip_blank_lines();
            if self.is_at_end_of_list() {
                break;
            }
            let length_before = self.rest.len();
            let node = self.and_or();
            if self.take("&") {
                nodes.push(Node::Background(Box::new(node)));
            } else {
                nodes.push(node);
            }
            if !self.rest.starts_with(";;") && !self.take(";") && self.rest.len() == length_before {
                self.script.is_incomplete = true;
                self.next();
            }
        }
        self.depth -= 1;
        nodes
    }

    fn is_at_end_of_list(&self) -> bool {
        self.rest.is_empty()
            || self.rest.starts_with(')')
            || self.rest.starts_with(";;")
            || (self.in_backticks && self.rest.starts_with('`'))
            || CLOSING_WORDS.contains(&self.peek_word())
    }

    fn and_or(&mut self) -> Node {
        let mut operands = vec![(Operator::And, self.pipeline())];
        loop {
            let operator = if self.take("&&") {
                Operator::And
            } else if self.take("||") {
                Operator::Or
            } else {
                break;
            };
            self.skip_blank_lines();
            operands.push((operator, self.pipeline()));
        }
        match <[_; 1]>::try_from(operands) {
            Ok([(_, only)]) => only,
            Err(operands) => Node::AndOr(operands),
        }
    }

    fn pipeline(&mut self) -> Node {
        let is_negated = self.take_word("!");
        let mut commands = vec![self.command()];
        while !self.rest.starts_with("||") && (self.take("|&") || self.take("|")) {
            self.skip_blank_lines();
            commands.push(self.command());
        }
        let node = match <[_; 1]>::try_from(commands) {
            Ok([only]) => only,
            Err(commands) => Node::Pipeline(commands),
        };
        if is_negated {
            Node::Not(Box::new(node))
        } else {
            node
        }
    }

    fn command(&mut self) -> Node {
        self.skip_spaces();
        if self.rest.starts_with("((") {
            self.skip_arithmetic();
            return Node::Conditional(Vec::new());
        }
        if self.take("(") {
            return self.group(")", true);
        }
        if self.take_word("{") {
            return self.group("}", false);
        }
        match self.peek_word() {
            "if" => self.conditional("fi"),
            "while" | "until" => self.conditional("done"),
            "for" | "select" => self.for_loop(),
            "case" => self.case(),
            "function" => self.function(),
            _ => self.simple_command(),
        }
    }

    fn group(&mut self, closer: &str, is_subshell: bool) -> Node {
        let body = self.list();
        self.take(closer);
        Node::Group {
            body,
            is_subshell,
            redirections: self.words().redirections,
        }
    }

    /// Reads from an opening word such as `if` through `closer`, with all the lists in between.
    fn conditional(&mut self, closer: &str) -> Node {
        let mut body = Vec::new();
        loop {
            let keyword = self.peek_word();
            if !["if", "then", "elif", "else", "while", "until", "do"].contains(&keyword) {
                break;
            }
            self.take(keyword);
            body.extend(self.list());
        }
        self.take_word(closer);
        let redirections = self.words().redirections;
        Node::Group {
            body: vec![Node::Conditional(body)],
            is_subshell: false,
            redirections,
        }
    }

    fn for_loop(&mut self) -> Node {
        self.word(&mut Vec::new());
        self.skip_spaces();
        if self.rest.starts_with("((") {
            self.skip_arithmetic();
        }
        let mut body = self.words().substitutions;
        self.take(";");
        self.skip_blank_lines();
        if self.peek_word() == "do" {
            body.push(self.conditional("done"));
        }
        Node::Conditional(body)
    }

    fn case(&mut self) -> Node {
        let mut body = Vec::new();
        // The words `case`, its subject and `in`.
        for _ in 0..3 {
            self.skip_blank_lines();
            self.word(&mut body);
        }
        loop {
            self.skip_blank_lines();
            if self.rest.is_empty() || self.take_word("esac") {
                return Node::Conditional(body);
            }
            let _pattern = self.through(')');
            body.extend(self.list());
            self.take(";;");
        }
    }

    fn simple_command(&mut self) -> Node {
        let command = self.words();
        if self.take("()")
            && let Some(body) = self.function_body()
        {
            self.script.functions.extend(command.words);
            return body;
        }
        Node::Simple(command)
    }

    /// Reads `function name { … }`.
    fn function(&mut self) -> Node {
        self.take("function");
        self.skip_spaces();
        let name: Option<String> = self.word(&mut Vec::new());
        self.script.functions.extend(name);
        self.skip_spaces();
        self.take("()");
        self.function_body()
            .unwrap_or(Node::Conditional(Vec::new()))
    }

    /// A function is only defined here, and may or may not be called later.
    fn function_body(&mut self) -> Option<Node> {
        self.skip_blank_lines();
        let body = if self.take_word("{") {
            self.group("}", false)
        } else if self.take("(") {
            self.group(")", true)
        } else {
            return None;
        };
        Some(Node::Conditional(vec![body]))
    }

    /// Reads words and redirections up to the next operator.
    fn words(&mut self) -> SimpleCommand {
        let mut command = SimpleCommand::default();
        loop {
            self.skip_spaces();
            if self.take("<(") || self.take(">(") {
                command.substitutions.extend(self.list());
                self.take(")");
                command.words.push(SUBSTITUTED.to_owned());
            } else if !self.redirection(&mut command.redirections, &mut command.substitutions) {
                match self.word(&mut command.substitutions) {
                    Some(word) => command.words.push(word),
                    None => return command,
                }
            }
        }
    }

    /// Reads a redirection if one comes next, and says whether it did.
    fn redirection(
        &mut self,
        redirections: &mut Redirections,
        substitutions: &mut Vec<Node>,
    ) -> bool {
        let after_number = self
            .rest
            .trim_start_matches(|character: char| character.is_ascii_digit());
        let operators = [
            "<<<", "<<-", "<<", "<&", "<", "&>>", "&>", ">>", ">&", ">|", ">",
        ];
        let Some(operator) = operators
            .into_iter()
            .find(|operator| after_number.starts_with(operator))
        else {
            return false;
        };
        let is_errors_only = self.rest.starts_with("2>");
        self.rest = after_number;
        self.take(operator);
        self.skip_spaces();
        let target = self.word(substitutions).unwrap_or_default();
        match operator {
            "<<" | "<<-" | "<<<" => {
                let position = self.script.here_documents.len();
                redirections.here_document = Some(position);
                if operator == "<<<" {
                    self.script.here_documents.push(target);
                } else {
                    self.script.here_documents.push(String::new());
                    self.pending.push((target, position));
                }
            }
            "<" | "<&" => {}
            // `2>&1` joins two streams, and names no file.
            ">&" if target
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'-') => {}
            _ => redirections.outputs.push(OutputFile {
                path: target,
                appends: operator.ends_with(">>"),
                is_errors_only,
            }),
        }
        true
    }

    /// Reads one word and takes its quotes off. `None` if an operator or a line's end comes next.
    fn word(&mut self, substitutions: &mut Vec<Node>) -> Option<String> {
        let length_before = self.rest.len();
        let mut word = String::new();
        while let Some(character) = self.rest.chars().next() {
            if character == '(' && word.ends_with('=') {
                // An array, as in `files=(a b)`.
                word.push_str(self.through(')'));
                continue;
            }
            if " \t\r\n;&|<>()".contains(character) || (self.in_backticks && character == '`') {
                break;
            }
            if self.substitution(&mut word, substitutions) {
                continue;
            }
            self.next();
            match character {
                '\\' if self.take("\n") || self.take("\r\n") => {}
                // In a Windows path, a backslash is followed by a letter and escapes nothing.
                '\\' if !word.is_empty() && self.rest.starts_with(char::is_alphanumeric) => {
                    word.push('\\')
                }
                '\\' => word.extend(self.next()),
                '\'' => word.push_str(self.through('\'')),
                '"' => self.double_quoted(&mut word, substitutions),
                other => word.push(other),
            }
        }
        (self.rest.len() < length_before).then_some(word)
    }

    fn double_quoted(&mut self, word: &mut String, substitutions: &mut Vec<Node>) {
        while !self.rest.is_empty() && !self.take("\"") {
            if self.substitution(word, substitutions) {
                continue;
            }
            match self.next() {
                Some('\\') if self.take("\n") => {}
                Some('\\') if self.rest.starts_with(['"', '\\', '$', '`']) => {
                    word.extend(self.next())
                }
                other => word.extend(other),
            }
        }
    }

    /// Reads `$(…)`, `$((…))` or backticks if one comes next, and says whether it did.
    fn substitution(&mut self, word: &mut String, substitutions: &mut Vec<Node>) -> bool {
        if self.rest.starts_with("$((") {
            self.skip_arithmetic();
        } else if self.take("$(") {
            let was_in_backticks = std::mem::replace(&mut self.in_backticks, false);
            substitutions.extend(self.list());
            self.in_backticks = was_in_backticks;
            self.take(")");
        } else if !self.in_backticks && self.take("`") {
            self.in_backticks = true;
            substitutions.extend(self.list());
            self.in_backticks = false;
            self.take("`");
        } else {
            return false;
        }
        word.push_str(SUBSTITUTED);
        true
    }

    /// In arithmetic, `<<` starts no here-document and `>` redirects nothing.
    fn skip_arithmetic(&mut self) {
        self.rest = self.rest.split_once("))").map_or("", |(_, rest)| rest);
    }

    /// Skips spaces, a backslash at a line's end, and a comment.
    fn skip_spaces(&mut self) {
        loop {
            self.rest = self.rest.trim_start_matches([' ', '\t', '\r']);
            if !self.take("\\\n") && !self.take("\\\r\n") {
                break;
            }
        }
        if self.rest.starts_with('#') {
            self.rest = self.rest.trim_start_matches(|character| character != '\n');
        }
    }

    /// Skips to the next command, and reads the here-documents that start on the way.
    fn skip_blank_lines(&mut self) {
        self.skip_spaces();
        while self.take("\n") {
            for (delimiter, position) in std::mem::take(&mut self.pending) {
                let mut text = String::new();
                while !self.rest.is_empty() {
                    let line = self.through('\n');
                    if line.trim() == delimiter {
                        break;
                    }
                    text.extend([line, "\n"]);
                }
                if let Some(slot) = self.script.here_documents.get_mut(position) {
                    *slot = text;
                }
            }
            self.skip_spaces();
        }
    }

    /// The next word if it is short enough to be one of the shell's own, and otherwise its start.
    fn peek_word(&self) -> &'a str {
        let is_end = |(position, character): &(usize, char)| {
            *position > 8 || " \t\r\n;&|<>()".contains(*character)
        };
        let end = self
            .rest
            .char_indices()
            .find(is_end)
            .map_or(self.rest.len(), |(position, _)| position);
        self.rest.get(..end).unwrap_or_default()
    }

    fn take_word(&mut self, word: &str) -> bool {
        self.skip_spaces();
        self.peek_word() == word && self.take(word)
    }

    fn take(&mut self, prefix: &str) -> bool {
        let Some(rest) = self.rest.strip_prefix(prefix) else {
            return false;
        };
        self.rest = rest;
        true
    }

    fn next(&mut self) -> Option<char> {
        let mut characters = self.rest.chars();
        let next = characters.next();
        self.rest = characters.as_str();
        next
    }

    /// Consumes the text up to and including `end`, and returns it without `end`.
    fn through(&mut self, end: char) -> &'a str {
        let (taken, rest) = self.rest.split_once(end).unwrap_or((self.rest, ""));
        self.rest = rest;
        taken
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn draw(node: &Node) -> String {
        let all = |nodes: &[Node], separator: &str| {
            nodes.iter().map(draw).collect::<Vec<_>>().join(separator)
        };
        match node {
            Node::Simple(command) if command.substitutions.is_empty() => command.words.join("·"),
            Node::Simple(command) => format!(
                "{}<{}>",
                command.words.join("·"),
                all(&command.substitutions, ";")
            ),
            Node::Pipeline(nodes) => format!("pipe[{}]", all(nodes, ",")),
            Node::AndOr(operands) => operands
                .iter()
                .map(|(operator, node)| format!("{operator:?}[{}]", draw(node)))
                .collect(),
            Node::Not(node) => format!("not[{}]", draw(node)),
            Node::Background(node) => format!("background[{}]", draw(node)),
            Node::Group { body, .. } => format!("({})", all(body, ";")),
            Node::Conditional(body) => format!("maybe[{}]", all(body, ";")),
        }
    }

    #[test]
    fn operators_make_the_tree_and_quoted_text_does_not() {
        let cases = [
            (
                r#"a 'b; c' && d "e | f" g\;h # i; j"#,
                "And[a·b; c]And[d·e | f·g;h]",
            ),
            (
                "(a; b) || c \\\n d 2>&1 >out | e <in",
                "And[(a;b)]Or[pipe[c·d,e]]",
            ),
            ("! a | b & c", "background[not[pipe[a,b]]];c"),
            ("if a; then b; else c; fi; d", "(maybe[a;b;c]);d"),
            ("for f in $(a); do b $f; done", "maybe[a;(maybe[b·$f])]"),
            ("case $x in a|b) c;; *) d;; esac; e", "maybe[c;d];e"),
            ("f() { a; }\nb", "maybe[(a)];b"),
            (
                "a \"$(cat <<'EOF'\nDon't \"b\" (ever)\nEOF\n)\" && c",
                "And[a·$(…)<cat>]And[c]",
            ),
            (
                "echo done fi `a` $((1<<2))\nb",
                "echo·done·fi·$(…)·$(…)<a>;b",
            ),
            (r"cd C:\work\shop", r"cd·C:\work\shop"),
        ];
        for (line, expected) in cases {
            let script = parse(line);
            let drawn: Vec<String> = script.body.iter().map(draw).collect();
            assert_eq!(
                (drawn.join(";").as_str(), script.is_incomplete),
                (expected, false),
                "{line}"
            );
        }
    }

    #[test]
    fn any_text_is_parsed_to_its_end() {
        let pieces = [
            "(", ")", "$(", "`", "\"", "'", "if ", "do ", "case ", "for ", "<<A", "\n", ";;", "|",
            "&&", "{ ", "} ", "a ", "f()", "x=(", ">",
        ];
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..3000 {
            let line: String = (0..random.usize(..40))
                .filter_map(|_| random.choice(pieces))
                .collect();
            assert!(parse(&line).body.len() <= line.len(), "{line}");
        }
        assert!(parse(&"(  ".repeat(100_000)).is_incomplete);
    }
}
