//! Finds the tool calls in any script that Codex ran, even one that [`super::evaluate`] does not
//! understand. Only literal arguments are read.

use std::collections::HashMap;
use std::iter::Peekable;
use std::str::Chars;

pub(super) const CTRL_C: &str = "\u{3}";

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Token {
    Word(String),
    Text(String),
    /// A template in which each `${` starts an expression.
    Template(String),
    /// A string that is not understood.
    Computed(String),
    Symbol(char),
}

impl Token {
    pub fn size(&self) -> usize {
        match self {
            Self::Word(text) | Self::Text(text) | Self::Template(text) | Self::Computed(text) => {
                text.len() + 1
            }
            Self::Symbol(_) => 1,
        }
    }
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum ScriptCall {
    Command {
        command: String,
        workdir: String,
    },
    Patch(String),
    /// `write_stdin` with nothing to write, or only Ctrl-C.
    Poll {
        session: String,
        interrupts: bool,
    },
    /// Any other tool, or one of those above with arguments that are not literal.
    Other(String),
}

#[derive(Debug, PartialEq, Eq)]
pub(super) struct Script {
    /// In the order in which they are written.
    pub calls: Vec<ScriptCall>,
    /// Whether each call runs exactly once, as far as the script gets.
    pub is_straight: bool,
}

impl Script {
    pub fn read(source: &str) -> Self {
        let tokens = tokens(source);
        let mut script = Self {
            calls: Vec::new(),
            is_straight: true,
        };
        let mut constants: HashMap<&str, &str> = HashMap::new();
        let mut has_branched = false;
        let mut rest = tokens.as_slice();
        while let [first, after @ ..] = rest {
            rest = after;
            match (first, after) {
                (
                    Token::Word(tools),
                    [
                        Token::Symbol('.'),
                        Token::Word(name),
                        Token::Symbol('('),
                        arguments @ ..,
                    ],
                ) if tools == "tools" => {
                    script.is_straight &= !has_branched;
                    let (call, after_call) = read_call(name, arguments, &mut constants)
                        .unwrap_or((ScriptCall::Other(name.clone()), arguments));
                    script.calls.push(call);
                    rest = after_call;
                }
                (
                    Token::Word(keyword),
                    [
                        Token::Word(name),
                        Token::Symbol('='),
                        Token::Text(text),
                        Token::Symbol(';'),
                        after @ ..,
                    ],
                ) if keyword == "const" && text.starts_with("*** Begin Patch") => {
                    constants.insert(name, text);
                    rest = after;
                }
                // The tools can be reached in other ways, such as `tools[name]`.
                (Token::Word(word), _) if matches!(&**word, "tools" | "eval" | "globalThis") => {
                    script.calls.push(ScriptCall::Other(String::new()));
                }
                (Token::Template(text) | Token::Computed(text), _) if text.contains("tools") => {
                    script.calls.push(ScriptCall::Other(String::new()));
                }
                (Token::Word(word), _) => {
                    has_branched |= matches!(
                        &**word,
                        "if" | "for"
                            | "while"
                            | "do"
                            | "switch"
                            | "try"
                            | "function"
                            | "class"
                            | "return"
                            | "exit"
                    );
                }
                (Token::Symbol('='), [Token::Symbol('>'), ..])
                | (Token::Symbol('?' | '&' | '|' | '/' | '{'), _) => {
                    has_branched = true;
                }
                _ => {}
            }
        }
        script
    }
}

/// Reads the arguments after `tools.name(`. Returns the call and the tokens after its `)`.
fn read_call<'t>(
    name: &str,
    arguments: &'t [Token],
    constants: &mut HashMap<&str, &str>,
) -> Option<(ScriptCall, &'t [Token])> {
    if name == "apply_patch" {
        return match arguments {
            [Token::Text(patch), Token::Symbol(')'), rest @ ..] => {
                Some((ScriptCall::Patch(patch.clone()), rest))
            }
            [Token::Word(name), Token::Symbol(')'), rest @ ..] => Some((
                ScriptCall::Patch(constants.remove(&**name)?.to_owned()),
                rest,
            )),
            _ => None,
        };
    }
    let (members, rest) = read_object(arguments)?;
    let text = |name: &str| match members.get(name) {
        Some(Token::Text(text)) => Some(text.clone()),
        Some(_) => None,
        None => Some(String::new()),
    };
    let call = match name {
        "exec_command" | "shell_command" => ScriptCall::Command {
            command: text(if members.contains_key("cmd") {
                "cmd"
            } else {
                "command"
            })?,
            workdir: text("workdir")?,
        },
        "write_stdin" if text("chars")?.is_empty() => match members.get("session_id")? {
            Token::Word(session) | Token::Text(session) => ScriptCall::Poll {
                session: session.clone(),
                interrupts: false,
            },
            _ => return None,
        },
        _ => return None,
    };
    Some((call, rest))
}

