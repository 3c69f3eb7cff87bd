// The loop around a run. The core makes every decision; this makes the calls and keeps the time.
import { fromJson } from "../boundary.js";
import type { Delta, Model, ModelRequest } from "../model.js";
import type { StoreWriter } from "../stores/store.js";
import { Input, Poll } from "../wasm.js";
import { approvalReply, Flight, FlightContext, failed, modelReply, toolReply } from "./calls.js";
import type { Call, Engine } from "./engine.js";
import { toolNamed } from "./options.js";
import type { Host, Outcome, RunEvent } from "./types.js";

/** How long a run whose calls all answer at once may keep timers, and so its signal, waiting. */
const SLICE_MS = 50;

// Outcomes share one getter. With one each, V8 keeps every run's tape until a full collection.
const RENDER = Symbol("render");
const JOURNAL = {
  enumerable: true,
  get(this: { [RENDER]: () => string }) {
    return this[RENDER]();
  },
};

/** Drives one run. */
export class Driver {
  readonly #engine: Engine;
  readonly #host: Host<object>;
  readonly #writer: StoreWriter | undefined;
  /** The calls in flight, in no order. */
  readonly #flights: Flight[] = [];
  /** Whether the run may be polled: someone waits on it, and the loop is not already at work. */
  #ready = false;
  #cancelled = false;
  /** Whether some of the journal has been written, but not durably. */
  #unsynced = false;
  #now = 0;
  #sliceEnd = 0;
  #resolve!: (outcome: Outcome | undefined) => void;
  #reject!: (error: unknown) => void;

  /** With a `writer`, the journal is appended to it as the run goes. */
  constructor(engine: Engine, host: Host<object>, writer?: StoreWriter) {
    this.#engine = engine;
    this.#host = host;
    this.#writer = writer;
    host.signal?.addEventListener("abort", this);
  }

