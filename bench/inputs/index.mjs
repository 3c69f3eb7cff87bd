// The inputs of the tools' suites, by job and then by name. Each is a function of its size, and
// gives a `source` and the `value` that the job needs besides.
import { configs } from "./configs.mjs";
import { faulty, programs, sound } from "./programs.mjs";
import { values } from "./values.mjs";

const each = (named, change) =>
  Object.fromEntries(Object.entries(named).map(([name, item]) => [name, change(item, name)]));
const plain = (named) =>
  each(named, (write, name) => (n) => ({ source: write(n), value: !(name in faulty) }));
const pick = (...names) => plain(Object.fromEntries(names.map((name) => [name, sound[name]])));

/** Every strategy takes this to `a`, in a number of steps that is linear in an even `n`. */
const negations = (n) => `${n} (\\p x y. p y x) (\\x y. x) a b`;
const STRATEGIES = ["normal", "applicative", "name", "value", "need"];

const edited = pick("dense lines", "stages on one line", "local bindings");
const drawn = pick("dense lines", "stages on one line", "routes", "parallel tools");

export const inputs = {
  parse: plain(sound),
  check: plain({ ...programs, ...configs }),
  format: plain(programs),
  highlight: edited,
  hover: edited,
  complete: edited,
  diagram: drawn,
  layout: drawn,
  validate: values,
  normalize: { negations: (n) => ({ source: negations(n), value: null }) },
  reduce: Object.fromEntries(
    STRATEGIES.map((strategy) => [
      `negations, strategy ${strategy}`,
      (n) => ({ source: negations(n), value: { strategy } }),
    ]),
  ),
};