/// Reads `{name: value, …})`, where each value is one token, a member such as `r.session_id`, or a list
/// of strings. Only a value's first token is kept.
fn read_object(tokens: &[Token]) -> Option<(HashMap<&str, &Token>, &[Token])> {
    let mut members = HashMap::new();
    let [Token::Symbol('{'), rest @ ..] = tokens else {
        return None;
    };
    let mut rest = rest;
    loop {
        rest = match rest {
            [Token::Symbol('}'), Token::Symbol(')'), after @ ..] => return Some((members, after)),
            [Token::Symbol(','), after @ ..] => after,
            [
                Token::Word(name) | Token::Text(name),
                Token::Symbol(':'),
                value @ Token::Word(_),
                Token::Symbol('.'),
                Token::Word(_),
                after @ ..,
            ] => {
                members.insert(name.as_str(), value);
                after
            }
            [
                Token::Word(name) | Token::Text(name),
                Token::Symbol(':'),
                value,
                after @ ..,
            ] => {
                members.insert(name.as_str(), value);
                if *value == Token::Symbol('[') {
                    let is_item =
                        |token: &&Token| matches!(token, Token::Text(_) | Token::Symbol(','));
                    let length = after.iter().take_while(is_item).count();
                    after.get(length..)?.strip_prefix(&[Token::Symbol(']')])?
                } else {
                    after
                }
            }
            _ => return None,
        };
    }
}

pub(super) fn tokens(source: &str) -> Vec<Token> {
    let is_word = |character: &char| character.is_alphanumeric() || matches!(character, '_' | '$');
    let mut tokens = Vec::new();
    let mut characters = source.chars().peekable();
    while let Some(first) = characters.next() {
        match first {
            '"' | '\'' | '`' => tokens.push(read_string(first, &mut characters)),
            '/' if characters.next_if_eq(&'/').is_some() => {
                let is_in_line =
                    |next: &char| !matches!(next, '\n' | '\r' | '\u{2028}' | '\u{2029}');
                while characters.next_if(is_in_line).is_some() {}
            }
            _ if first.is_whitespace() => {}
            _ if is_word(&first) => {
                let mut word = String::from(first);
                word.extend(std::iter::from_fn(|| characters.next_if(is_word)));
                tokens.push(Token::Word(word));
            }
            _ => tokens.push(Token::Symbol(first)),
        }
    }
    tokens
}

fn read_string(quote: char, characters: &mut Peekable<Chars<'_>>) -> Token {
    let mut text = String::new();
    let mut is_understood = true;
    let mut expressions = 0;
    while let Some(character) = characters.next() {
        match character {
            _ if character == quote && !is_understood => break,
            _ if character == quote && expressions == 0 => return Token::Text(text),
            // An escaped `${` could no longer be told from the others.
            _ if character == quote && text.matches("${").count() > expressions => break,
            _ if character == quote => return Token::Template(text),
            '\\' => match read_escape(characters) {
                Some(escaped) => text.push(escaped),
                None => is_understood = false,
            },
            _ => {
                if quote == '`' && character == '$' && characters.peek() == Some(&'{') {
                    expressions += 1;
                }
                text.push(character);
            }
        }
    }
    Token::Computed(text)
}

/// `None` for the rare escapes that are not read, such as octal ones and halves of surrogate pairs.
fn read_escape(characters: &mut Peekable<Chars<'_>>) -> Option<char> {
    let digits = match characters.next()? {
        'n' => return Some('\n'),
        'r' => return Some('\r'),
        't' => return Some('\t'),
        'x' => 2,
        'u' => 4,
        'b' | 'f' | 'v' | '\n' | '\r' | '0'..='9' => return None,
        other => return Some(other),
    };
    let mut code = 0;
    for _ in 0..digits {
        code = code * 16 + characters.next_if(char::is_ascii_hexdigit)?.to_digit(16)?;
    }
    char::from_u32(code)
}
