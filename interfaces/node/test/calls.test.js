import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Worker } from "node:worker_threads";

import { ClosedError, InvalidError, Ledger, PlaceError, RefusedError, regression, replay, verify } from "turnledger";

import { entries, PACKAGE, scratch, withGoal } from "./support.js";

test("a receipt has native times and durations", async () => {
  const [ledger, at] = [await withGoal(), new Date("2027-03-02T09:00:00.250Z")];
  const receipt = await ledger.send("turn.admit", { goal: "g", turn: "t", reserve: { tokens: 5n }, ttl: 90_500, at });
  const deadline = new Date(at.getTime() + 90_500);
  assert.deepEqual([receipt.seq, receipt.at, receipt.replayed], [4, at, false]);
  assert.deepEqual(receipt.result, { turn: "t", deadline, assessment: false });
  assert.deepEqual([receipt.events[0].type, receipt.events[0].deadline], ["turn.admitted", deadline]);
  await ledger.send("policy.set", { turn_ttl: "1h30m5ms" });
  assert.equal((await ledger.view("policy")).turn_ttl, 5_400_005);
  assert.equal("settlement" in (await ledger.view("turn", { goal: "g", turn: "t" })), false);

  await ledger.send("goal.open", { goal: "l", objective: "Tune", kind: "loop", loop: { direction: "min", deadline: at.toISOString().replace("2027", "2028"), baseline: 1e300 } });
  const [{ command }] = await entries(ledger, 6);
  assert.deepEqual([command.loop.deadline.getUTCFullYear(), command.loop.baseline], [2028, 1e300]);
});

test("a refusal is thrown with its code, what to do next, and when", async () => {
  const ledger = await withGoal();
  await ledger.send("budget.set", { budget: "hourly", unit: "turns", limit: 1, window: "1h", all_goals: true });
  await ledger.turn("g", { reserve: { tokens: 1 } }, () => undefined);
  const refused = ledger.send("turn.admit", { goal: "g", reserve: { tokens: 1 } });
  await assert.rejects(refused, RefusedError);
  await assert.rejects(refused, { code: "budget_exhausted", next: /^Try again/, retry_at: new Date(3_600_000), seq: 7 });
  await assert.rejects(ledger.view("card", { goal: "nothing" }), { name: "RefusedError", code: "not_found" });
});

test("bad input names its field, and records nothing", async () => {
  const [ledger, circular] = [await withGoal(), []];
  circular.push(circular);
  for (const [fields, message] of [
    [{ ttl: "25h" }, /ttl: must be at most 24h/],
    [{ ttl: -1 }, /ttl: must be a duration/],
    [{ ttl: NaN }, /ttl: must be a finite number/],
    [{ at: new Date("never") }, /at: is an invalid Date/],
    [{ reserve: { tokens: 2 ** 53 } }, /reserve: tokens: is past 2\^53/],
    [{ reserve: { tokens: 2n ** 53n } }, /reserve.tokens: /],
    [{ reserve: Promise.resolve({ tokens: 1 }) }, /reserve: cannot be a Promise/],
    [{ capabilities: circular }, /nested too deeply/],
    [{ todo: () => "t" }, /todo: cannot be a function/],
    [{ todo: "\ud800" }, /todo: /],
    [{ reserv: {} }, /reserv/],
  ]) {
    await assert.rejects(ledger.send("turn.admit", { goal: "g", ...fields }), { name: "InvalidError", message });
  }
  await assert.rejects(ledger.send("constructor"), InvalidError);
  assert.equal((await ledger.head()).seq, 3);
});

test("text and names stay as they were given", async () => {
  const [ledger, objective] = [await withGoal(), 'é 🦀 "\\", 18446744073709551616, \\'];
  const labels = JSON.parse('{"__proto__": "1", "at": "1970-01-01T00:00:00Z", "op": "tick"}');
  await ledger.send("goal.open", { goal: "h", objective });
  await ledger.send("turn.admit", { goal: "h", turn: "t", labels: new Map(Object.entries(labels)) });
  assert.equal((await ledger.view("card", { goal: "h" })).objective, objective);
  assert.deepEqual((await ledger.view("turn", { goal: "h", turn: "t" })).labels, labels);
});

test("a total is a number while that is exact, and then a bigint", async () => {
  const [ledger, totals] = [await withGoal(), []];
  for (const nano of [Number.MAX_SAFE_INTEGER, 2]) {
    await ledger.turn("g", { reserve: { tokens: 1 } }, (turn) => turn.report({ usage: { nano } }));
    totals.push((await ledger.view("settlements")).totals.nano);
  }
  assert.deepEqual(totals, [2 ** 53 - 1, 2n ** 53n + 1n]);
});

test("a preview writes nothing, and a batch returns its refusals", async () => {
  const ledger = await withGoal();
  assert.equal((await ledger.preview("goal.stop", { goal: "g" })).status, "stopped");
  const open = { op: "goal.open", goal: "h", objective: "Ship it" };
  await assert.rejects(ledger.batch([open, { op: "goal.stop" }]), { name: "InvalidError", message: /command 1/ });
  const [opened, refused] = await ledger.batch([open, { op: "goal.stop", goal: "h", by: "agent:a" }]);
  assert.deepEqual([opened.seq, opened.result.status, refused.code], [4, "active", "forbidden"]);
});

