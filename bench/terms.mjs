// The λ-terms that every normaliser is given. Each reduces to a Church numeral.
// A string is a variable, `{ name, body }` is an abstraction and `[f, x]` is an application.
const lam = (names, body) => [...names].reduceRight((body, name) => ({ name, body }), body);
const app = (...terms) => terms.reduce((f, x) => [f, x]);
const church = (n) =>
  lam(
    "fx",
    Array.from({ length: n }).reduce((x) => app("f", x), "x"),
  );

const POW = lam("be", app("e", "b"));
const SUCC = lam("nfx", app("f", app("n", "f", "x")));
const MUL = lam("mnf", app("m", app("n", "f")));
const PRED = lam("nfx", app("n", lam("gh", app("h", app("g", "f"))), lam("u", "x"), lam("u", "u")));
const IS_ZERO = lam("n", app("n", lam("uab", "b"), lam("ab", "a")));
const HALF_Y = lam("x", app("f", app("x", "x")));
const Y = lam("f", app(HALF_Y, HALF_Y));

// Two factorials: by iteration, which ends under any strategy, and by Y, which needs a lazy one.
const NEXT = lam("kia", app("k", app(SUCC, "i"), app(MUL, "i", "a")));
const FAC = lam("n", app("n", NEXT, lam("ia", "a"), church(1), church(1)));
const Y_FAC = app(
  Y,
  lam("rn", app(IS_ZERO, "n", church(1), app(MUL, "n", app("r", app(PRED, "n"))))),
);

export const terms = {
  "2^10": { term: app(POW, church(2), church(10)), value: 1024 },
  "2^16": { term: app(POW, church(2), church(16)), value: 65536 },
  "fac 5": { term: app(FAC, church(5)), value: 120 },
  "fac 6": { term: app(FAC, church(6)), value: 720 },
  "Y-fac 5": { term: app(Y_FAC, church(5)), value: 120 },
  "Y-fac 6": { term: app(Y_FAC, church(6)), value: 720 },
};

/** A term as text, given how to write an abstraction and an application. */
export function print(
  term,
  abstraction = (x, b) => `(λ${x}.${b})`,
  application = (f, x) => `(${f} ${x})`,
) {
  const text = (part) => print(part, abstraction, application);
  if (typeof term === "string") return term;
  return term.name ? abstraction(term.name, text(term.body)) : application(...term.map(text));
}

/** How many applications are nested on the right, in the npm peers' trees. */
export function spine(tree) {
  let length = 0;
  for (; tree.argm; tree = tree.argm) length++;
  return length;
}
