// CodeMirror, with everything that it knows of the language supplied by `editor.rs`.
// Offsets count UTF-16 units.
import {
  autocompletion,
  type CompletionContext,
  closeBrackets,
  closeBracketsKeymap,
} from "@codemirror/autocomplete";
import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching } from "@codemirror/language";
import { type Diagnostic, nextDiagnostic, setDiagnostics } from "@codemirror/lint";
import {
  EditorState,
  RangeSet,
  StateEffect,
  StateField,
  type Transaction,
} from "@codemirror/state";
import {
  activateHover,
  type BlockInfo,
  Decoration,
  EditorView,
  GutterMarker,
  gutterLineClass,
  hoverTooltip,
  keymap,
  lineNumbers,
} from "@codemirror/view";
import { type Receiver, takeFiles } from "./files.js";
import { highlighting, isConfig, setConfig } from "./highlight.js";
import { theme } from "./theme.js";

export { openPicked } from "./files.js";

interface Range {
  from: number;
  to: number;
}

interface Mark extends Range {
  class: string;
}

/** The page's side of the editor. */
interface Host extends Receiver {
  edited(text: string): void;
  /** Gets the ranges of the lines that have a breakpoint. */
  breakpoints(text: string, lines: Range[]): void;
  pointed(text: string, at: number | undefined): void;
  format(): void;
  tokens(text: string): Uint32Array;
  hover(text: string, at: number): (Range & { message: string }) | undefined;
  complete(text: string, at: number): { label: string; detail?: string }[];
  definition(text: string, at: number): Range | undefined;
}

const decorate = (marks: Mark[], length: number) =>
  Decoration.set(
    marks
      .filter(({ from, to }) => from < to && to <= length)
      .map((mark) => Decoration.mark({ class: mark.class }).range(mark.from, mark.to)),
    true,
  );

const setMarks = StateEffect.define<Mark[]>();
const marks = StateField.define({
  create: () => Decoration.none,
  update(value, { effects, docChanged, newDoc }) {
    const effect = effects.find((effect) => effect.is(setMarks));
    if (effect) return decorate(effect.value, newDoc.length);
    return docChanged ? Decoration.none : value;
  },
  provide: (field) => EditorView.outerDecorations.from(field),
});

const breakpoint = new (class extends GutterMarker {
  override elementClass = "breakpoint";
})();
const toggleBreakpoint = StateEffect.define<number>();
const breakpoints = StateField.define<RangeSet<GutterMarker>>({
  create: () => RangeSet.empty,
  update(value, { effects, changes, newDoc }) {
    const starts = new Set<number>();
    for (const cursor = value.map(changes).iter(); cursor.value; cursor.next()) {
      starts.add(newDoc.lineAt(cursor.from).from);
    }
    for (const effect of effects) {
      if (effect.is(toggleBreakpoint) && !starts.delete(effect.value)) starts.add(effect.value);
    }
    const ranges = [...starts].map((start) => breakpoint.range(start));
    return RangeSet.of(ranges, true);
  },
  provide: (field) => gutterLineClass.from(field),
});

function toggleAt(view: EditorView, at: number) {
  view.dispatch({ effects: toggleBreakpoint.of(view.state.doc.lineAt(at).from) });
  return true;
}

function breakpointLines(state: EditorState) {
  const lines: Range[] = [];
  for (const cursor = state.field(breakpoints).iter(); cursor.value; cursor.next()) {
    const { from, to } = state.doc.lineAt(cursor.from);
    lines.push({ from, to });
  }
  return lines;
}

function language(host: Host) {
  const complete = (context: CompletionContext) => {
    const word = context.matchBefore(/[\p{L}\p{N}_]+/u);
    if ((!word && !context.explicit) || context.state.field(isConfig)) return null;
    const options = host.complete(context.state.doc.toString(), context.pos);
    return { from: word?.from ?? context.pos, options, validFor: /^[\p{L}\p{N}_]*$/u };
  };
  const goToDefinition = (view: EditorView, at = view.state.selection.main.head) => {
    const range = host.definition(view.state.doc.toString(), at);
    if (range) select(view, range);
    return true;
  };
  const mousedown = (event: MouseEvent, view: EditorView) => {
    const at = event.ctrlKey || event.metaKey ? view.posAtCoords(event) : null;
    return at !== null && goToDefinition(view, at);
  };
  const explain = (view: EditorView) => {
    const until = (change: Transaction) => change.docChanged || change.selection !== undefined;
    activateHover(view, view.state.selection.main.head, -1, { until });
    return true;
  };
  const format = ({ state }: EditorView) => {
    if (!state.field(isConfig)) host.format();
    return true;
  };
  return [
    highlighting((text) => host.tokens(text)),
    hoverTooltip((view, at) => {
      if (view.state.field(isConfig)) return null;
      const hover = host.hover(view.state.doc.toString(), at);
      if (!hover) return null;
      const dom = document.createElement("div");
      Object.assign(dom, { className: "hover", textContent: hover.message });
      return { pos: hover.from, end: hover.to, above: true, create: () => ({ dom }) };
    }),
    autocompletion({ override: [complete], icons: false }),
    EditorView.domEventHandlers({ mousedown, beforeinput: typeOver }),
    keymap.of([
      { key: "F12", run: goToDefinition },
      { key: "F8", run: nextDiagnostic },
      { key: "Mod-i", run: explain },
      { key: "Shift-Alt-f", run: format },
    ]),
  ];
}

