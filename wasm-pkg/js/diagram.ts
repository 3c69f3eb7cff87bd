// Programs as diagrams.
import { attempt } from "./boundary.js";
import { type Source, sourcesJson } from "./source.js";
import { diagram } from "./wasm.js";

export interface DiagramOptions {
  /** Draws the monitor of each clause of the program's specs, in place of its graph. */
  monitors?: boolean;
}

/** A program's graph as Mermaid text. */
export function toMermaid(source: Source, { monitors = false }: DiagramOptions = {}): string {
  return attempt(() => diagram(sourcesJson(source), monitors, false));
}

/** A program's graph as Graphviz text. */
export function toDot(source: Source, { monitors = false }: DiagramOptions = {}): string {
  return attempt(() => diagram(sourcesJson(source), monitors, true));
}
