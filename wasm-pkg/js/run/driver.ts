// The loop around a run. The core makes every decision; this makes the calls and keeps the time.
import { fromJson } from "../boundary.js";
import type { Delta, Json, Model, ModelRequest } from "../model.js";
import type { StoreWriter } from "../stores/store.js";
import { Input, Poll } from "../wasm.js";
import {
  ActionContext,
  Awaited,
  approvalReply,
  Flight,
  FlightContext,
  failed,
  modelReply,
  toolReply,
} from "./calls.js";
import type { Call, Engine, ToolTraits } from "./engine.js";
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
  /** The first of the calls in flight. */
  #flights: Flight | undefined;
  /** Whether the run may be polled: someone waits on it, and the loop is not already at work. */
  #ready = false;
  #cancelled = false;
  /** Whether some of the journal has been written, but not durably. */
  #unsynced = false;
  #now = 0;
  #sliceEnd = 0;
  /** A suspended run is smaller for keeping no `reject`. */
  #resolve!: (outcome: Outcome | undefined | Promise<never>) => void;

  /** With a `writer`, the journal is appended to it as the run goes. */
  constructor(engine: Engine, host: Host<object>, writer?: StoreWriter) {
    this.#engine = engine;
    this.#host = host;
    this.#writer = writer;
    host.signal?.addEventListener("abort", this);
  }

  /** Goes on until the run stops, and frees it. A stepper's run gives nothing after each step. */
  advance(): Promise<Outcome | undefined> {
    return new Promise((resolve) => {
      this.#resolve = resolve;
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
    const events = this.#host.onEvent && handle.events();
    if (events) for (const event of fromJson<RunEvent[]>(events)) this.#emit(event);

    switch (poll) {
      case Poll.Model:
      case Poll.Tool:
      case Poll.Call:
        // A listener may just have aborted the run.
        if (!this.#cancelled) this.#send(poll);
        return true;
      case Poll.Cancel: {
        const ticket = handle.ticket();
        let flight = this.#flights;
        while (flight && flight.ticket !== ticket) flight = flight.next;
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
    const outcome = this.#engine.outcome() as Outcome;
    Object.defineProperty(outcome, RENDER, { value: this.#engine.journal() });
    Object.defineProperty(outcome, "journal", JOURNAL);
    this.#end();
    this.#resolve(outcome);
  }

  /** Stops a run that can't go on, since its journal could not be written. */
  #abandon(error: unknown) {
    this.#resolve(Promise.reject(error));
    this.#end(error);
  }

  #end(reason?: unknown) {
    this.#cancelled = true;
    this.#host.signal?.removeEventListener("abort", this);
    this.#abortFlights(reason);
    this.#engine.release();
  }

  #abortFlights(reason: unknown) {
    while (this.#flights) this.#take(this.#flights).abort(reason);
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
    const engine = this.#engine;
    const flight = new Flight(engine.handle.ticket(), this.#flights);
    this.#flights = flight;
    if (poll === Poll.Model) this.#ask(flight, engine.plainRequest());
    else if (poll === Poll.Call) this.#schedule(flight, engine.call());
    else this.#use(flight, engine.plainTool(), engine.callId(), engine.offered());
  }

  #schedule(flight: Flight, call: Call) {
    if (call.timeout !== undefined) flight.after(call.timeout, () => this.#timeOut(flight));
    if (call.delay) flight.after(call.delay, () => this.#perform(flight, call));
    else this.#perform(flight, call);
  }

  #perform(flight: Flight, call: Call) {
    const [host, { id, name }] = [this.#host, call];
    if (call.kind === "tool") return this.#use(flight, call, id, call.value);
    if (call.kind === "model") return this.#ask(flight, call.request, id);
    flight.awaited = Awaited.Decision;
    const question = { id, action: name, value: call.value };
    this.#call(flight, host.approve, host, question, new ActionContext(flight, this.#engine, id));
  }

  #ask(flight: Flight, request: ModelRequest, id?: string) {
    const host = this.#host;
    const onDelta = host.onEvent && this.#relay(flight, request.agent, id ?? this.#engine.callId());
    this.#call(flight, host.model as Model, host, request, new FlightContext(flight, onDelta));
  }

  /** Turns the pieces of a reply into events, while the reply is wanted. */
  #relay(flight: Flight, action: string, id: string) {
    return (delta: Delta) => {
      if (flight.open) this.#emit({ type: "delta", action, id, ...delta });
    };
  }

  #use(flight: Flight, traits: ToolTraits, id: string, argument: Json) {
    const host = this.#host;
    const tool = toolNamed(host, traits.name);
    if (!tool && host.mockTools) {
      return this.#settle(flight, Input.Reply, this.#engine.handle.mockReply(flight.ticket));
    }
    flight.awaited = traits.discards ? Awaited.Nothing : Awaited.Result;
    const context = new ActionContext(flight, this.#engine, id, traits);
    this.#call(flight, tool ?? missingTool, host.tools, argument, context);
  }

  /** Calls the host, which may answer or throw, at once or later. */
  #call<A, C>(
    flight: Flight,
    method: ((argument: A, context: C) => unknown) | undefined,
    owner: unknown,
    argument: A,
    context: C,
  ) {
    let answer: unknown;
    try {
      answer = method?.call(owner, argument, context);
      if (isThenable(answer)) return this.#await(flight, answer);
    } catch (thrown) {
      return this.#settle(flight, Input.Reply, failed(thrown));
    }
    this.#receive(flight, answer);
  }

  #await(flight: Flight, pending: PromiseLike<unknown>) {
    pending.then(
      (answer) => this.#receive(flight, answer),
      (thrown) => this.#settle(flight, Input.Reply, failed(thrown)),
    );
  }

  #receive(flight: Flight, answer: unknown) {
    switch (flight.awaited) {
      case Awaited.Answer:
        if (typeof answer === "string") return this.#settle(flight, Input.Answer, answer);
        return this.#settle(flight, Input.Reply, modelReply(answer));
      case Awaited.Result:
        if (typeof answer === "string") return this.#settle(flight, Input.Text, answer);
        if (answer === true) return this.#settle(flight, Input.True);
        if (answer === false) return this.#settle(flight, Input.False);
        return this.#settle(flight, Input.Reply, toolReply(answer));
      case Awaited.Nothing:
        return this.#settle(flight, Input.Reply, toolReply(null));
      case Awaited.Decision:
        if (answer === undefined) return this.#settle(flight, Input.Defer);
        return this.#settle(flight, Input.Reply, approvalReply(answer));
    }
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
    const { previous, next } = flight;
    if (next) next.previous = previous;
    if (previous) previous.next = next;
    else this.#flights = next;
    // A host may keep a call's context, which must not keep the run's other calls.
    flight.previous = flight.next = undefined;
    return flight;
  }
}

/** Stands for a tool that the host took away after the run began. */
function missingTool(): never {
  throw new Error("the host no longer has this tool");
}

function isThenable(value: unknown): value is PromiseLike<unknown> {
  return typeof (value as { then?: unknown } | null | undefined)?.then === "function";
}