/** Tells the page what the pointer or the caret is on, so that it can light that elsewhere. */
function pointing(host: Host) {
  let last: number | undefined;
  const point = ({ state }: EditorView, at?: number) => {
    if (at !== last) host.pointed(at === undefined ? "" : state.doc.toString(), at);
    last = at;
  };
  return [
    EditorView.domEventHandlers({
      mousemove: (event, view) => point(view, view.posAtCoords(event) ?? undefined),
      mouseleave: (_, view) => point(view),
    }),
    EditorView.updateListener.of(({ view, selectionSet, docChanged }) => {
      if (selectionSet && !docChanged) point(view, view.state.selection.main.head);
    }),
  ];
}

/**
 * Types over a selection in the browser's place. Inside a shadow root, Firefox would leave the
 * selected text there.
 */
function typeOver({ inputType, data }: InputEvent, view: EditorView) {
  const { state } = view;
  const { from, to } = state.selection.main;
  if (inputType !== "insertText" || !data || from === to) return false;
  const insert = () =>
    state.update(state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
  const handlers = state.facet(EditorView.inputHandler);
  if (!handlers.some((handle) => handle(view, from, to, data, insert))) view.dispatch(insert());
  return true;
}

function select(view: EditorView, { from, to }: Range) {
  view.dispatch({ selection: { anchor: from, head: to }, scrollIntoView: true });
  view.focus();
}

export class Editor {
  readonly #view: EditorView;
  readonly #host: Host;
  readonly #life = new AbortController();

  constructor(parent: HTMLElement, host: Host) {
    // In a shadow root CodeMirror adopts its styles, where elsewhere it would need inline ones.
    const root = parent.attachShadow({ mode: "open" });
    this.#host = host;
    this.#view = new EditorView({ parent: root, root });
    takeFiles(host, this.#life.signal);
  }

  destroy() {
    this.#life.abort();
    this.#view.destroy();
  }

  /** Shows another document, with no history and no breakpoints. */
  open(doc: string) {
    const host = this.#host;
    const mousedown = (view: EditorView, line: BlockInfo) => toggleAt(view, line.from);
    const extensions = [
      theme,
      // CodeMirror would only log a trap in the host, and the page must hear of it.
      EditorView.exceptionSink.of((error) => reportError(error)),
      marks,
      breakpoints,
      lineNumbers({ domEventHandlers: { mousedown } }),
      history(),
      bracketMatching(),
      closeBrackets(),
      language(host),
      pointing(host),
      keymap.of([
        // The page runs the program on this key.
        { key: "Mod-Enter", run: () => true, shift: () => true },
        { key: "F9", run: (view) => toggleAt(view, view.state.selection.main.head) },
        ...closeBracketsKeymap,
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      EditorState.languageData.of(() => [{ commentTokens: { line: "//" } }]),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Program", tabindex: "0" }),
      EditorView.updateListener.of(({ state, docChanged, transactions }) => {
        if (docChanged) host.edited(state.doc.toString());
        const toggled = transactions.some(({ effects }) =>
          effects.some((e) => e.is(toggleBreakpoint)),
        );
        if (docChanged || toggled) host.breakpoints(state.doc.toString(), breakpointLines(state));
      }),
    ];
    this.#view.setState(EditorState.create({ doc, extensions }));
  }

  /** Replaces the text, as an edit that can be undone. */
  replace(insert: string) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert } });
  }

  diagnose(diagnostics: Diagnostic[], config: boolean) {
    const { state } = this.#view;
    const inside = diagnostics.filter(({ to }) => to <= state.doc.length);
    this.#view.dispatch(setDiagnostics(state, inside), { effects: setConfig.of(config) });
  }

  /** Lights some ranges, and scrolls the editor, but never the page, to the last. */
  mark(ranges: Mark[]) {
    const view = this.#view;
    view.dispatch({ effects: setMarks.of(ranges) });
    const last = ranges.at(-1);
    if (!last || last.from > view.state.doc.length) return;
    const { top, bottom } = view.lineBlockAt(last.from);
    const { scrollTop, clientHeight } = view.scrollDOM;
    if (top < scrollTop || bottom + 20 > scrollTop + clientHeight) {
      view.scrollDOM.scrollTop = top - clientHeight / 3;
    }
  }

  select(range: Range) {
    select(this.#view, range);
  }
}
