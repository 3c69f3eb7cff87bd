// `redexa/demo`: defines `<redexa-demo>`, which puts a steppable term or program into any page.
import { element, programSlides, type Slide, termSlides } from "./demo/slides.js";
import { messageOf } from "./error.js";

/** `static/demo.css`, which the build puts here. */
declare const DEMO_STYLES: string;

const sheet = new CSSStyleSheet();
sheet.replaceSync(DEMO_STYLES);

class RedexaDemo extends HTMLElement {
  static observedAttributes = ["program", "input", "replies", "strategy", "eta"];

  #slides: Slide[] = [];
  #cursor = 0;
  readonly #stage = element("div", "stage");
  readonly #count = element("span", "count");
  readonly #buttons = {
    Start: this.#button("Start", () => 0),
    Back: this.#button("Back", () => this.#cursor - 1),
    Step: this.#button("Step", () => this.#cursor + 1),
    End: this.#button("End", () => Infinity),
  };

  constructor() {
    super();
    const root = this.attachShadow({ mode: "open" });
    root.adoptedStyleSheets = [sheet];
    root.append(
      this.#stage,
      element("div", "controls", ...Object.values(this.#buttons), this.#count),
    );
    this.#stage.ariaLive = "polite";
    this.addEventListener("keydown", (event) => {
      const move = { ArrowRight: 1, ArrowLeft: -1 }[event.key];
      if (!move || event.altKey || event.ctrlKey || event.metaKey) return;
      // A slide deck around the demo would turn its page too.
      event.stopPropagation();
      event.preventDefault();
      this.#show(this.#cursor + move);
    });
    // The text may arrive after the tag, from the parser or from a script.
    const changes = { childList: true, characterData: true, subtree: true };
    new MutationObserver(() => this.#load()).observe(this, changes);
  }

  connectedCallback() {
    this.#load();
  }

  attributeChangedCallback() {
    if (this.#stage.hasChildNodes()) this.#load();
  }

  #load() {
    const text = dedent(this.textContent ?? "");
    try {
      this.#slides = this.hasAttribute("program")
        ? programSlides(text, this.getAttribute("input"), this.getAttribute("replies"))
        : termSlides(text, this.getAttribute("strategy"), this.hasAttribute("eta"));
    } catch (thrown) {
      const problem = Object.assign(element("pre", "problem", messageOf(thrown)), {
        role: "alert",
      });
      this.#slides = [() => [problem]];
    }
    this.#show(0);
  }

  #show(index: number) {
    const last = this.#slides.length - 1;
    this.#cursor = Math.max(0, Math.min(index, last));
    this.#stage.replaceChildren(...(this.#slides[this.#cursor]?.() ?? []));
    this.#count.textContent = `${this.#cursor} of ${last}`;
    // A disabled button would lose the focus, and the arrow keys with it.
    const { Start, Back, Step, End } = this.#buttons;
    Start.ariaDisabled = Back.ariaDisabled = String(this.#cursor === 0);
    Step.ariaDisabled = End.ariaDisabled = String(this.#cursor === last);
  }

  #button(name: string, target: () => number): HTMLElement {
    const button = element("button", name.toLowerCase(), name);
    button.addEventListener("click", () => this.#show(target()));
    return button;
  }
}

/** The text without the indentation of the HTML around it. */
function dedent(text: string): string {
  const lines = text.split(/\r?\n/);
  const indents = lines.map((line) => line.search(/\S/)).filter((indent) => indent >= 0);
  const common = indents.reduce((a, b) => Math.min(a, b), Infinity);
  return lines
    .map((line) => line.slice(common))
    .join("\n")
    .trim();
}

if (!customElements.get("redexa-demo")) customElements.define("redexa-demo", RedexaDemo);
