// What a demo shows at each step. Every text goes into the page as text.
import { attempt, toJson } from "../boundary.js";
import { RedexaError } from "../error.js";
import { reduce, type Strategy, type TraceLine } from "../lambda.js";
import { sourcesJson } from "../source.js";
import { ProgramHandle, programDemo } from "../wasm.js";

/** Draws one step. */
export type Slide = () => Node[];

/** An element with a class and children. */
export function element(
  tag: string,
  className: string,
  ...children: (Node | string)[]
): HTMLElement {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

/** The steps of a λ-term's reduction. */
export function termSlides(text: string, strategy: string | null, eta: boolean): Slide[] {
  const options = { strategy: (strategy ?? "normal") as Strategy, eta, trace: true };
  const { trace = [], term: last, folded, status, reason } = reduce(text, options);
  const name = status === "normal" && folded !== last ? ` This is \`${folded}\`.` : "";
  const ending = `${status === "normal" ? "Reached" : "Stopped:"} ${reason}.${name}`;
  return trace.map(({ spans, explanation }) => () => [
    term(spans),
    sentence(explanation ?? ending),
  ]);
}

/** The parts of the binding's answer that are drawn. */
interface Demo {
  steps: {
    meaning: string | null;
    spans: TraceLine["spans"] | null;
    state: {
      last: { rule: string; span: { start: number; end: number } } | null;
      branches: { control: string; frames: { name: string; context: string }[] }[];
    };
  }[];
  outcome: { status: string; value?: unknown; error?: { kind: string; message: string } };
}

/** The steps of a program's run on the mock. */
export function programSlides(text: string, input: string | null, replies: string | null): Slide[] {
  const sources = sourcesJson(text);
  const script = toJson({
    input: readInput(sources, input),
    replies: readReplies(replies ?? "{}"),
  });
  const { steps, outcome }: Demo = JSON.parse(attempt(() => programDemo(sources, script)));
  const { status, value, error } = outcome;
  const result =
    status === "done" ? `The result is ${JSON.stringify(value)}.` : "The demo stops here.";
  const ending = error ? `The run fails with ${error.kind}: ${error.message}.` : result;

  return steps.map(({ meaning, spans, state: { last, branches } }, index) => () => [
    listing(text, last?.span),
    ...branches.map(({ control, frames }) => {
      const stack = frames.map(({ name, context }) =>
        element("li", "", element("b", "", name), context),
      );
      return element(
        "div",
        "branch",
        element("code", "", control),
        element("ol", "frames", ...stack),
      );
    }),
    ...(spans ? [term(spans)] : []),
    index === steps.length - 1
      ? paragraph(ending)
      : sentence(last ? `\`${last.rule}\` ${meaning}` : "A mock answers for the models and tools."),
  ]);
}

/** The input as the command line reads one, or a made-up one. */
function readInput(sources: string, text: string | null): unknown {
  const program = attempt(() => new ProgramHandle(sources));
  try {
    return JSON.parse(
      attempt(() => (text === null ? program.sampleInput() : program.readInput(text))),
    );
  } finally {
    program.free();
  }
}

function readReplies(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    throw new RedexaError("usage", '`replies` must be JSON, such as {"classify": ["tech"]}');
  }
}

/** The source, with a span of its bytes marked. */
function listing(text: string, { start, end } = { start: 0, end: 0 }): Node {
  const bytes = new TextEncoder().encode(text);
  const part = (from: number, to?: number) => new TextDecoder().decode(bytes.subarray(from, to));
  return element("pre", "", part(0, start), element("mark", "", part(start, end)), part(end));
}

function term(spans: TraceLine["spans"]): Node {
  return element(
    "div",
    "term",
    ...spans.map(([text, part]) => element("span", `term-${part}`, text)),
  );
}

/** A sentence whose terms are in backticks. */
function sentence(text: string): Node {
  return paragraph(
    ...text.split("`").map((piece, at) => (at % 2 ? element("code", "", piece) : piece)),
  );
}

function paragraph(...children: (Node | string)[]): Node {
  return element("p", "sentence", ...children);
}
