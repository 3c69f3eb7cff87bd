// Programs as diagrams.
import { attempt } from "./boundary.js";
import { checkOptions, optionKinds } from "./options.js";
import { type Source, sourcesJson } from "./source.js";
import { diagram } from "./wasm.js";

/** What a diagram shows. */
export interface DiagramOptions {
  /** Draws the monitor of each clause of the program's specs, in place of its graph. */
  monitors?: boolean;
}

const OPTIONS = optionKinds<DiagramOptions>({ monitors: "boolean" });

/** A program's graph as Mermaid text. */
export function toMermaid(source: Source, options: DiagramOptions = {}): string {
  return draw(source, options, "mermaid");
}

/** A program's graph as Graphviz text. */
export function toDot(source: Source, options: DiagramOptions = {}): string {
  return draw(source, options, "dot");
}

function draw(source: Source, options: DiagramOptions, language: "mermaid" | "dot"): string {
  checkOptions(options, OPTIONS);
  return attempt(() => diagram(sourcesJson(source), options.monitors ?? false, language === "dot"));
}
