// A run that moves one step of the machine at a time.
import { fromJson } from "../boundary.js";
import { misuse } from "../error.js";
import type { MachineState, Needs, Step } from "../shapes.js";
import type { RunHandle } from "../wasm.js";
import { Driver } from "./driver.js";
import { Engine } from "./engine.js";
import type { Host, Outcome, Regions, Settings, Untyped } from "./types.js";

/** The options of `program.start`. */
export interface StepOptions<Tools = Untyped["tools"]> extends Host<Tools>, Settings {
  /** An earlier outcome's `store`. */
  store?: Regions;
}

/** A stepper can go back after its run has stopped, so the garbage collector frees that run. */
class KeptEngine extends Engine {
  override release() {}
}

/** A run with a cursor. Behind its newest step it replays, and makes no call. */
export class Stepper<Value = Untyped["output"]> {
  readonly #handle: RunHandle;
  readonly #driver: Driver;
  #outcome: Outcome<Value> | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #pending = 0;

  /** @internal */
  constructor(handle: RunHandle, input: unknown, host: Host<object>, needs: Needs) {
    this.#handle = handle.stepwise();
    this.#driver = new Driver(new KeptEngine(this.#handle, input).admit(host, needs), host);
  }

  /** Takes one step, waiting for a call if it must. It gives `undefined` once the run has stopped. */
  step(): Promise<Step | undefined> {
    this.#pending += 1;
    const stepped = this.#queue.then(async () => {
      const outcome = await this.#driver.advance().finally(() => this.#pending--);
      this.#outcome ??= outcome;
      return outcome ? undefined : fromJson<Step>(this.#handle.lastStep());
    });
    this.#queue = stepped;
    return stepped;
  }

  /** Moves one step back, if it is not at the start. */
  back() {
    this.seek(Math.max(this.#handle.cursor() - 1, 0));
  }

  /** Moves to the state after this many steps, or to the newest if the run has not gone so far. */
  seek(steps: number) {
    if (!(steps >= 0)) throw misuse("`seek` takes a number of steps");
    if (this.#pending > 0) throw misuse("a step is under way; await it before moving");
    this.#handle.seek(steps);
  }

  /** The machine at the cursor. */
  get state(): MachineState {
    return fromJson(this.#handle.state());
  }

  /** The journal, up to the newest step. */
  get journal(): string {
    return this.#handle.journal();
  }

  /** How the run stopped, once `step` has given `undefined`. */
  get outcome(): Outcome<Value> | undefined {
    return this.#outcome;
  }
}
