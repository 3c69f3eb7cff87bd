//! Proves that the core is `no_std`.
//!
//! `std` defines a panic handler, so if the core or a dependency loads it, the one here is a
//! duplicate. The compiler then stops with E0152 and names the crate at fault.

#![no_std]

pub use redexa_core;

#[cfg(feature = "alone")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
