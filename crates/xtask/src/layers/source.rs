//! Finds the paths that a Rust file mentions.
//!
//! This reads tokens, not a syntax tree, so that it also sees the paths in a macro's arguments.
//! Comments and strings are not tokens with paths in them, so they never count.

use std::fs;
use std::path::Path;

use anyhow::{Result, anyhow};
use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub struct SourceFile {
    /// Relative to the crate's `src`, such as `report/story/mod.rs`.
    pub name: String,
    /// The file's module, such as `["report", "story"]`.
    pub module: Vec<String>,
    pub mentions: Vec<Mention>,
}

/// One path as it is written. `use a::{b, c}` gives two.
pub struct Mention {
    /// The module that it is written in: the file's own, or an inline one such as `tests`.
    pub scope: Vec<String>,
    pub segments: Vec<String>,
    /// The name that it brings into scope, if it is part of a `use`.
    pub binds: Option<String>,
    /// Whether it is part of a `pub use`.
    pub is_reexport: bool,
}

pub fn read_folder(source: &Path) -> Result<Vec<SourceFile>> {
    let mut files = Vec::new();
    let mut folders = vec![source.to_owned()];
    while let Some(folder) = folders.pop() {
        for entry in fs::read_dir(folder)? {
            let path = entry?.path();
            if path.is_dir() {
                folders.push(path);
            } else if path.extension().is_some_and(|extension| extension == "rs") {
                let name = path.strip_prefix(source)?.to_string_lossy();
                let text = fs::read_to_string(&path)?;
                files.push(SourceFile::parse(&name.replace('\\', "/"), &text)?);
            }
        }
    }
    Ok(files)
}

impl SourceFile {
    pub fn parse(name: &str, text: &str) -> Result<Self> {
        let tokens: TokenStream = text.parse().map_err(|error| anyhow!("{name}: {error}"))?;
        let segments = name.trim_end_matches(".rs").split('/');
        let module: Vec<_> = segments
            .filter(|segment| !matches!(*segment, "mod" | "lib"))
            .map(str::to_owned)
            .collect();
        let mut mentions = Vec::new();
        scan(tokens, &module, &mut mentions);
        Ok(Self {
            name: name.to_owned(),
            module,
            mentions,
        })
    }
}

fn scan(tokens: TokenStream, scope: &[String], mentions: &mut Vec<Mention>) {
    use TokenTree::{Group, Ident};

    let tokens: Vec<_> = tokens.into_iter().collect();
    let mut rest = tokens.as_slice();
    loop {
        let is_public = skip_visibility(&mut rest);
        match rest {
            [] => return,
            [Ident(keyword), Ident(name), Group(body), after @ ..] if keyword == "mod" => {
                let inner = [scope, &[name.to_string()]].concat();
                scan(body.stream(), &inner, mentions);
                rest = after;
            }
            [Ident(keyword), after @ ..] if keyword == "use" => {
                rest = after;
                for (segments, name) in take_use_tree(&mut rest, &[]) {
                    mentions.push(Mention {
                        scope: scope.to_vec(),
                        segments,
                        binds: Some(name),
                        is_reexport: is_public,
                    });
                }
            }
            [Ident(_), ..] => {
                let segments = take_segments(&mut rest);
                if segments.len() > 1 {
                    mentions.push(Mention {
                        scope: scope.to_vec(),
                        segments,
                        binds: None,
                        is_reexport: false,
                    });
                }
            }
            [Group(group), after @ ..] => {
                scan(group.stream(), scope, mentions);
                rest = after;
            }
            [_, after @ ..] => rest = after,
        }
    }
}

/// Skips `pub` or `pub(…)`, and says whether it was there. `pub(in crate::a)` imports nothing.
fn skip_visibility(rest: &mut &[TokenTree]) -> bool {
    if !matches!(rest.first(), Some(TokenTree::Ident(word)) if word == "pub") {
        return false;
    }
    *rest = &rest[1..];
    if let [TokenTree::Group(group), after @ ..] = rest
        && group.delimiter() == Delimiter::Parenthesis
    {
        *rest = after;
    }
    true
}

/// Takes `a::b::c`, and a `::` after it if there is one.
fn take_segments(rest: &mut &[TokenTree]) -> Vec<String> {
    let mut segments = Vec::new();
    while let [TokenTree::Ident(name), after @ ..] = rest {
        segments.push(name.to_string());
        *rest = after;
        match rest {
            [first, second, after @ ..] if is(first, ':') && is(second, ':') => *rest = after,
            _ => break,
        }
    }
    segments
}

/// Takes what follows `use`. Returns each path in it, with the name that the path is given.
fn take_use_tree(rest: &mut &[TokenTree], prefix: &[String]) -> Vec<(Vec<String>, String)> {
    let mut path = [prefix, &take_segments(rest)].concat();
    if path.len() > 1 {
        path.pop_if(|last| last == "self");
    }
    match rest {
        [TokenTree::Group(group), after @ ..] => {
            *rest = after;
            let tokens: Vec<_> = group.stream().into_iter().collect();
            let branches = tokens.split(|token| is(token, ','));
            branches
                .filter(|branch| !branch.is_empty())
                .flat_map(|mut branch| take_use_tree(&mut branch, &path))
                .collect()
        }
        [TokenTree::Ident(keyword), name, ..] if keyword == "as" => vec![(path, name.to_string())],
        [star, ..] if is(star, '*') => vec![(path, "*".into())],
        _ => {
            let name = path.last().cloned().unwrap_or_default();
            vec![(path, name)]
        }
    }
}

fn is(token: &TokenTree, character: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == character)
}