  /** Goes on until the run stops, and frees it. A stepper's run gives nothing after each step. */
  advance(): Promise<Outcome | undefined> {
    return new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
      if (this.#host.signal?.aborted) this.handleEvent();
      this.#wake();
    });
  }

  /** Cancels the run. The signal calls this, since the driver is its listener. */
  handleEvent() {
    if (this.#cancelled) return;
    this.#cancelled = true;
    this.#engine.feed(Input.Cancel, 0, "", Date.now());
    this.#abortFlights(this.#host.signal?.reason);
    if (this.#ready) this.#wake();
  }

  #feed(input: Input, ticket: number, text: string) {
    this.#now = Date.now();
    this.#engine.feed(input, ticket, text, this.#now);
    if (this.#ready) this.#wake();
  }

  #wake() {
    this.#ready = false;
    try {
      while (this.#turn());
    } catch (error) {
      this.#abandon(error);
    }
  }

  /** Does the next thing that the run asks for, and says whether to go straight on. */
  #turn(): boolean {
    if (this.#now > this.#sliceEnd && this.#host.signal) {
      const isFirst = this.#sliceEnd === 0;
      this.#sliceEnd = this.#now + SLICE_MS;
      if (!isFirst && !this.#cancelled) return this.#yield();
    }
    const { handle } = this.#engine;
    const poll = this.#engine.poll();
    if (this.#host.onEvent)
      for (const event of fromJson<RunEvent[]>(handle.events())) this.#emit(event);

    switch (poll) {
      case Poll.Plain:
      case Poll.Call:
        // A listener may just have aborted the run.
        if (!this.#cancelled) this.#send(poll);
        return true;
      case Poll.Cancel: {
        const ticket = handle.ticket();
        const flight = this.#flights.find((flight) => flight.ticket === ticket);
        if (flight) this.#take(flight).abort(undefined);
        return true;
      }
      case Poll.Flush:
        return this.#write(true) !== "pending";
      case Poll.Busy:
        return this.#yield();
      case Poll.Wait:
        // An abort from a listener came after the poll, so the run has more to say.
        if (this.#cancelled) return true;
        this.#ready = this.#write(false) !== "pending";
        return false;
      case Poll.Stepped:
        this.#resolve(undefined);
        return false;
      case Poll.Stopped:
        if (this.#write(true) !== "pending") this.#finish();
        return false;
    }
  }

  #yield(): false {
    setTimeout(() => this.#wake());
    return false;
  }

  /** Appends the journal's new lines. If that takes time, the loop is woken when it is done. */
  #write(durable: boolean): "pending" | undefined {
    if (!this.#writer) return undefined;
    const lines = this.#engine.handle.takeJournal();
    if (lines === "" && !(durable && this.#unsynced)) return undefined;
    this.#unsynced = !durable;
    const pending = this.#writer.append(lines, durable);
    if (!isThenable(pending)) return undefined;
    pending.then(
      () => this.#wake(),
      (error) => this.#abandon(error),
    );
    return "pending";
  }

  #finish() {
    const outcome = fromJson<Outcome>(this.#engine.handle.outcome());
    Object.defineProperty(outcome, RENDER, { value: this.#engine.journal() });
    Object.defineProperty(outcome, "journal", JOURNAL);
    this.#end();
    this.#resolve(outcome);
  }

  /** Stops a run that can't go on, since its journal could not be written. */
  #abandon(error: unknown) {
    this.#reject(error);
    this.#end(error);
  }

  #end(reason?: unknown) {
    this.#cancelled = true;
    this.#host.signal?.removeEventListener("abort", this);
    this.#abortFlights(reason);
    this.#engine.release();
  }

  #abortFlights(reason: unknown) {
    while (this.#flights[0]) this.#take(this.#flights[0]).abort(reason);
  }

  /** A listener only watches, so its failure is reported and the run goes on. */
  #emit(event: RunEvent) {
    const report = (error: unknown) => console.error("Redexa: `onEvent` failed:", error);
    try {
      const pending = this.#host.onEvent?.(event);
      if (isThenable(pending)) pending.then(undefined, report);
    } catch (error) {
      report(error);
    }
  }

  #send(poll: Poll) {
    const flight = new Flight(this.#engine.handle.ticket(), this.#flights.length);
    this.#flights.push(flight);
    if (poll === Poll.Plain) return this.#ask(flight, this.#engine.plainRequest());

    const call = this.#engine.call();
    if (call.timeout !== undefined) flight.after(call.timeout, () => this.#timeOut(flight));
    if (call.delay) flight.after(call.delay, () => this.#perform(flight, call));
    else this.#perform(flight, call);
  }

  #perform(flight: Flight, call: Call) {
    const [engine, host, { id, name }] = [this.#engine, this.#host, call];
    if (call.kind === "model") {
      const onDelta = (delta: Delta) => {
        if (flight.open) this.#emit({ type: "delta", action: name, id, ...delta });
      };
      return this.#ask(flight, call.request, host.onEvent && onDelta);
    }

    const context = {
      id,
      repeatable: call.kind === "tool" && call.repeatable,
      get signal() {
        return flight.signal;
      },
      get idempotencyKey() {
        return `${engine.id}/${id}`;
      },
    };
    if (call.kind === "approval") {
      return this.#await(
        flight,
        () => host.approve?.({ id, action: name, value: call.value }, context),
        (decision) => {
          if (decision === undefined) this.#settle(flight, Input.Defer);
          else this.#settle(flight, Input.Reply, approvalReply(decision));
        },
      );
    }
    const tool = toolNamed(host, name);
    if (!tool && host.mockTools) {
      return this.#settle(flight, Input.Reply, engine.handle.mockReply(flight.ticket));
    }
    this.#await(
      flight,
      () => (tool as NonNullable<typeof tool>).call(host.tools, call.value, context),
      (result) => this.#settle(flight, Input.Reply, toolReply(call.discards ? null : result)),
    );
  }

  #ask(flight: Flight, request: ModelRequest, onDelta?: (delta: Delta) => void) {
    this.#await(
      flight,
      () => (this.#host.model as Model)(request, new FlightContext(flight, onDelta)),
      (reply) => {
        if (typeof reply === "string") this.#settle(flight, Input.Text, reply);
        else this.#settle(flight, Input.Reply, modelReply(reply));
      },
    );
  }

  /** Calls the host, which may answer or throw, at once or later. */
  #await(flight: Flight, call: () => unknown, take: (answer: unknown) => void) {
    const fail = (thrown: unknown) => this.#settle(flight, Input.Reply, failed(thrown));
    let answer: unknown;
    try {
      answer = call();
      if (isThenable(answer)) return void answer.then(take, fail);
    } catch (thrown) {
      return fail(thrown);
    }
    take(answer);
  }

  #settle(flight: Flight, input: Input, text = "") {
    if (!flight.open) return;
    this.#take(flight).close();
    this.#feed(input, flight.ticket, text);
  }

  #timeOut(flight: Flight) {
    this.#settle(flight, Input.Reply, '"timedOut"');
    flight.abort(new DOMException("the call timed out", "TimeoutError"));
  }

  #take(flight: Flight): Flight {
    const last = this.#flights.pop() as Flight;
    last.slot = flight.slot;
    if (last !== flight) this.#flights[last.slot] = last;
    return flight;
  }
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === "function";
}
