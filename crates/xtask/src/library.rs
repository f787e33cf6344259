//! Builds the npm library `perito-verify`, and the report's schema.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::shell::{self, Run, command, root};
use crate::tools::{self, WASM};
use crate::{package, page};

const SOURCES: &str = "crates/perito-js/package";
const SCHEMA: &str = "docs/report.schema.json";
pub const STRICT_TYPESCRIPT: &str = "tsc --strict --target es2022 --module nodenext";

/// The module alone, which needs no native build. With the page's crate named too, every dependency has
/// the features that it has in the page, and is not built again.
pub fn build_module() -> Result<()> {
    tools::wasm_target()?;
    command(&format!(
        "cargo build --locked --package perito-js --package perito-web --lib --profile page --target {WASM}"
    ))
    .env("CARGO_ENCODED_RUSTFLAGS", page::compiler_flags()?)
    .run()
}

/// Returns the folder of the package, ready to be packed.
pub fn build() -> Result<PathBuf> {
    tools::wasm_bindgen()?;
    tools::typescript()?;
    build_module()?;
    let folder: PathBuf = package::fresh_folder("perito-verify")?;
    command("wasm-bindgen --target web --out-name perito --out-dir")
        .arg(&folder)
        .arg(
            shell::target_folder()?
                .join(WASM)
                .join("page/perito_js.wasm"),
        )
        .run()?;
    for entry in fs::read_dir(SOURCES)? {
        let entry = entry?;
        fs::copy(entry.path(), folder.join(entry.file_name()))?;
    }
    package::write_manifest(
        &folder,
        fs::read_to_string(folder.join("package.json"))?.parse()?,
    )?;
    fs::copy(SCHEMA, folder.join("report.schema.json"))?;
    fs::write(folder.join("types.ts"), generated("typescript")?)?;
    command(STRICT_TYPESCRIPT)
        .args(["--declaration", "index.ts", "node.ts", "node-fs.d.ts"])
        .current_dir(&folder)
        .run()?;
    Ok(folder)
}

pub fn write_schema() -> Result<()> {
    Ok(fs::write(SCHEMA, generated("schema")?)?)
}

pub fn check_schema() -> Result<()> {
    ensure!(
        fs::read_to_string(SCHEMA)? == generated("schema")?,
        "{SCHEMA} is out of date; run `cargo xtask schema`"
    );
    Ok(())
}

fn generated(what: &str) -> Result<String> {
    // With the whole workspace, the crates have the features of the tests' build, and are not built again.
    command("cargo build --locked --workspace --bin perito-types").run()?;
    let program: PathBuf = shell::target_folder()?
        .join("debug")
        .join(Path::new("perito-types"));
    Ok(std::process::Command::new(program)
        .arg(what)
        .current_dir(root())
        .read()?
        + "\n")
}
