//! A very small WebAssembly module that unpacks the page's own. Browsers can unpack gzip by
//! themselves, but with LZMA the page is a quarter smaller.

use std::io::Read;

use lzma_rust2::LzmaReader;
use wasm_bindgen::prelude::wasm_bindgen;

/// `None` if the page has been damaged.
#[wasm_bindgen]
pub fn unpack(packed: &[u8]) -> Option<Vec<u8>> {
    let mut module: Vec<u8> = Vec::new();
    let mut reader = LzmaReader::new_mem_limit(packed, u32::MAX, None).ok()?;
    reader.read_to_end(&mut module).ok()?;
    Some(module)
}
