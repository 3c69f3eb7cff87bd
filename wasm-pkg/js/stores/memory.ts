import { conflict, type Store } from "./store.js";

/** A store that lasts as long as this object does. */
export function memoryStore(initial = ""): Store {
  let stored = initial;
  let held = false;
  return {
    read: async () => stored,
    async acquire() {
      if (held) throw conflict("the memory store");
      held = true;
      return {
        append(text) {
          stored += text;
        },
        replace(text) {
          stored = text;
        },
        release() {
          held = false;
        },
      };
    },
  };
}
