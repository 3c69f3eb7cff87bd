// A buffer in wasm memory for replies. The generated bindings copy a string one character at a
// time, which for a long reply costs many times what `encodeInto` does.
import { memory, reserveInbox } from "../wasm.js";

/** The most bytes that one UTF-16 unit takes in UTF-8. */
const WIDEST = 3;

const encoder = new TextEncoder();
let inbox = new Uint8Array();

/** Puts text in the inbox, and gives its length in bytes. */
export function post(text: string): number {
  // A view is also empty once the memory has grown.
  if (inbox.length < text.length * WIDEST) {
    const size = Math.max(text.length * WIDEST, 4096);
    const address = reserveInbox(size);
    inbox = new Uint8Array(memory.buffer, address, size);
  }
  return text === "" ? 0 : encoder.encodeInto(text, inbox).written;
}
