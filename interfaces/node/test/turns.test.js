// What is charged in each case is decided natively, and the Python tests go through those. These cover this syntax.
import assert from "node:assert/strict";
import { test } from "node:test";

import { InvalidError, Ledger, replay } from "turnledger";

import { entries, scratch, withGoal } from "./support.js";

const reserve = { tokens: 100 };

test("a Turn is charged what its body reports, and gives what the body returns", async () => {
  const turn = await (await withGoal()).turn("g", { reserve, labels: { a: "1" } }, async (turn) => {
    turn.report({ usage: { tokens: 5 } });
    assert.equal((await turn.extend({ tokens: 50 })).reserve.tokens, 150);
    turn.report({ usage: { tokens: 7 }, labels: { b: "2" } });
    return turn;
  });
  const { outcome, debits, labels } = turn.settled;
  assert.deepEqual([outcome, debits, labels], ["progress", { tokens: 12, turns: 1 }, { a: "1", b: "2" }]);
});

test("a body that throws is charged its reservation, unless it has reported", async () => {
  const ledger = await withGoal();
  const fail = () => Promise.reject(new RangeError("hunter2"));
  for (const [name, body, thrown, tokens, estimated] of [
    ["silent", fail, RangeError, 100, true],
    ["reported", (turn) => fail(turn.report({ usage: { tokens: 5 } })), RangeError, 5, false],
    ["garbled", (turn) => [5, NaN].forEach((tokens) => turn.report({ usage: { tokens } })), InvalidError, 100, true],
  ]) {
    await assert.rejects(ledger.turn("g", { turn: name, reserve }, body), thrown);
    const settled = await ledger.view("turn", { goal: "g", turn: name });
    assert.deepEqual([settled.outcome, settled.debits.tokens, settled.estimated], ["no_progress", tokens, estimated]);
  }
  assert.equal((await entries(ledger, 5))[0].command.summary, "The body threw RangeError.");
});

test("a Turn is kept alive, and its body can learn of a hold", async () => {
  const ledger = await withGoal();
  await ledger.turn("g", { reserve, ttl: 60 }, async (turn) => {
    const { value } = await ledger.subscribe(7).next();
    assert.deepEqual(value.command, { op: "turn.extend", goal: "g", turn: turn.id, ttl: 60 });
    await turn.check();
    await ledger.send("hold.place", { goal: "g", kind: "user", reason: "Lunch" });
    await assert.rejects(turn.check(), { code: "held" });
  });
});

test("a body runs once", async () => {
  const folder = scratch();
  const [ledger, other] = [await withGoal(folder), await Ledger.open(folder, { by: "owner:me" })];
  const rule = (ledger) => ledger.turn("g", { key: "k", reserve }, assert.fail).catch((error) => error.facts.rule);
  await ledger.turn("g", { key: "k", reserve }, async () => {
    assert.deepEqual([await rule(ledger), await rule(other)], ["turn_running", "turn_running"]);
  });
  assert.equal(await rule(other), "no_longer_live");
  await Promise.all([other.close(), ledger.close()]);
});

test("many workers keep exact totals", async () => {
  const folder = scratch();
  const ledger = await withGoal(folder);
  const work = async (_, number) => {
    for (let left = 10; left > 0; left--) {
      await ledger.turn("g", { by: `agent:${number}`, reserve }, (turn) => turn.report({ usage: { tokens: 7 } }));
    }
  };
  await Promise.all(Array.from({ length: 64 }, work));
  assert.deepEqual((await ledger.view("settlements")).totals, { tokens: 4480, turns: 640 });
  await ledger.close();
  assert.ok((await replay(folder)).ok);
});

const server = process.env.TURNLEDGER_TEST_POSTGRES;
const skip = !server && process.env.TURNLEDGER_NO_SKIP !== "1" && "it needs a server's URL, as TURNLEDGER_TEST_POSTGRES";

test("two hosts share a ledger in PostgreSQL", { skip }, async () => {
  assert.ok(server, "TURNLEDGER_TEST_POSTGRES is not set");
  const url = `${server}?ledger=node_${process.pid}_${Date.now()}`;
  const hosts = [await withGoal(url), await Ledger.open(url, { by: "host:other" })];
  await Promise.all(hosts.map((host) => host.turn("g", { reserve }, (turn) => turn.report({ usage: { tokens: 7 } }))));
  assert.equal((await hosts[1].view("budget", { budget: "tokens" })).spent, 14);
  await Promise.all(hosts.map((host) => host.close()));
  assert.equal((await replay(url)).records, 7);
});

test("usd means dollars, and what an aborted body reported is an estimate", async () => {
  const ledger = await withGoal();
  await ledger.send("budget.set", { budget: "cap", unit: "usd", limit: "20", all_goals: true });
  const aborted = ledger.turn("g", { reserve: { usd: "0.50", tokens: 9 } }, (turn) => {
    for (const usd of [0.1, "0.2"]) turn.report({ usage: { usd } });
    AbortSignal.abort().throwIfAborted();
  });
  await assert.rejects(aborted, { name: "AbortError" });
  assert.equal((await ledger.view("budget", { budget: "cap" })).available, 19_700_000);
  assert.deepEqual((await ledger.view("settlements")).estimated, { tokens: 9, usd_micros: 300_000 });
});

test("a call is charged its answer, nothing if it is rejected, and otherwise its reservation", async () => {
  const request = { model: "m", max_tokens: 400, messages: [] };
  const answer = { id: "msg_1", usage: { input_tokens: 5, output_tokens: 7 } };
  const options = { prices: ["m=0/10"] };
  const turn = await (await withGoal()).turn("g", { free: ["tokens"] }, async (turn) => {
    assert.equal(await turn.call(request, () => answer, options), answer);
    for (const status of [429, 504]) {
      await assert.rejects(turn.call(request, () => Promise.reject(Object.assign(new Error(), { status })), options), { status });
    }
    await assert.rejects(turn.call(request, assert.fail), InvalidError);
    return turn;
  });
  assert.deepEqual([turn.settled.calls, turn.settled.call_debits.usd_micros], [3, 4070]);
});
