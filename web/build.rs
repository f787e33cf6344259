fn main() {
    // Stripping would also remove the section from which wasm-bindgen learns what the module may use.
    if std::env::var("CARGO_CFG_TARGET_ARCH").is_ok_and(|architecture| architecture == "wasm32") {
        println!("cargo::rustc-link-arg=--keep-section=target_features");
    }
    println!("cargo::rerun-if-changed=build.rs");
}
