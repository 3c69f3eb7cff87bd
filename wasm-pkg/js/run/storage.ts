// The stores of a run: its journal, and its memory regions. It holds both until it stops.
import { fromJson, toJson } from "../boundary.js";
import { messageOf, misuse, RedexaError } from "../error.js";
import { type Store, type StoreWriter, storing } from "../stores/store.js";
import { Driver } from "./driver.js";
import type { Engine } from "./engine.js";
import type { Outcome, Regions, RunOptions } from "./types.js";

const FORMAT = 1;

/** The text of a store of memory regions. */
interface Saved {
  redexaMemory: number;
  /** The run that wrote it. */
  run?: string;
  regions: Regions;
}

/** Whether a value is a store, rather than data. */
export function isStore(value: unknown): value is Store {
  return typeof (value as Partial<Store> | null | undefined)?.acquire === "function";
}

/** Acquires the stores that the options name, and releases them when `use` has ended. */
export async function withStorage<T>(
  options: RunOptions<object>,
  use: (storage: Storage) => Promise<T>,
): Promise<T> {
  const storage = new Storage(options);
  try {
    await storage.open();
    return await use(storage);
  } finally {
    await storage.release();
  }
}

/** The stores of one run. */
export class Storage {
  /** What the journal's store held when it was acquired. */
  recorded = "";
  #journal: StoreWriter | undefined;
  #memory: StoreWriter | undefined;
  #saved: Saved | undefined;

  constructor(private readonly options: RunOptions<object>) {}

  async open() {
    const { journal, store } = this.options;
    if (journal !== undefined) {
      if (!isStore(journal)) throw misuse("`journal` must be a store, such as `fileStore(path)`");
      this.#journal = await acquire(journal, "the journal");
      this.recorded = await storing("read the journal", () => journal.read());
    }
    if (isStore(store)) {
      this.#memory = await acquire(store, "the store");
      this.#saved = readSaved(await storing("read the store", () => store.read()));
    }
  }

  async release() {
    try {
      await this.#memory?.release();
    } finally {
      await this.#journal?.release();
    }
  }

  /** The regions in the store, if there is one. */
  get regions(): Regions | undefined {
    return this.#saved?.regions;
  }

  /** Refuses to write a new journal over an old one. */
  expectNoJournal() {
    if (this.recorded === "") return;
    throw new RedexaError("conflict", "the journal is not empty; resume it, or name a new one");
  }

  /** Refuses to let a resumed run write its regions over what another run has kept since. */
  expectRegions(run: string, initial: () => Regions | null) {
    if (!this.#saved || this.#saved.run === run) return;
    if (toJson(this.#saved.regions) === toJson(initial() ?? {})) return;
    const remedy = "resume without `store`, and take the regions from the outcome";
    throw new RedexaError("conflict", `another run has changed the store; ${remedy}`);
  }

  /** Runs to a stop. With `whole`, the journal's store is first made to hold exactly that text. */
  async drive(engine: Engine, whole?: string): Promise<Outcome> {
    const { handle, id } = engine;
    try {
      // A store that can't be written is found before anything is spent.
      const lines = this.#journal ? handle.takeJournal() : "";
      if (whole !== undefined) await this.#journal?.replace(whole);
      else if (lines !== "") await this.#journal?.append(lines, false);
    } catch (error) {
      engine.release();
      throw error;
    }
    const outcome = (await new Driver(engine, this.options, this.#journal).advance()) as Outcome;
    if (this.#saved) {
      const regions = outcome.store;
      const text = `${toJson({ redexaMemory: FORMAT, run: id, regions } satisfies Saved)}\n`;
      try {
        if (toJson(regions) !== toJson(this.#saved.regions)) await this.#memory?.replace(text);
      } catch (error) {
        // The run has had its effects, so its outcome must not be lost with its memory.
        throw Object.assign(error as RedexaError, { outcome });
      }
    }
    return outcome;
  }
}

/** A host's own store may throw anything, and the caller is promised a `RedexaError`. */
async function acquire(store: Store, name: string): Promise<StoreWriter> {
  const writer = await storing(`open ${name}`, () => store.acquire());
  return {
    append: (text, durable) => storing(`write ${name}`, () => writer.append(text, durable)),
    replace: (text) => storing(`write ${name}`, () => writer.replace(text)),
    release: () => storing(`release ${name}`, () => writer.release()),
  };
}

function readSaved(text: string): Saved {
  if (text.trim() === "") return { redexaMemory: FORMAT, regions: {} };
  let saved: Partial<Saved> | null;
  try {
    saved = fromJson(text);
  } catch (error) {
    throw new RedexaError("store", `the store of memory regions is not JSON: ${messageOf(error)}`);
  }
  if (saved?.redexaMemory === FORMAT && saved.regions instanceof Object) return saved as Saved;
  const isNewer = Number(saved?.redexaMemory) > FORMAT;
  const problem = isNewer
    ? "is from a newer release of Redexa"
    : 'is not `{ "redexaMemory": 1, "regions": … }`';
  throw new RedexaError("store", `the store ${problem}`);
}
