import { RedexaError } from "../error.js";

/** One of Node's modules, loaded on use so that a browser bundle has no `node:` import. */
export const builtin: typeof process.getBuiltinModule = (id: string) => {
  if (!globalThis.process?.getBuiltinModule) {
    throw new RedexaError("store", "a file store needs Node; in a browser, use `indexedDBStore`");
  }
  return process.getBuiltinModule(id);
};

/** Whether a system call failed with this code. */
export function hasCode(error: unknown, code: string): boolean {
  return (error as NodeJS.ErrnoException).code === code;
}
