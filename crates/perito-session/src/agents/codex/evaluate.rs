//! Works out which calls a script makes and what it prints of each, without running it.
//!
//! Only a small part of JavaScript is understood: constants, strings, lists, loops over lists,
//! `Promise.all`, `JSON.stringify` and `if (result.session_id)`. Nothing in that part can change a value,
//! so what is printed of a result is what the tool returned. Anything else gives `None`.

use std::collections::HashMap;

use super::printed::{Members, Part, Print};
use super::script::{CTRL_C, ScriptCall, Token, tokens};

/// Bounds the recursion. Real scripts nest less than half as deep.
const MAX_DEPTH: usize = 24;
/// Loops and constants multiply the work, so each byte of a script pays for this many steps or copied bytes.
const WORK_PER_BYTE: usize = 32;
/// How long `exec_command` waits for a command's end, unless it is told otherwise.
const DEFAULT_WAIT_MS: u64 = 10_000;
/// `exec_command` waits no longer than this, whatever it is told.
const MAX_WAIT_MS: u64 = 30_000;

pub(super) struct PlannedCall {
    pub call: ScriptCall,
    /// How long the call waits before it leaves its command running. `None` if it waits to the end.
    pub wait_ms: Option<u64>,
    /// Whether it starts before an earlier call has returned.
    pub overlaps: bool,
}

#[derive(Default)]
pub(super) struct Plan {
    pub calls: Vec<PlannedCall>,
    pub prints: Vec<Print>,
}

impl Plan {
    pub fn of(source: &str) -> Option<Self> {
        let mut evaluator = Evaluator {
            work_left: source.len().saturating_mul(WORK_PER_BYTE),
            ..Evaluator::default()
        };
        let tokens = tokens(source);
        let mut rest = tokens.as_slice();
        while !rest.is_empty() {
            evaluator.statement(&mut rest)?;
        }
        (evaluator.pending == 0).then_some(evaluator.plan)
    }
}

/// A `usize` is the index of a call in the plan.
#[derive(Clone)]
enum Value {
    Number(u64),
    Text(Vec<Part>),
    List(Vec<Value>),
    Object(Vec<(String, Value)>),
    /// A call that has not been awaited.
    Pending(usize),
    /// What `exec_command` or `write_stdin` returned, or some of its members.
    Result(usize, Members),
    /// A value that can be neither printed nor read.
    Opaque,
}

impl Value {
    fn of_part(part: Part) -> Self {
        Self::Text(vec![part])
    }

    /// The work of copying it. `None` if it nests more than `depth` deep.
    fn size(&self, depth: usize) -> Option<usize> {
        let depth = depth.checked_sub(1)?;
        let inner: Option<usize> = match self {
            Self::Text(parts) => Some(parts.iter().map(Part::size).sum()),
            Self::List(items) => items.iter().map(|item| item.size(depth)).sum(),
            Self::Object(members) => members
                .iter()
                .map(|(name, value)| Some(name.len() + value.size(depth)?))
                .sum(),
            _ => Some(0),
        };
        Some(inner? + 1)
    }

    /// What it becomes inside a string.
    fn into_parts(self) -> Option<Vec<Part>> {
        match self {
            Self::Text(parts) => Some(parts),
            Self::Number(number) => Some(vec![Part::Literal(number.to_string())]),
            _ => None,
        }
    }

    /// Its text, if none of that comes from a call.
    fn literal(&self) -> Option<String> {
        let parts = self.clone().into_parts()?.into_iter();
        parts
            .map(|part| match part {
                Part::Literal(text) => Some(text),
                _ => None,
            })
            .collect()
    }

    fn member(&self, name: &str) -> Option<Self> {
        let Self::Result(call, members) = *self else {
            return None;
        };
        Some(Self::of_part(match name {
            "output" if members.output => Part::Output(call),
            "exit_code" if members.exit_code => Part::ExitCode(call),
            "session_id" if members.session_id => Part::Session(call),
            _ => return None,
        }))
    }

    /// A result as JSON, or an object of one result's members under their own names.
    fn json(&self) -> Option<Part> {
        let entries = match self {
            Self::Result(call, members) => return Some(Part::Json(*call, *members)),
            Self::Object(entries) => entries,
            _ => return None,
        };
        let (mut source, mut members) = (None, Members::default());
        for (name, value) in entries {
            let Self::Text(parts) = value else {
                return None;
            };
            let (call, member) = match (name.as_str(), parts.as_slice()) {
                ("output", [Part::Output(call)]) => (call, &mut members.output),
                ("exit_code", [Part::ExitCode(call)]) => (call, &mut members.exit_code),
                ("session_id", [Part::Session(call)]) => (call, &mut members.session_id),
                _ => return None,
            };
            *member = true;
            if source.get_or_insert(*call) != call {
                return None;
            }
        }
        Some(Part::Json(source?, members))
    }
}

