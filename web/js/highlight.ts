// Colours the lines in view: source by the core's lexer, and a config by its keys and comments.
import { RangeSetBuilder, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type EditorView, ViewPlugin, type ViewUpdate } from "@codemirror/view";

/** In the order that `Host::tokens` numbers them. */
const CLASSES = ["comment", "keyword", "definition", "type", "number", "string"];
const MARKS = CLASSES.map((name) => Decoration.mark({ class: name }));
const CONFIG_TOKEN = /^[ \t-]*(?:(#.*)|([\w.-]+|"[^"\n]*")(?=:(?:\s|$)))/gm;

export const setConfig = StateEffect.define<boolean>();

/** Whether the text is another framework's config. */
export const isConfig = StateField.define({
  create: () => false,
  update: (value, { effects }) => effects.find((effect) => effect.is(setConfig))?.value ?? value,
});

/** Gives a text's tokens, each as its start, its end and its class. */
type Lexer = (text: string) => ArrayLike<number>;

const lexConfig: Lexer = (text) =>
  [...text.matchAll(CONFIG_TOKEN)].flatMap(({ 0: whole, 1: comment, 2: key = "", index }) => {
    const end = index + whole.length;
    return [end - (comment ?? key).length, end, CLASSES.indexOf(comment ? "comment" : "type")];
  });

export function highlighting(lexSource: Lexer) {
  const lex = ({ state }: EditorView) =>
    (state.field(isConfig) ? lexConfig : lexSource)(state.doc.toString());
  const plugin = (view: EditorView) => {
    let tokens = lex(view);
    return {
      decorations: decorate(view, tokens),
      update({ docChanged, viewportChanged, state, startState }: ViewUpdate) {
        const isNew = docChanged || state.field(isConfig) !== startState.field(isConfig);
        if (isNew) tokens = lex(view);
        if (isNew || viewportChanged) this.decorations = decorate(view, tokens);
      },
    };
  };
  return [isConfig, ViewPlugin.define(plugin, { decorations: (value) => value.decorations })];
}

function decorate({ viewport }: EditorView, tokens: ArrayLike<number>) {
  const builder = new RangeSetBuilder<Decoration>();
  for (let at = 0; at < tokens.length; at += 3) {
    const [from = 0, to = 0, mark] = [tokens[at], tokens[at + 1], MARKS[tokens[at + 2] ?? 0]];
    if (from > viewport.to) break;
    if (mark && from < to && to > viewport.from) builder.add(from, to, mark);
  }
  return builder.finish();
}