test("only init makes a ledger, and closing answers earlier calls first", async () => {
  const folder = join(scratch(), "ledger");
  await assert.rejects(Ledger.open(folder), { name: "PlaceError", code: "no_ledger" });
  const ledger = await Ledger.init(folder, { by: "host:h", clock: "manual" });
  const [ticked] = await Promise.all([ledger.send("tick", { at: new Date(5) }), ledger[Symbol.asyncDispose]()]);
  assert.deepEqual(ticked.at, new Date(5));
  await assert.rejects(ledger.actingAs("host:other").send("tick"), ClosedError);
});

test("a subscription follows the journal, and ends with its signal or the ledger", async () => {
  const ledger = await withGoal();
  await ledger.batch([...Array(600).fill({ op: "tick" }), { op: "goal.stop", goal: "g", by: "agent:a" }]);
  const all = await entries(ledger, 1);
  assert.deepEqual(all.map(({ seq }) => seq), Array.from({ length: 604 }, (_, index) => index + 1));
  assert.deepEqual([all[2].command.op, all[2].result.status, all[603].refusal.code], ["goal.open", "active", "forbidden"]);

  const following = ledger.subscribe(605);
  const [{ value }] = await Promise.all([following.next(), sleep(150).then(() => ledger.send("tick"))]);
  assert.equal(value.seq, 605);
  await assert.rejects(ledger.subscribe(606, { signal: AbortSignal.timeout(20) }).next(), { name: "TimeoutError" });
  const [{ done }] = await Promise.all([following.next(), ledger.close()]);
  assert.ok(done);
});

test("the wait on the agenda ends on a change or at its timeout", async () => {
  const ledger = await withGoal();
  const known = await ledger.view("agenda");
  assert.deepEqual(await ledger.waitForAgenda(known, { timeout: 20 }), known);
  const [changed] = await Promise.all([ledger.waitForAgenda(known), sleep(150).then(() => ledger.send("goal.stop", { goal: "g" }))]);
  assert.deepEqual(changed.runnable, []);
});

test("replay and the regression kit", async () => {
  const [ledger, folder] = [await withGoal(), scratch()];
  const [exported, baseline] = [join(folder, "export.jsonl"), join(folder, "baseline.jsonl")];
  assert.deepEqual(await ledger.export(exported), await ledger.head());
  assert.deepEqual([(await replay(ledger)).ok, (await verify(exported)).records], [true, 3]);
  assert.equal((await regression.trace(exported)).steps.find((step) => step.goal).set["card.status"], "active");
  await regression.record(exported, baseline);
  await assert.rejects(ledger.export(baseline), { name: "PlaceError", message: /exists/ });
  await regression.record(ledger, baseline, { replace: true });
  assert.ok((await regression.compare(ledger, baseline, { strict: true })).ok);
  writeFileSync(baseline, readFileSync(baseline, "utf8").replace('"active"', '"stopped"'));
  assert.equal((await regression.compare(exported, baseline)).differences[0].field, "card.status");

  const frozen = await Ledger.open(exported, { by: "host:h" });
  const [sent, seen] = await Promise.allSettled([frozen.send("tick"), frozen.view("card", { goal: "g" })]);
  assert.ok(sent.reason instanceof PlaceError && seen.value.status === "active");
  await frozen.close();
});

test("the loop runs while the owner is frozen", async (t) => {
  const folder = scratch();
  const script = `globalThis.ledger = await (await import("turnledger")).Ledger.init(process.argv[1]); console.log(); process.stdin.resume()`;
  const owner = spawn(process.execPath, ["--input-type=module", "-e", script, folder], { cwd: PACKAGE });
  t.after(() => owner.kill("SIGKILL"));
  await once(owner.stdout, "data");
  const ledger = await Ledger.open(folder, { by: "host:h" });
  owner.kill("SIGSTOP");
  while (!execFileSync("ps", ["-o", "stat=", "-p", owner.pid], { encoding: "utf8" }).includes("T")) await sleep(5);
  const calls = [ledger.send("tick"), ledger.view("goals"), ledger.head()];
  assert.equal(await Promise.race([...calls, sleep(200, "the loop ran")]), "the loop ran");
  owner.kill("SIGKILL");
  assert.equal((await Promise.all(calls))[0].seq, 2);
  await ledger.close();
});

test("worker threads share a folder, and one may be terminated as it waits", async () => {
  const folder = scratch();
  const ledger = await withGoal(folder);
  const script = `import(${JSON.stringify(import.meta.resolve("turnledger"))}).then(async ({ Ledger }) => {
    const ledger = await Ledger.open(${JSON.stringify(folder)}, { by: "host:worker" });
    require("node:worker_threads").parentPort.postMessage((await ledger.send("tick")).seq);
    await ledger.subscribe(100).next();
  })`;
  const worker = new Worker(script, { eval: true });
  assert.deepEqual(await once(worker, "message"), [4]);
  await worker.terminate();
  assert.equal((await ledger.send("tick")).seq, 5);
  await ledger.close();
});
