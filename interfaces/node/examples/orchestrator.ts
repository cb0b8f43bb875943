// An orchestrator with three workers, a gate that only the owner opens, and an auditor. The model is a fake.
//
// Nobody calls anybody else: each role sleeps on the agenda, and acts when it lists something for them.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import { Ledger, RefusedError, type Agenda } from "turnledger";

const goal = "release";
const WORKERS = ["agent:ash", "agent:birch", "agent:cedar"];
const PUBLISHER = "agent:publisher";
const PARTS = ["parser", "printer", "manual", "changelog"];

async function fakeModel(prompt: string): Promise<{ text: string; tokens: number }> {
  await sleep(20);
  return { text: `Done: ${prompt}`, tokens: 1200 };
}

async function plan(owner: Ledger): Promise<void> {
  const outcomes = await owner.batch([
    { op: "budget.set", budget: "release", unit: "tokens", limit: 50_000 },
    { op: "goal.open", goal, objective: "Release 1.0", criteria: ["It is published"], budgets: ["release"], leases: "hard" },
    ...PARTS.map((todo) => ({ op: "todo.add", goal, todo, text: `Write the ${todo}`, excluded: [PUBLISHER] }) as const),
    { op: "todo.add", goal, todo: "publish", text: "Publish the release", assignee: PUBLISHER },
    { op: "todo.add", goal, todo: "go-ahead", text: "May it be published?", class: "user_gate", blocks: PUBLISHER },
  ]);
  for (const outcome of outcomes) if (outcome instanceof RefusedError) throw outcome;
}

/** Calls `act` at each change of the agenda, until the Goal is completed. */
async function onAgenda(ledger: Ledger, agent: string | undefined, act: (agenda: Agenda) => Promise<void>): Promise<void> {
  let agenda = await ledger.view("agenda", { agent });
  while ((await ledger.view("card", { goal })).status !== "completed") {
    await act(agenda).catch((error: unknown) => {
      // The agenda is advice, and another worker may have been quicker.
      if (!(error instanceof RefusedError && error.code === "nothing_to_run")) throw error;
    });
    agenda = await ledger.waitForAgenda(agenda, { agent, timeout: "1s" });
  }
}

function work(ledger: Ledger, agent: string): Promise<void> {
  const worker = ledger.actingAs(agent);
  return onAgenda(ledger, agent, async ({ runnable: [item] }) => {
    if (item?.todo === undefined) return;
    await worker.turn(goal, { pick: true, reserve: { tokens: 4000 }, ttl: "1m" }, async (turn) => {
      const { todo, epoch } = turn.admission;
      if (todo === undefined) return turn.report({ outcome: "no_progress", usage: { tokens: 0 } });
      const { text, tokens } = await fakeModel((await worker.view("todo", { goal, todo })).text);
      turn.report({ usage: { tokens }, summary: text });
      await worker.send("todo.complete", { goal, todo, epoch, evidence: [text] });
      console.log(`${agent}: ${text}`);
    });
  });
}

/** Stands in for a person, who approves once every part is written. */
function approve(owner: Ledger): Promise<void> {
  return onAgenda(owner, undefined, async ({ needs_owner }) => {
    const gate = needs_owner.find(({ kind }) => kind === "gate");
    const parts = await Promise.all(PARTS.map((todo) => owner.view("todo", { goal, todo })));
    if (gate === undefined || parts.some(({ status }) => status !== "done")) return;
    console.log(`The owner approves: ${gate.text}`);
    await owner.send("todo.complete", { goal, todo: gate.id, evidence: ["Read every part"] });
  });
}

function claim(host: Ledger): Promise<void> {
  return onAgenda(host, undefined, async ({ runnable: [item] }) => {
    if (item?.action === "claim") await host.send("completion.claim", { goal, claim: "done", summary: "1.0 is out" });
  });
}

function audit(auditor: Ledger): Promise<void> {
  return onAgenda(auditor, undefined, async ({ audits: [item] }) => {
    if (item?.claim === undefined) return;
    const { attempt } = (await auditor.send("audit.start", { goal, claim: item.claim })).result;
    // A real auditor reads the view `claim` here, and checks the work for itself.
    const { text } = await fakeModel("Install the release");
    await auditor.send("audit.verdict", { goal, claim: item.claim, attempt, verdict: "approved", report: text });
    console.log(`The auditor agrees: ${text}`);
  });
}

const folder = await mkdtemp(join(tmpdir(), "turnledger-"));
const ledger = await Ledger.init(folder, { by: "owner:me" });
try {
  await plan(ledger);
  const workers = [...WORKERS, PUBLISHER].map((agent) => work(ledger, agent));
  await Promise.all([...workers, approve(ledger), claim(ledger.actingAs("host:main")), audit(ledger.actingAs("auditor:review"))]);
  const [{ status }, { count, totals }] = await Promise.all([ledger.view("card", { goal }), ledger.view("settlements")]);
  console.log(`The Goal is ${status}: ${count} Turns, ${totals.tokens} tokens.`);
} finally {
  await ledger.close();
  await rm(folder, { recursive: true });
}
