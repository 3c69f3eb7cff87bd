// A run that moves one step of the machine at a time.
import { fromJson } from "../boundary.js";
import { misuse } from "../error.js";
import { Residents } from "../residents.js";
import type { MachineState, Needs, Step } from "../shapes.js";
import type { RunHandle } from "../wasm.js";
import { Driver } from "./driver.js";
import { Engine, newRunId } from "./engine.js";
import type { Host, Outcome, Regions, Settings, Untyped } from "./types.js";

/** The options of `program.start`. */
export interface StepOptions<Tools = Untyped["tools"]> extends Host<Tools>, Settings {
  /** An earlier outcome's `store`. */
  store?: Regions;
}

const residents = new Residents(128);

/** A stepper's run. It can go back after it has stopped, so it is freed only to make room. */
class KeptEngine extends Engine {
  /** The steps that have been asked for, and have not ended. */
  pending = 0;
  readonly #id: string;
  #place: "resident" | "lingering" | "dropped" = "lingering";

  constructor(
    start: (id: string) => RunHandle,
    input: unknown,
    private readonly isWatched: boolean,
  ) {
    const id = newRunId();
    const restart = () => start(id).stepwise();
    super(restart(), input, [], restart);
    this.#id = id;
  }

  override get id(): string {
    return this.#id;
  }

  /** The handle, made again if it was dropped. */
  load(): RunHandle {
    if (this.#place === "resident") return this.handle;
    if (this.#place === "dropped") this.rebuild(this.isWatched);
    this.#place = "resident";
    residents.add(() => {
      // One that is in the middle of a step stays, until it is next used or is collected.
      this.#place = this.pending > 0 ? "lingering" : "dropped";
      if (this.#place === "dropped") this.handle.free();
    });
    return this.handle;
  }

  override feed(...input: Parameters<Engine["feed"]>) {
    this.load();
    super.feed(...input);
  }

  override journal(): () => string {
    const text = this.handle.journal();
    return () => text;
  }

  override release() {}
}

/** A run with a cursor. Behind its newest step it replays, and makes no call. */
export class Stepper<Value = Untyped["output"]> {
  readonly #engine: KeptEngine;
  readonly #driver: Driver;
  #outcome: Outcome<Value> | undefined;
  #queue: Promise<unknown> = Promise.resolve();

  /** @internal */
  constructor(start: (id: string) => RunHandle, input: unknown, host: Host<object>, needs: Needs) {
    this.#engine = new KeptEngine(start, input, Boolean(host.onEvent)).admit(host, needs);
    this.#engine.load();
    this.#driver = new Driver(this.#engine, host);
  }

  /** Takes one step, waiting for a call if it must. It gives `undefined` once the run has stopped. */
  step(): Promise<Step | undefined> {
    const engine = this.#engine;
    engine.pending += 1;
    const stepped = this.#queue.then(async () => {
      try {
        engine.load();
        const outcome = await this.#driver.advance();
        this.#outcome ??= outcome;
        return outcome ? undefined : fromJson<Step>(engine.load().lastStep());
      } finally {
        engine.pending -= 1;
      }
    });
    this.#queue = stepped;
    return stepped;
  }

  /** Moves one step back, if it is not at the start. */
  back() {
    this.seek(Math.max(this.#engine.load().cursor() - 1, 0));
  }

  /** Moves to the state after this many steps, or to the newest if the run has not gone so far. */
  seek(steps: number) {
    if (!(steps >= 0)) throw misuse("`seek` takes a number of steps");
    if (this.#engine.pending > 0) throw misuse("a step is under way; await it before moving");
    this.#engine.load();
    this.#engine.seek(steps);
  }

  /** The machine at the cursor. */
  get state(): MachineState {
    return fromJson(this.#engine.load().state());
  }

  /** The journal, up to the newest step. */
  get journal(): string {
    return this.#engine.load().journal();
  }

  /** How the run stopped, once `step` has given `undefined`. */
  get outcome(): Outcome<Value> | undefined {
    return this.#outcome;
  }
}
