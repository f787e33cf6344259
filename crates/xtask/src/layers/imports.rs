//! Works out which file each path leads to.

use std::collections::{BTreeSet, HashMap};

use super::source::{Mention, SourceFile};

/// The file `from` uses something that the file `to` defines.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct Import<'a> {
    pub from: &'a str,
    pub to: &'a str,
    /// Whether `from` only passes the item on, with `pub use`.
    pub is_reexport: bool,
}

pub fn between(files: &[SourceFile]) -> BTreeSet<Import<'_>> {
    let names = Names::of(files);
    let mut imports = BTreeSet::new();
    for file in files {
        for mention in &file.mentions {
            let Some(module) = names.module_of(mention, 0) else {
                continue;
            };
            let to = names.file_of(&module);
            if to != file.name {
                imports.insert(Import {
                    from: &file.name,
                    to,
                    // A glob is not followed to its items, so it counts as a use.
                    is_reexport: mention.is_reexport && mention.binds.as_deref() != Some("*"),
                });
            }
        }
    }
    imports
}

/// `use regex::regex` seems to refer to itself, so following `use`s has to stop somewhere.
const MOST_USES_FOLLOWED: usize = 16;

/// What the names in each module of the crate refer to.
struct Names<'a> {
    files: HashMap<&'a [String], &'a str>,
    uses: HashMap<(&'a [String], &'a str), &'a Mention>,
}

impl<'a> Names<'a> {
    fn of(files: &'a [SourceFile]) -> Self {
        let mut names = Self {
            files: HashMap::new(),
            uses: HashMap::new(),
        };
        for file in files {
            names.files.insert(&file.module, &file.name);
            for mention in &file.mentions {
                if let Some(name) = &mention.binds {
                    names.uses.insert((&mention.scope, name), mention);
                }
            }
        }
        names
    }

    /// The module that a path names, or that defines the item which it names. Re-exports are followed,
    /// so `report::Tone` leads to `report::tone`. A path into another crate stays in its own scope.
    fn module_of(&self, mention: &Mention, uses_followed: usize) -> Option<Vec<String>> {
        if uses_followed > MOST_USES_FOLLOWED {
            return None;
        }
        let mut module = mention.scope.clone();
        for segment in &mention.segments {
            let child = [&module[..], std::slice::from_ref(segment)].concat();
            if segment == "crate" {
                module.clear();
            } else if segment == "super" {
                module.pop();
            } else if self.files.contains_key(&child[..]) {
                module = child;
            } else if let Some(used) = self.uses.get(&(&module[..], segment.as_str())) {
                module = self.module_of(used, uses_followed + 1)?;
            } else if segment != "self" {
                break;
            }
        }
        Some(module)
    }

    /// An inline module is in the file of the module around it.
    fn file_of(&self, mut module: &[String]) -> &'a str {
        while let [parent @ .., _] = module {
            if let Some(file) = self.files.get(module) {
                return file;
            }
            module = parent;
        }
        "lib.rs"
    }
}
