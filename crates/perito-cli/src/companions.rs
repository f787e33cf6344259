//! The files that `--with` names.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use perito_core::{
    ComparedFile, ComparedFileReader, Evidence, FileKind, PrefixHasher, Receiver, limits,
};

use crate::files;

#[derive(Default)]
pub struct Companions {
    paths: Vec<PathBuf>,
    companions: Vec<ComparedFile>,
}

impl Companions {
    pub fn load(arguments: &[PathBuf], receiver: &Receiver) -> Result<Self> {
        let mut loaded = Self::default();
        for argument in arguments {
            if !argument.is_dir() {
                loaded.add(argument, true, receiver)?;
                continue;
            }
            for path in files::under(argument, |_| true) {
                loaded.add(&path?, false, receiver)?;
            }
        }
        Ok(loaded)
    }

    pub fn hold(&self, evidence: &mut Evidence) {
        evidence.hold_against(&self.companions, |index, lengths| {
            let mut hasher = PrefixHasher::new(lengths);
            // A file that can no longer be read gives no digest, and so matches nothing.
            let _ = self
                .paths
                .get(index)
                .map(|path| files::stream(path, &mut hasher));
            hasher.finish()
        });
    }

    fn add(&mut self, path: &Path, is_named: bool, receiver: &Receiver) -> Result<()> {
        let (name, mut head) = (path.to_string_lossy(), Vec::new());
        let metadata = path.metadata().with_context(|| files::cannot_read(path))?;
        anyhow::ensure!(
            metadata.is_file(),
            "--with {name}: It is read more than once, so it must be a regular file."
        );
        File::open(path)
            .and_then(|file| file.take(FileKind::HEAD_BYTES).read_to_end(&mut head))
            .with_context(|| files::cannot_read(path))?;

        let mut reader = ComparedFileReader::default();
        files::stream(path, &mut reader)?;
        let mut companion = reader.finish(&name, is_named);
        if matches!(
            FileKind::of(&name, &head),
            FileKind::Evidence | FileKind::Ledger
        ) && let Some(bytes) = files::read_up_to(path, limits::FILE_BYTES)?
        {
            companion.read_chain(bytes, receiver);
        }
        self.paths.push(path.to_owned());
        self.companions.push(companion);
        Ok(())
    }
}
