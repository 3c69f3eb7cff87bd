//! Share links. An input that is no fragment is packed into one, so that it gets past the checksum.
#![no_main]

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use miniz_oxide::deflate::compress_to_vec_zlib;
use redexa_web_core::link::Link;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let pack = || URL_SAFE_NO_PAD.encode(compress_to_vec_zlib(text.as_bytes(), 0));
    let fragment = if text.starts_with('#') { text.into() } else { format!("#v1/{}", pack()) };
    let Ok(link) = Link::decode(&fragment) else { return };
    if let Ok(shared) = link.encode("") {
        Link::decode(&shared).expect("a link that was opened can be shared again");
    }
});
