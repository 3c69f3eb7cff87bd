// The λ tools, from text to text.
import assert from "node:assert/strict";
import * as redexa from "redexa";
import { print, terms } from "../terms.mjs";

function job(name, toNormalForm) {
  const { term, value } = terms[name];
  const text = print(term);
  assert(redexa.alphaEqual(toNormalForm(text), String(value)), "wrong result");
  return () => toNormalForm(text);
}

export const normalize = (name) => job(name, redexa.normalize);

export const counted = (name) =>
  job(name, (text) => redexa.reduce(text, { strategy: "normal", fuel: 1e7 }).term);
