import { EditorView } from "@codemirror/view";

const tint = (colour: string, percent: number) =>
  `color-mix(in srgb, var(--${colour}) ${percent}%, transparent)`;

/** CodeMirror's own underlines are inline images, which the page's policy forbids. */
const underline = (colour: string) => ({
  backgroundImage: "none",
  textDecoration: `underline wavy var(--${colour})`,
  textDecorationSkipInk: "none",
  textUnderlineOffset: "3px",
});

/** The editor's look, in the page's design tokens, so that it follows light and dark. */
export const theme = EditorView.theme({
  "&": { height: "100%", fontSize: "0.8125rem" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { fontFamily: "var(--mono)", lineHeight: "1.65" },
  ".cm-content": { padding: "10px 0", caretColor: "var(--text)" },
  ".cm-line": { padding: "0 12px 0 4px" },
  ".cm-gutters": { border: "none", background: "var(--surface)", color: "var(--muted)" },
  ".cm-lineNumbers .cm-gutterElement": { minWidth: "36px", paddingRight: "8px", cursor: "pointer" },
  ".cm-gutterElement.breakpoint": {
    borderRadius: "0 10px 10px 0",
    background: "var(--accent)",
    color: "var(--on-accent)",
  },
  ".cm-tooltip": {
    overflow: "hidden",
    maxWidth: "min(36rem, 90vw)",
    border: "1px solid var(--line)",
    borderRadius: "8px",
    background: "var(--surface)",
    boxShadow: "0 6px 20px rgb(0 0 0 / 14%)",
  },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { fontFamily: "var(--mono)" },
  ".cm-tooltip-autocomplete ul li[aria-selected]": {
    background: tint("accent", 14),
    color: "var(--text)",
  },
  ".cm-completionDetail": { color: "var(--muted)", fontStyle: "normal" },
  ".cm-lintRange-error": underline("bad"),
  ".cm-lintRange-warning": underline("warn"),
  ".cm-lintRange-info": underline("muted"),
  ".cm-diagnostic": { padding: "6px 10px" },
  "&.cm-focused .cm-matchingBracket": { background: tint("muted", 22) },
  ".hover": { padding: "6px 10px", fontFamily: "var(--mono)", whiteSpace: "pre-wrap" },
  ".step": { borderRadius: "3px", background: tint("accent", 15), padding: "2px 0" },
  ".pointed": { borderRadius: "3px", background: tint("warn", 18), padding: "2px 0" },
  ".comment": { color: "var(--muted)" },
  ".keyword": { color: "var(--accent)" },
  ".definition": { fontWeight: "700" },
  ".type": { color: "var(--tool)" },
  ".string": { color: "var(--good)" },
  ".number": { color: "var(--warn)" },
});