#[derive(Default)]
struct Evaluator {
    plan: Plan,
    /// The outermost first. Names in the script's own scope are in `globals`.
    scopes: Vec<HashMap<String, Value>>,
    globals: HashMap<String, Value>,
    /// By call.
    is_awaited: Vec<bool>,
    pending: usize,
    /// Inside an `if`: the call that it tests, and whether this branch is for a command that goes on.
    condition: Option<(usize, bool)>,
    depth: usize,
    work_left: usize,
}

/// Takes the words and symbols in `expected`, which has spaces between them, if they all come next.
fn take(rest: &mut &[Token], expected: &str) -> Option<()> {
    let mut after = *rest;
    for expected in expected.split(' ') {
        match after.split_off_first()? {
            Token::Word(word) if word == expected => {}
            Token::Symbol(symbol) if expected.chars().eq([*symbol]) => {}
            _ => return None,
        }
    }
    *rest = after;
    Some(())
}

fn takes(rest: &mut &[Token], expected: &str) -> bool {
    take(rest, expected).is_some()
}

fn word<'t>(rest: &mut &'t [Token]) -> Option<&'t str> {
    match rest.split_off_first()? {
        Token::Word(word) => Some(word),
        _ => None,
    }
}

/// Reads items with commas between them, up to `close`.
fn items<'t, T>(
    rest: &mut &'t [Token],
    close: &str,
    mut item: impl FnMut(&mut &'t [Token]) -> Option<T>,
) -> Option<Vec<T>> {
    let mut items = Vec::new();
    while !takes(rest, close) {
        items.push(item(rest)?);
        if !takes(rest, ",") {
            take(rest, close)?;
            break;
        }
    }
    Some(items)
}

