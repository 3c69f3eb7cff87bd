// A compiled program, and the ways to start it.
import { argumentJson, attempt } from "./boundary.js";
import { misuse } from "./error.js";
import { checkOptions } from "./options.js";
import { Residents } from "./residents.js";
import { Driver } from "./run/driver.js";
import { Engine, newRunId, type Templates } from "./run/engine.js";
import { post } from "./run/inbox.js";
import { runOptions, settingsJson } from "./run/options.js";
import { type StepOptions, Stepper } from "./run/stepper.js";
import { isStore, withStorage } from "./run/storage.js";
import { type RunStream, stream } from "./run/stream.js";
import type { Outcome, RunOptions, Signature, Untyped } from "./run/types.js";
import type { Needs } from "./shapes.js";
import { type Source, sourcesJson } from "./source.js";
import { ProgramHandle, type RunHandle } from "./wasm.js";

const OPTIONS = runOptions();

const residents = new Residents(128);

/** Compiles a program, or throws a `CompileError`. */
export function compile<S extends Signature = Untyped>(source: Source): Program<S> {
  return new Program(sourcesJson(source));
}

/** A checked program. Any number of runs can share it. */
export class Program<S extends Signature = Untyped> {
  readonly #sources: string;
  #handle: ProgramHandle | undefined;
  readonly #needs: Needs;
  readonly #templates: Templates = [];

  /** @internal */
  constructor(sources: string) {
    this.#sources = sources;
    this.#needs = JSON.parse(this.handle.needs());
  }

  /** @internal */
  get handle(): ProgramHandle {
    return this.#handle ?? this.#load();
  }

  #load(): ProgramHandle {
    const handle = attempt(() => new ProgramHandle(this.#sources));
    this.#handle = handle;
    residents.add(() => {
      // Its runs share the compiled program, so they are not disturbed.
      handle.free();
      this.#handle = undefined;
    });
    return handle;
  }

  /**
   * Runs the program. A run that fails or pauses gives an outcome too: this rejects only if the
   * run can't start, or if a store can't be written.
   */
  run(input?: S["input"], options: RunOptions<S["tools"]> = {}): Promise<Outcome<S["output"]>> {
    try {
      checkOptions(options, OPTIONS);
      if (options.journal || isStore(options.store)) return this.runStored(input, options);
      const start = this.#starter(input, options, options.store);
      const engine = new Engine(start(), input, this.#templates, start).admit(options, this.#needs);
      return new Driver(engine, options).advance() as Promise<Outcome>;
    } catch (error) {
      return Promise.reject(error);
    }
  }

  /** Runs the program, and gives its events as they happen. Leaving the loop cancels the run. */
  stream(input?: S["input"], options: RunOptions<S["tools"]> = {}): RunStream<S["output"]> {
    checkOptions(options, OPTIONS);
    return stream(options, (watched) => this.run(input, watched));
  }

  /** Starts a run that moves one step of the machine at a time, forwards or backwards. */
  start(input?: S["input"], options: StepOptions<S["tools"]> = {}): Stepper<S["output"]> {
    checkOptions(options, OPTIONS);
    if ((options as RunOptions).journal || isStore(options.store)) {
      throw misuse(
        "a stepper writes to no store; its `journal` and its outcome's `store` are text and data",
      );
    }
    return new Stepper(this.#starter(input, options, options.store), input, options, this.#needs);
  }

  /** @internal */
  runStored(input: unknown, given: RunOptions<object>, id = newRunId()): Promise<Outcome> {
    // What the caller passed is read now, since it may change while the stores open.
    const options = { ...given };
    const start = this.#starter(input, options, isStore(options.store) ? undefined : options.store);
    return withStorage(options, (storage) => {
      storage.expectNoJournal();
      const { regions } = storage;
      const handle = start(id, regions && argumentJson("store", regions));
      return storage.drive(new Engine(handle, input, this.#templates).admit(options, this.#needs));
    });
  }

  /** A way to start this run, as often as needed. Given an id, the run keeps a journal. */
  #starter(
    input: unknown,
    options: RunOptions<object>,
    regions: unknown,
  ): (id?: string, store?: string) => RunHandle {
    const settings = settingsJson(options);
    const isText = typeof input === "string";
    const argument = isText ? input : argumentJson("input", input);
    const initial = regions === undefined ? undefined : argumentJson("store", regions);
    const now = Date.now();
    return (id, store = initial) =>
      attempt(() => this.handle.start(settings, isText, post(argument), store, id, now));
  }
}
