//! Writes the test kit's vectors and examples into the checkout.

use std::fs;
use std::path::Path;

use anyhow::Result;
use perito_testkit::{File, examples, vectors};

pub fn vectors() -> Result<()> {
    // The old files are removed first, in case the kit no longer makes one of them.
    for suite in vectors::suites()
        .iter()
        .map(|suite| Path::new("conformance").join(suite.name))
        .filter(|suite| suite.exists())
    {
        fs::remove_dir_all(suite)?;
    }
    write(Path::new("conformance"), vectors::files())
}

pub fn examples() -> Result<()> {
    let mut seed = [0; 32];
    getrandom::fill(&mut seed)?;
    write(Path::new("examples"), examples::files(seed))
}

pub fn write(folder: &Path, files: Vec<File>) -> Result<()> {
    for (name, bytes) in files {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(())
}
