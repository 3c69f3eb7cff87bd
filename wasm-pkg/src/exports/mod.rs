//! The functions that the TypeScript in `js/` calls. Structured values cross as JSON text.

#[cfg(feature = "full")]
mod adapters;
mod boundary;
mod call;
#[cfg(feature = "full")]
mod check;
#[cfg(feature = "full")]
mod church;
#[cfg(feature = "full")]
mod configs;
mod crossing;
#[cfg(feature = "full")]
mod endpoint;
mod inbox;
#[cfg(feature = "full")]
mod input;
mod journal;
#[cfg(feature = "full")]
mod lambda;
#[cfg(feature = "full")]
mod mock;
mod program;
mod run;
#[cfg(feature = "full")]
mod syntax;
#[cfg(feature = "full")]
mod view;

use wasm_bindgen::prelude::*;

/// It is smaller and quicker than the standard library's allocator.
#[cfg(target_family = "wasm")]
#[global_allocator]
static ALLOCATOR: talc::wasm::WasmDynamicTalc = talc::wasm::new_wasm_dynamic_allocator();

/// Makes a panic print its message, where wasm would only say "unreachable".
#[wasm_bindgen(start)]
pub fn start() {
    console_error_panic_hook::set_once();
}

/// The release of Redexa that this module was built from.
#[wasm_bindgen]
pub fn version() -> String {
    env!("CARGO_PKG_VERSION").into()
}
