// A value loses the fields that its type does not name. Nothing may be judged, shown or lost by them.
import assert from "node:assert/strict";
import { test } from "node:test";
import { check, compile, memoryStore } from "redexa";

const REMOVE = "tool remove: { id: Int } | { path: Str } -> Unit";
const ONLY_TMP = 'allow(remove(path: "tmp/*"))';

test("a grant judges the argument that the tool would get", async () => {
  const program = compile(`${REMOVE}\nflow main(x: { id: Int, path: Str }) = remove(x)`);
  const host = { tools: { remove: assert.fail }, grant: ONLY_TMP };
  assert.equal((await program.run({ id: 1, path: "tmp/a" }, host)).error.kind, "denied");
});

test("a verdict rests on no field that may be dropped", () => {
  const verdict = (head, argument) =>
    check(`${head}\nflow main(n: Int) ~ ${ONLY_TMP} = remove(${argument})`).policies[0].verdict;
  assert.equal(verdict(REMOVE, '{ id: 1, path: "tmp/a" }'), "residual");
  assert.equal(verdict(REMOVE, '{ id: n, path: "tmp/a" }'), "residual");
  assert.equal(verdict(REMOVE, '{ path: "tmp/a" }'), "proved");
  const both = "tool remove: { id: Int, path: Str } | { all: Bool, path: Str } -> Unit";
  assert.equal(verdict(both, '{ id: n, path: "tmp/a" }'), "proved");
});

test("an approver is shown what the action will get", async () => {
  for (const body of ["remove(approve(wide))", "(approve >> remove)(wide)"]) {
    const program = compile(`tool remove: { id: Int } -> Unit
      flow main(id: Int) = let wide = { id: id, dry_run: true } in ${body}`);
    const seen = [];
    const { status } = await program.run(1, {
      grant: "approve >> remove",
      approve: ({ value }) => seen.push(value) > 0,
      tools: { remove: (argument) => seen.push(argument) },
    });
    assert.deepEqual([status, ...seen], ["done", { id: 1 }, { id: 1 }]);
  }
});

test("an approval that names no action covers the part that an action gets", async () => {
  const program = compile(`tool remove: { id: Int } -> Unit
    flow main(id: Int) = let ok = approve({ id: id, why: "old" }) in remove(ok)`);
  const host = { grant: "approve >> remove", approve: () => true, tools: { remove() {} } };
  assert.equal((await program.run(1, host)).status, "done");
});

test("a union keeps the fields of its fuller member", async () => {
  const mail = { to: "a", cc: ["b"] };
  for (const type of [
    "{ to: Str, cc: [Str] } | { to: Str }",
    "{ to: Str } | { to: Str, cc: [Str] }",
  ]) {
    const program = compile(`type Mail = ${type}
      tool send: Mail -> Mail
      agent copy: Mail -> Mail
      flow main(mail: Mail) = (mail.to, send(copy(mail)))`);
    const host = { model: ({ messages }) => messages.at(-1).content, tools: { send: (it) => it } };
    assert.deepEqual((await program.run({ ...mail, bcc: 1 }, host)).value, ["a", mail]);
    assert.deepEqual((await program.run({ to: "a" }, host)).value, ["a", { to: "a" }]);
  }
});

test("a run that names fewer fields leaves a store's entries whole", async () => {
  const store = memoryStore();
  const run = (type, body) =>
    compile(`memory users: ${type}\nflow main(x: Str) = ${body}`).run("x", { store });
  const full = "{ name: Str, email: Str }";
  await run(full, 'users.set("a", { name: "Ann", email: "a@b" })');
  const narrow = await run(
    "{ name: Str }",
    'users.set("b", { name: x }); users.get("a", { name: x })',
  );
  assert.deepEqual(narrow.value, { name: "Ann" });
  assert.deepEqual(narrow.store.users[0].value, { name: "Ann", email: "a@b" });
});
