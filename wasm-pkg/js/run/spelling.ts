// Finds a name that the host has misspelt, where a made-up answer or a vaguer error would hide it.
import { toJson } from "../boundary.js";
import { misuse } from "../error.js";
import type { Needs } from "../shapes.js";
import { nearestName } from "../wasm.js";
import { toolNamed } from "./options.js";
import type { Host, RunOptions } from "./types.js";

/** The most names in a message, and the most that are searched for near misses. */
const [SHOWN, SEARCHED] = [10, 100];

/**
 * Refuses a host that lacks something, and has an unknown name that seems to be meant for it.
 * Unknown names alone are fine, since one host may serve many programs.
 */
export function checkSpelling(host: Host<object>, needs: Needs) {
  const { agents, tools, secrets, others } = needs;
  const scripted = host.model?.scripted;
  if (scripted && !agents.every((name) => scripted.has(name))) {
    const [stray] = strays([...scripted], [...agents, ...others]);
    if (stray !== undefined) {
      const near = nearestName(stray, toJson(agents));
      const remedy = near ? `did you mean \`${near}\`?` : `choose from ${listed(agents)}`;
      throw unknown(`the mock has replies for \`${stray}\`, which is no agent here; ${remedy}`);
    }
  }
  if (host.tools && !tools.every((name) => toolNamed(host, name))) {
    const lacking = tools.filter((name) => !toolNamed(host, name));
    refuseNearMiss("tool", lacking, strays(Reflect.ownKeys(host.tools), [...tools, ...others]));
  }
  const { grant } = host as RunOptions;
  if (grant) {
    const poses = (name: string) =>
      toolNamed(host, name) && grant.split(/\P{XIDC}/u).includes(name);
    const impostor = agents.find(poses);
    if (impostor)
      throw misuse(`in the grant: \`${impostor}\` is an agent here, and not the host's tool`);
  }
  if (host.secrets) {
    const given = Object.keys(host.secrets);
    refuseNearMiss("secret", strays(secrets, given), strays(given, secrets));
  }
}

function strays(names: (string | symbol)[], known: string[]): string[] {
  const set = new Set(known);
  return names.filter((name): name is string => typeof name === "string" && !set.has(name));
}

function refuseNearMiss(what: string, lacking: string[], given: string[]) {
  for (const name of lacking.slice(0, SEARCHED)) {
    const near = nearestName(name, toJson(given));
    if (near) throw unknown(`the program has no ${what} \`${near}\`; did you mean \`${name}\`?`);
  }
}

function listed(names: string[]): string {
  return names.slice(0, SHOWN).join(", ") + (names.length > SHOWN ? ", …" : "");
}

function unknown(message: string): Error {
  return Object.assign(misuse(message), { code: "unknown_name" });
}
