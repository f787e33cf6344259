fn main() {
    // wasm-bindgen reads the `target_features` section to learn which WebAssembly features the
    // module uses. Stripping the binary would remove that section.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        println!("cargo::rustc-link-arg=--keep-section=target_features");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
