// Cuts the site's fonts down to the characters and weights that it uses.
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import subsetFont from "subset-font";

const range = (from, to) =>
  String.fromCodePoint(...Array.from({ length: to - from + 1 }, (_, at) => from + at));

/** Any other character is drawn in one of the system's fonts. */
const CHARACTERS = {
  latin: `${range(0x20, 0x7e)}${range(0xa0, 0xff)}–—‘’“”…‹›•`,
  greek: `${range(0x3b1, 0x3c9)}ΓΩ`,
};

/** Writes the fonts and their licences into a folder. */
export async function writeFonts(folder) {
  for (const font of ["inter", "jetbrains-mono"]) {
    const source = `node_modules/@fontsource-variable/${font}`;
    copyFileSync(`${source}/LICENSE`, join(folder, `${font}-LICENSE.txt`));
    for (const [script, characters] of Object.entries(CHARACTERS)) {
      const whole = readFileSync(`${source}/files/${font}-${script}-wght-normal.woff2`);
      const subset = await subsetFont(whole, characters, {
        targetFormat: "woff2",
        variationAxes: { wght: { min: 400, max: 700 } },
        // The page turns ligatures off.
        keepFeatures: ["kern", "tnum"],
      });
      writeFileSync(join(folder, `${font}-${script}.woff2`), subset);
    }
  }
}
