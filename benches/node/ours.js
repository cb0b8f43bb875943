// `node ours.js TASKS FOLDER COMMANDS` prints the seconds that the commands took. It is the work of ../python/ours.py.
import assert from "node:assert/strict";

import { Ledger } from "turnledger";

const WARM_UP = 1280;
const [tasks, folder, commands] = [Number(process.argv[2]), process.argv[3], Number(process.argv[4])];

async function work(agent, turns) {
  for (let left = turns; left > 0; left--) {
    const { turn } = (await agent.send("turn.admit", { goal: "g", reserve: { tokens: 8000 } })).result;
    await agent.send("turn.writeback", { goal: "g", turn, outcome: "progress", usage: { tokens: 5200 } });
  }
}

async function timed(ledger, count) {
  const began = performance.now();
  await Promise.all(Array.from({ length: tasks }, (_, number) => work(ledger.actingAs(`agent:${number}`), count / 2 / tasks)));
  return (performance.now() - began) / 1000;
}

const ledger = await Ledger.init(folder, { by: "owner:bench" });
await ledger.send("budget.set", { budget: "tokens", unit: "tokens", limit: 10 ** 15 });
await ledger.send("goal.open", { goal: "g", objective: "Measure", budgets: ["tokens"] });
await timed(ledger, WARM_UP);
const seconds = await timed(ledger, commands);
await ledger.close();

const reopened = await Ledger.open(folder);
assert.equal((await reopened.view("budget", { budget: "tokens" })).spent, ((WARM_UP + commands) / 2) * 5200);
assert.equal((await reopened.head()).seq, 3 + WARM_UP + commands);
await reopened.close();
console.log(seconds);
