// Going on from a journal: resume, replay and fork.
import { argumentJson, attempt, fromJson } from "../boundary.js";
import { misuse, RedexaError } from "../error.js";
import { checkOptions, optionKinds } from "../options.js";
import type { Program } from "../program.js";
import type { Repeat } from "../shapes.js";
import { type Store, storing } from "../stores/store.js";
import { forkJournal, replayJournal, resumeJournal } from "../wasm.js";
import { Driver } from "./driver.js";
import { Engine, newRunId } from "./engine.js";
import { runOptions, settingsJson } from "./options.js";
import { isStore, withStorage } from "./storage.js";
import type { Host, Outcome, RunOptions } from "./types.js";

/** A decision on an approval, or what really became of a call in doubt. */
export type Answer = boolean | { result: unknown } | { error: string };

/** The options of `resume`. A `budget` changes the limits that it names; no other setting can change. */
export interface ResumeOptions extends RunOptions {
  /** Answers to waiting requests, by id. */
  answers?: Record<string, Answer>;
}

/** The options of `replay`. */
export interface ReplayOptions extends Pick<Host, "onEvent"> {
  /** An edit of the recorded program. If it acts differently, the run fails with `diverged`. */
  program?: Program;
}

/** The options of `fork`. */
export interface ForkOptions extends Omit<RunOptions, "store"> {
  /** The id of the request at which the new run parts from the old. */
  at: string;
  /** What that request gets instead: a reply, a result or a decision. Without it, it is made again. */
  reply?: unknown;
  /** Says whether these calls may be made again. Without it, a fork that has any is refused. */
  confirm?: (repeats: Repeat[]) => boolean | PromiseLike<boolean>;
}

const RESUME_OPTIONS = runOptions({ answers: "object" });
const FORK_OPTIONS = runOptions({ at: "string", reply: "any", confirm: "function" });
const REPLAY_OPTIONS = optionKinds<ReplayOptions>({ program: "object", onEvent: "function" });

/**
 * Goes on from the end of a journal. A store is held while the run lasts, and is appended to, so
 * of two resumers only one proceeds. Text has no such guard.
 */
export async function resume(
  journal: string | Store,
  options: ResumeOptions = {},
): Promise<Outcome> {
  checkOptions(options, RESUME_OPTIONS);
  if (Array.isArray(options.answers))
    throw misuse("`answers` maps each request's id to its answer");
  const isKept = isStore(journal);
  if (isKept && options.journal !== undefined && options.journal !== journal) {
    throw misuse(
      "a run that is resumed from a store goes on writing to it, so it takes no `journal`",
    );
  }
  const [settings, answers] = [
    settingsJson(options),
    argumentJson("answer", options.answers ?? {}),
  ];
  const secrets = argumentJson("secrets", options.secrets ?? {});
  return withStorage(isKept ? { ...options, journal } : options, async (storage) => {
    if (!isKept) storage.expectNoJournal();
    const text = isKept ? unlessEmpty(storage.recorded) : await journalText(journal);
    const handle = attempt(() => resumeJournal(text, settings, answers, secrets, Date.now()));
    const engine = new Engine(handle).admit(options);
    try {
      storage.expectRegions(engine.id, () => fromJson(handle.initialStore()));
    } catch (error) {
      engine.release();
      throw error;
    }
    const rewrites = isKept ? handle.isTorn() : options.journal !== undefined;
    return storage.drive(engine, rewrites ? handle.journal() : undefined);
  });
}

/** Runs a journal again, with no model and no tool. */
export async function replay(
  journal: string | Store,
  options: ReplayOptions = {},
): Promise<Outcome> {
  checkOptions(options, REPLAY_OPTIONS);
  const { program, onEvent } = options;
  if (program && !program.handle) throw misuse("`program` must be what `compile` gave");
  const text = await journalText(journal);
  const handle = attempt(() => (program ? program.handle.replay(text) : replayJournal(text)));
  if (onEvent) handle.watch();
  return (await new Driver(new Engine(handle), options).advance()) as Outcome;
}

/** A new run that shares an old one's past up to a request, and then goes its own way. */
export async function fork(journal: string | Store, options: ForkOptions): Promise<Outcome> {
  checkOptions(options, FORK_OPTIONS);
  const { at, reply, confirm } = options;
  if (at === undefined) throw misuse("`at` must be the id of the request to fork at");
  if ("store" in options && options.store)
    throw misuse("a fork has the memory of the run that it is from");
  const settings = settingsJson(options);
  const given = reply === undefined ? undefined : argumentJson("reply", reply);
  const text = await journalText(journal);
  return withStorage(options, async (storage) => {
    storage.expectNoJournal();
    const handle = attempt(() => forkJournal(text, settings, at, given, newRunId(), Date.now()));
    const engine = new Engine(handle).admit(options);
    try {
      const repeats = fromJson<Repeat[]>(handle.repeats());
      if (repeats.length > 0 && (await confirm?.(repeats)) !== true) throw unconfirmed(repeats);
    } catch (error) {
      engine.release();
      throw error;
    }
    return storage.drive(engine);
  });
}

function unconfirmed(repeats: Repeat[]): Error {
  const calls = repeats.map(({ action, id }) => `\`${action}\` at ${id}`).join(", ");
  const message = `the fork may repeat irreversible calls (${calls}), and \`confirm\` did not allow it`;
  return Object.assign(misuse(message), { repeats });
}

async function journalText(journal: string | Store): Promise<string> {
  if (isStore(journal)) return unlessEmpty(await storing("read the journal", () => journal.read()));
  if (typeof journal === "string") {
    if (!/^[^{\n]+$/.test(journal)) return journal;
    const message = "line 1 is not a journal's header; to name a file, pass `fileStore(path)`";
    throw new RedexaError("journal", message);
  }
  throw misuse("a journal is an outcome's `journal`, or a store that holds one");
}

function unlessEmpty(stored: string): string {
  if (stored !== "") return stored;
  throw new RedexaError("journal", "the store holds no journal: it is empty, or does not exist");
}
