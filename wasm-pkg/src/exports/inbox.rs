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
pub fn read<T>(length: i32, take: impl FnOnce(&str) -> T) -> T {
    INBOX.with_borrow(|inbox| {
        let bytes = inbox.get(..length as usize).unwrap_or_default();
        // SAFETY: `post` is the inbox's only writer, and gives the length of what `encodeInto` wrote,
        // which is whole characters of UTF-8. A second check would cost as much as the encoding.
        take(unsafe { str::from_utf8_unchecked(bytes) })
    })
}
