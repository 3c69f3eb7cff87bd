// The wasm module that a bundle carries inside it.
import { decompress } from "fzstd";

/** Decompresses a text whose characters each stand for a byte. */
export function unpack(text: string): Uint8Array {
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  return decompress(bytes);
}
