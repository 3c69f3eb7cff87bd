//! The buffer that `js/run/inbox.ts` writes replies to.

use std::cell::RefCell;

use wasm_bindgen::prelude::*;

thread_local! {
    static INBOX: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// Makes the inbox hold at least `size` bytes, and gives its address.
#[wasm_bindgen(js_name = reserveInbox)]
pub fn reserve(size: usize) -> *mut u8 {
    INBOX.with_borrow_mut(|inbox| {
        inbox.resize(size.max(inbox.len()), 0);
        inbox.as_mut_ptr()
    })
}

/// Lends the text that JavaScript has just encoded there.
pub fn read<T>(length: usize, take: impl FnOnce(&str) -> T) -> T {
    INBOX.with_borrow(|inbox| {
        take(inbox.get(..length).and_then(|bytes| str::from_utf8(bytes).ok()).unwrap_or_default())
    })
}