impl Evaluator {
    fn spend(&mut self, work: usize) -> Option<()> {
        self.work_left = self.work_left.checked_sub(work)?;
        Some(())
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        if self.depth == MAX_DEPTH {
            return None;
        }
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// Reads the same tokens once for each item of `list`, in a scope of its own.
    fn repeat<'t>(
        &mut self,
        list: Value,
        rest: &mut &'t [Token],
        mut read: impl FnMut(&mut Self, &mut &'t [Token], Value, u64) -> Option<Value>,
    ) -> Option<Value> {
        let Value::List(list) = list else {
            return None;
        };
        // The end of a loop's body is found only by reading it.
        list.first()?;
        let body = *rest;
        let mut results = Vec::new();
        for (index, item) in (0..).zip(list) {
            *rest = body;
            self.scopes.push(HashMap::new());
            results.push(read(self, rest, item, index)?);
            self.scopes.pop();
            let passed = body.get(..body.len() - rest.len())?;
            self.spend(passed.iter().map(Token::size).sum())?;
        }
        Some(Value::List(results))
    }

    fn statement(&mut self, rest: &mut &[Token]) -> Option<()> {
        self.nested(|this| {
            if takes(rest, "{") {
                return this.block(rest);
            } else if takes(rest, "if (") {
                return this.branch(rest);
            } else if takes(rest, "for ( const") {
                return this.for_of(rest);
            } else if takes(rest, ";") {
                return Some(());
            } else if takes(rest, "const") || takes(rest, "let") {
                let mut pattern = skip_to(rest, "=")?;
                let value = this.expression(rest)?;
                this.bind(&mut pattern, value)?;
                take(&mut pattern, "=")?;
            } else {
                this.expression(rest)?;
            }
            // A line's end can stand for a semicolon. These words would go on with the expression.
            let has_ended = match rest {
                [Token::Word(word), ..] => !matches!(&**word, "in" | "instanceof"),
                [] | [Token::Symbol('}'), ..] => true,
                _ => takes(rest, ";"),
            };
            has_ended.then_some(())
        })
    }

    fn block(&mut self, rest: &mut &[Token]) -> Option<()> {
        self.scopes.push(HashMap::new());
        while !takes(rest, "}") {
            self.statement(rest)?;
        }
        self.scopes.pop();
        Some(())
    }

    fn branch(&mut self, rest: &mut &[Token]) -> Option<()> {
        let Value::Result(call, members) = self.look_up(word(rest)?)? else {
            return None;
        };
        take(rest, ". session_id )")?;
        if !members.session_id || self.condition.is_some() {
            return None;
        }
        self.condition = Some((call, true));
        self.statement(rest)?;
        if takes(rest, "else") {
            self.condition = Some((call, false));
            self.statement(rest)?;
        }
        self.condition = None;
        Some(())
    }

    fn for_of(&mut self, rest: &mut &[Token]) -> Option<()> {
        let pattern = skip_to(rest, "of")?;
        let list = self.expression(rest)?;
        take(rest, ")")?;
        self.repeat(list, rest, |this, rest, item, _| {
            this.bind(&mut &*pattern, item)?;
            this.statement(rest)?;
            Some(Value::Opaque)
        })?;
        Some(())
    }

    /// Reads a name, `[a, b]` or `{output, ...others}`, and gives the names their values.
    fn bind(&mut self, pattern: &mut &[Token], mut value: Value) -> Option<()> {
        if takes(pattern, "[") {
            let Value::List(list) = value else {
                return None;
            };
            let mut list = list.into_iter();
            items(pattern, "]", |pattern| {
                self.define(word(pattern)?, list.next()?)
            })?;
        } else if takes(pattern, "{") {
            items(pattern, "}", |pattern| {
                if takes(pattern, ". . .") {
                    return self.define(word(pattern)?, value.clone());
                }
                let name = word(pattern)?;
                self.define(name, value.member(name)?)?;
                if let Value::Result(_, members) = &mut value {
                    members.output &= name != "output";
                    members.exit_code &= name != "exit_code";
                    members.session_id &= name != "session_id";
                }
                Some(())
            })?;
        } else {
            self.define(word(pattern)?, value)?;
        }
        Some(())
    }

    fn define(&mut self, name: &str, value: Value) -> Option<()> {
        if matches!(name, "text" | "tools" | "JSON" | "Promise") {
            return None;
        }
        self.spend(name.len() + value.size(MAX_DEPTH)?)?;
        let scope = self.scopes.last_mut().unwrap_or(&mut self.globals);
        scope.insert(name.to_owned(), value);
        Some(())
    }

    fn look_up(&mut self, name: &str) -> Option<Value> {
        let local = self.scopes.iter().rev().find_map(|scope| scope.get(name));
        let value = local.or(self.globals.get(name))?.clone();
        self.spend(value.size(MAX_DEPTH)?)?;
        Some(value)
    }

    fn expression(&mut self, rest: &mut &[Token]) -> Option<Value> {
        let mut value = self.nested(|this| this.operand(rest))?;
        while takes(rest, "+") {
            value = match (value, self.nested(|this| this.operand(rest))?) {
                (Value::Number(left), Value::Number(right)) => {
                    Value::Number(u32::try_from(left.checked_add(right)?).ok()?.into())
                }
                // Only a string on the left makes this a join, since an exit code would be added.
                (Value::Text(mut parts), right)
                    if matches!(parts.first(), Some(Part::Literal(_) | Part::Output(_))) =>
                {
                    parts.extend(right.into_parts()?);
                    Value::Text(parts)
                }
                _ => return None,
            };
        }
        Some(value)
    }

    fn operand(&mut self, rest: &mut &[Token]) -> Option<Value> {
        if takes(rest, "await Promise . all (") {
            let Value::List(list) = self.argument(rest)? else {
                return None;
            };
            let results = list.into_iter().map(|item| self.resolve(item));
            return results.collect::<Option<_>>().map(Value::List);
        } else if takes(rest, "await") {
            let pending = self.nested(|this| this.operand(rest))?;
            return self.resolve(pending);
        }
        let mut value = self.primary(rest)?;
        while takes(rest, ".") {
            value = match word(rest)? {
                "map" => self.callback(value, rest)?,
                "forEach" => self.callback(value, rest).map(|_| Value::Opaque)?,
                name => value.member(name)?,
            };
        }
        Some(value)
    }

    /// Reads the only argument of a function, and the `)` after it.
    fn argument(&mut self, rest: &mut &[Token]) -> Option<Value> {
        let value = self.expression(rest)?;
        take(rest, ")").or_else(|| take(rest, ", )"))?;
        Some(value)
    }

    fn primary(&mut self, rest: &mut &[Token]) -> Option<Value> {
        if takes(rest, "tools .") {
            let tool = word(rest)?;
            take(rest, "(")?;
            let input = self.argument(rest)?;
            return self.call(tool, input);
        } else if takes(rest, "text (") {
            let value = self.argument(rest)?;
            return self.print(value);
        } else if takes(rest, "JSON . stringify (") {
            return self.argument(rest)?.json().map(Value::of_part);
        }
        match rest.split_off_first()? {
            Token::Text(text) => Some(Value::of_part(Part::Literal(text.clone()))),
            Token::Template(text) => self.template(text),
            Token::Symbol('(') => self.argument(rest),
            Token::Symbol('[') => items(rest, "]", |rest| self.expression(rest)).map(Value::List),
            Token::Symbol('{') => items(rest, "}", |rest| self.entry(rest)).map(Value::Object),
            Token::Word(word) if matches!(&**word, "true" | "false") => Some(Value::Opaque),
            Token::Word(word) => match word.parse::<u32>() {
                // A leading zero makes a number octal.
                Ok(number) if number.to_string() == *word => Some(Value::Number(number.into())),
                _ => self.look_up(word),
            },
            _ => None,
        }
    }

    fn entry(&mut self, rest: &mut &[Token]) -> Option<(String, Value)> {
        let (Token::Word(name) | Token::Text(name)) = rest.split_off_first()? else {
            return None;
        };
        let value = match take(rest, ":") {
            Some(()) => self.expression(rest)?,
            None => self.look_up(name)?,
        };
        Some((name.clone(), value))
    }

    fn template(&mut self, text: &str) -> Option<Value> {
        let mut pieces = text.split("${");
        let mut parts = vec![Part::Literal(pieces.next()?.to_owned())];
        for piece in pieces {
            let (source, after) = piece.split_once('}')?;
            // The escapes of a string or a comment in there have already been read as the template's.
            if source.contains(['"', '\'', '`', '/']) {
                return None;
            }
            let tokens = tokens(source);
            let mut rest = tokens.as_slice();
            parts.extend(self.expression(&mut rest)?.into_parts()?);
            parts.push(Part::Literal(after.to_owned()));
            if !rest.is_empty() {
                return None;
            }
        }
        Some(Value::Text(parts))
    }

    /// Reads the `(text)`, `(item => …)` or `((item, index) => …)` after `map` or `forEach`.
    fn callback(&mut self, list: Value, rest: &mut &[Token]) -> Option<Value> {
        take(rest, "(")?;
        self.repeat(list, rest, |this, rest, item, index| {
            if takes(rest, "text )") {
                return this.print(item);
            } else if takes(rest, "(") {
                let mut values = [item, Value::Number(index)].into_iter();
                items(rest, ")", |rest| this.bind(rest, values.next()?))?;
            } else {
                this.define(word(rest)?, item)?;
            }
            take(rest, "= >")?;
            if !takes(rest, "{") {
                return this.argument(rest);
            }
            this.block(rest)?;
            take(rest, ")").map(|()| Value::Opaque)
        })
    }

    fn print(&mut self, value: Value) -> Option<Value> {
        let parts = match value.json() {
            Some(json) => vec![json],
            None => value.into_parts()?,
        };
        self.plan.prints.push(Print::new(parts, self.condition)?);
        Some(Value::Opaque)
    }

    fn call(&mut self, tool: &str, input: Value) -> Option<Value> {
        if self.condition.is_some() {
            return None;
        }
        let members: HashMap<&str, &Value> = match &input {
            Value::Object(entries) => entries.iter().map(|(key, value)| (&**key, value)).collect(),
            _ => HashMap::new(),
        };
        let optional = |name| {
            members
                .get(name)
                .map_or(Some(String::new()), |value| value.literal())
        };
        let wait_ms = |default| match members.get("yield_time_ms") {
            Some(Value::Number(time)) => MAX_WAIT_MS.min(*time),
            Some(_) => 0,
            None => default,
        };
        let command = |name| {
            Some(ScriptCall::Command {
                command: members.get(name)?.literal()?,
                workdir: optional("workdir")?,
            })
        };
        let (call, wait_ms) = match tool {
            "exec_command" => (command("cmd")?, Some(wait_ms(DEFAULT_WAIT_MS))),
            "shell_command" => (command("command")?, None),
            "apply_patch" => (ScriptCall::Patch(input.literal()?), None),
            "write_stdin" => {
                let typed = optional("chars").filter(|typed| matches!(&**typed, "" | CTRL_C))?;
                let poll = ScriptCall::Poll {
                    session: members.get("session_id")?.literal()?,
                    interrupts: typed == CTRL_C,
                };
                (poll, Some(wait_ms(0)))
            }
            _ => (ScriptCall::Other(tool.to_owned()), None),
        };
        let index = self.plan.calls.len();
        self.plan.calls.push(PlannedCall {
            call,
            wait_ms,
            overlaps: self.pending > 0,
        });
        self.is_awaited.push(false);
        self.pending += 1;
        Some(Value::Pending(index))
    }

    fn resolve(&mut self, pending: Value) -> Option<Value> {
        let (Value::Pending(call), None) = (pending, self.condition) else {
            return None;
        };
        if !std::mem::replace(self.is_awaited.get_mut(call)?, true) {
            self.pending -= 1;
        }
        Some(match self.plan.calls.get(call)?.wait_ms {
            Some(_) => Value::Result(call, Members::ALL),
            None => Value::of_part(Part::Output(call)),
        })
    }
}

/// Takes the tokens up to `end`, and `end`. Returns the tokens as they were.
fn skip_to<'t>(rest: &mut &'t [Token], end: &str) -> Option<&'t [Token]> {
    let start = *rest;
    while !takes(rest, end) {
        rest.split_off_first()?;
    }
    Some(start)
}
