import { messageOf, RedexaError } from "../error.js";

/** A place for one text that outlives a run: a journal, or the contents of memory regions. */
export interface Store {
  /** The text, which is empty if none has been written. */
  read(): Promise<string>;
  /**
   * Takes the sole right to write. It fails with a `conflict` while another holder has it, and a
   * holder that dies must lose it.
   */
  acquire(): Promise<StoreWriter>;
}

/** The right to write to a store. Its methods are called one at a time. */
export interface StoreWriter {
  /** Adds to the text. When `durable`, all of it must survive a power cut once this returns. */
  append(text: string, durable: boolean): void | Promise<void>;
  /** Replaces the text durably. A crash leaves either the old text or the new. */
  replace(text: string): void | Promise<void>;
  /** Gives up the right. */
  release(): void | Promise<void>;
}

/** The error for a store that has another writer. */
export function conflict(name: string): RedexaError {
  return new RedexaError("conflict", `${name} is in use by another run`);
}

/** Does a store's work. Whatever that throws becomes an error of the kind `store`. */
export async function storing<T>(work: string, act: () => T | PromiseLike<T>): Promise<T> {
  try {
    return await act();
  } catch (cause) {
    if (cause instanceof RedexaError) throw cause;
    throw new RedexaError("store", `could not ${work}: ${messageOf(cause)}`, { cause });
  }
}
