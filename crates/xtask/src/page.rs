//! Builds the page as one file that needs nothing else, and may fetch nothing.

use std::fs;
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use flate2::Compression;
use flate2::write::GzEncoder;
use lzma_rust2::{LzmaOptions, LzmaWriter};
use perito_testkit::{base64, sha256};
use tiny_http::{Header, Response, Server};

use crate::shell::{self, Run, command, root};
use crate::tools::{self, WASM};

/// Small enough to attach to an e-mail.
const MOST_BYTES: usize = 2_500_000;

/// The folder into which Trunk writes the HTML, script and module. `Trunk.toml` sets it.
const PARTS: &str = "target/trunk";

pub fn build() -> Result<PathBuf> {
    tools::wasm_target()?;
    tools::trunk()?;
    tools::wasm_bindgen()?;
    // `--offline` stops Trunk from downloading tools of its own. It also stops cargo from downloading
    // crates, so those are fetched first.
    command("cargo fetch --locked").run()?;
    command("trunk build --release --offline --locked")
        .env("CARGO_ENCODED_RUSTFLAGS", compiler_flags()?)
        .env_remove("NO_COLOR")
        .run()?;
    build_unpacker()?;

    let html = assemble()?;
    ensure!(
        html.len() <= MOST_BYTES,
        "the page has {} bytes, which is more than {MOST_BYTES}",
        html.len()
    );
    fs::create_dir_all("dist")?;
    fs::write("dist/index.html", &html)?;
    eprintln!(
        "dist/index.html: {} bytes, SHA-256 {}",
        html.len(),
        sha256(&html)
    );
    Ok(root().join("dist/index.html"))
}

fn build_unpacker() -> Result<()> {
    command(&format!(
        "cargo build --locked --package perito-unpack --profile page --target {WASM}"
    ))
    .env("CARGO_ENCODED_RUSTFLAGS", compiler_flags()?)
    .run()?;
    command(&format!("wasm-bindgen --target no-modules --no-modules-global unpacker --no-typescript --out-dir {PARTS}"))
        .arg(shell::target_folder()?.join(WASM).join("page/perito_unpack.wasm"))
        .run()
}

/// Source paths end up in the module's panic messages. They are replaced with fixed ones, so that the
/// page has the same bytes wherever it is built.
pub fn compiler_flags() -> Result<String> {
    let home = std::env::var_os("CARGO_HOME")
        .map(PathBuf::from)
        .or_else(|| Some(std::env::home_dir()?.join(".cargo")));
    let mut paths = vec![(root(), "/perito".to_owned())];
    // The folder of each registry is named after its address, which differs behind a mirror.
    for registry in fs::read_dir(
        home.context("cannot find cargo's home")?
            .join("registry/src"),
    )? {
        paths.push((registry?.path(), "/crates".to_owned()));
    }
    let compiler = command("rustc --version --verbose").read()?;
    let commit = compiler
        .lines()
        .find_map(|line| line.strip_prefix("commit-hash: "))
        .unwrap_or_default();
    paths.push((
        PathBuf::from(command("rustc --print sysroot").read()?).join("lib/rustlib/src/rust"),
        format!("/rustc/{commit}"),
    ));

    let mapped = paths
        .into_iter()
        .map(|(from, to)| format!("--remap-path-prefix={}={to}", from.display()));
    // wasm-bindgen reads the `target_features` section, which stripping would remove.
    let fixed = [
        "-Ctarget-feature=+simd128",
        "-Clink-arg=--keep-section=target_features",
    ];
    Ok(fixed
        .map(str::to_owned)
        .into_iter()
        .chain(mapped)
        .collect::<Vec<_>>()
        .join("\u{1f}"))
}

fn assemble() -> Result<String> {
    let html = fs::read_to_string(format!("{PARTS}/index.html"))?;
    // Trunk is told to add no script, so it leaves its `<link data-trunk>` line in the page.
    let html: String = html
        .split_inclusive('\n')
        .filter(|line| !line.starts_with("<link data-trunk"))
        .collect();
    let style = html
        .split_once("<style")
        .and_then(|(_, rest)| rest.split_once('>')?.1.split_once("</style>"));
    let (style, _) = style.context("Trunk did not inline the style sheet")?;
    let script = [
        fs::read_to_string(format!("{PARTS}/perito_unpack.js"))?,
        fs::read_to_string(format!("{PARTS}/perito-web.js"))?,
        fs::read_to_string("web/boot.js")?,
    ]
    .concat();
    ensure!(
        !script.contains("</script"),
        "the script would end its own element"
    );

    let mut unpacker = GzEncoder::new(Vec::new(), Compression::best());
    unpacker.write_all(&fs::read(format!("{PARTS}/perito_unpack_bg.wasm"))?)?;
    let module = pack(&fs::read(format!("{PARTS}/perito-web_bg.wasm"))?)?;
    let [script_hash, style_hash] =
        [script.as_str(), style].map(|text| base64(hex::decode(sha256(text)).unwrap_or_default()));
    let policy = format!(
        "default-src 'none'; script-src 'sha256-{script_hash}' 'wasm-unsafe-eval'; style-src 'sha256-{style_hash}'; \
         worker-src blob:; img-src data:; base-uri 'none'; form-action 'none'"
    );
    // A browser drops a final line end, and the page must be able to save its own exact bytes.
    Ok(html
        .trim_end()
        .replace("%POLICY%", &policy)
        .replace("%UNPACKER%", &base64(unpacker.finish()?))
        .replace("%MODULE%", &base64(module))
        .replace("%SCRIPT%", &script))
}

fn pack(module: &[u8]) -> Result<Vec<u8>> {
    let mut options = LzmaOptions::with_preset(6);
    // WebAssembly's instructions have no alignment, so a byte's position says nothing about it.
    options.pb = 0;
    let mut writer = LzmaWriter::new_use_header(Vec::new(), &options, Some(module.len() as u64))?;
    writer.write_all(module)?;
    Ok(writer.finish()?)
}

pub fn serve(port: u16) -> Result<()> {
    let page = fs::read(build()?)?;
    let server = Server::http(("127.0.0.1", port))
        .map_err(|error| anyhow!("cannot listen on port {port} ({error}); try --port 0"))?;
    println!(
        "Serving the page at http://{}/ (Ctrl-C stops it). It also works opened from dist/index.html.",
        server.server_addr()
    );
    let html: Header = "Content-Type: text/html; charset=utf-8"
        .parse()
        .map_err(|()| anyhow!("a malformed header"))?;
    for request in server.incoming_requests() {
        // A browser that has gone away is no reason to stop.
        let _ = request.respond(Response::from_data(page.clone()).with_header(html.clone()));
    }
    Ok(())
}
