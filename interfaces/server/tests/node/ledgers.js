// Ledgers to look at. Each function fills a site that has a manual clock.

import { readFileSync } from "node:fs";
import { join } from "node:path";

import { ROOT } from "./support.js";

export function oneGoal(site) {
  site.apply({ op: "goal.open", goal: "g", objective: "Ship it" });
}

/** The commands of a Turn that uses all that it reserves. */
export function paidTurn(turn, usage, admission = {}) {
  return [
    { op: "turn.admit", ...turn, reserve: usage, ...admission },
    { op: "turn.writeback", ...turn, outcome: "progress", usage },
  ];
}

/** The fixtures' day of work, and then one of each thing that can await an owner. */
export function busyDay(site) {
  site.run("apply", join(ROOT, "fixtures/day/day.jsonl"));
  const lastTime = JSON.parse(readFileSync(join(ROOT, "fixtures/day/day.jsonl"), "utf8").trim().split("\n").at(-1)).at;
  const by = "agent:coder";
  const criteria = [
    "Invoices are stored in the new schema",
    "Last year's invoices are migrated",
    "The old tables are dropped",
  ];
  site.apply(
    {
      op: "goal.open",
      goal: "billing",
      objective: "Move invoices to the new schema",
      kind: "project",
      criteria,
      at: lastTime,
    },
    { op: "todo.add", by, goal: "billing", todo: "schema", text: "Write the migration" },
    {
      op: "todo.add",
      by,
      goal: "billing",
      todo: "deploy",
      class: "user_gate",
      text: "Run the migration on production",
    },
    {
      op: "requirement.block",
      by,
      goal: "billing",
      criterion: 2,
      kind: "external",
      reason: "The archive refuses our credentials",
      owner: "the data team",
      next_action: "Grant read access to the invoice archive",
      summary: "No access to the archive",
      expected_result: "The export job lists last year's files",
      why_blocked: "Only the data team can change its policy",
    },
    {
      op: "contract.propose",
      by,
      goal: "billing",
      proposal: "keep-tables",
      objective: "Move invoices and refunds to the new schema",
      criteria: [...criteria.slice(0, 2), "The old tables are kept, read only, for 90 days"],
    },
    { op: "goal.open", goal: "flaky-tests", objective: "Find and fix the flaky tests in CI" },
    { op: "run.start", goal: "flaky-tests", run: "night", workspace: "main", steps: 20, budgets: { tokens: 400000 } },
    { op: "run.stop", goal: "flaky-tests", run: "night", reason: "provider_credit" },
  );
}

/** `goal-0` to `goal-999`, each with a Turn. One in ten is held, and one in ten has a gate. */
export function thousandGoals(site) {
  const requests = [
    {
      op: "budget.set",
      budget: "monthly",
      unit: "tokens",
      limit: 9_000_000,
      resets: "month",
      all_goals: true,
      at: "2026-03-02T09:00:00Z",
    },
  ];
  for (let number = 0; number < 1000; number += 1) {
    const [goal, by, at] = [
      `goal-${number}`,
      "agent:coder",
      new Date(Date.UTC(2026, 2, 2, 9, number * 10)).toISOString(),
    ];
    requests.push(
      { op: "goal.open", goal, objective: `Upgrade service ${number} to the new runtime`, at },
      { op: "turn.admit", by, goal, turn: "t", reserve: { tokens: 12000 } },
      { op: "turn.writeback", by, goal, turn: "t", outcome: "progress", usage: { tokens: 1000 + number * 10 } },
    );
    if (number % 10 === 3)
      requests.push({ op: "hold.place", by, goal, kind: "permission", reason: `May I restart service ${number}?` });
    if (number % 10 === 7)
      requests.push({ op: "todo.add", by, goal, todo: "ship", class: "user_gate", text: "Deploy to production" });
  }
  site.apply(...requests);
}

/** Two customers of one Goal. The second Turn is on February 28 in UTC, and on March 1 in Tokyo. */
export function service(site) {
  const turn = (turn, at, customer, model, usd_micros) =>
    paidTurn({ goal: "chat", turn }, { usd_micros }, { at, labels: { customer, model } });
  const plan = { unit: "usd_micros", limit: 6_000_000, resets: "month", each: ["label:customer"], warn_at: 20 };
  const [admission, bill] = turn("guessed", "2026-03-03T02:00:00Z", '=1+"1"', "small", 4000);
  site.apply(
    { op: "budget.set", budget: "plan", ...plan },
    { op: "goal.open", goal: "chat", objective: "Answer customers", budgets: ["plan"] },
    ...turn("a", "2026-02-10T12:00:00Z", "acme", "large", 1),
    ...turn("b", "2026-02-28T16:00:00Z", "acme", "large", 4_000_000),
    { op: "debit.correct", goal: "chat", turn: "a", usage: { usd_micros: 7_000_000 }, reason: "The invoice" },
    ...turn("c", "2026-03-03T01:00:00Z", "acme", "small", 1_500_000),
    admission,
    { ...bill, usage: "unknown" },
  );
}

/** 100,000 Goals, and as many accounts, of which 2,000 have had a Turn in the last 20 days. */
export function crowd(site) {
  site.apply({
    op: "budget.set",
    budget: "plan",
    unit: "usd_micros",
    limit: 5_000_000,
    resets: "month",
    each: ["label:customer"],
    all_goals: true,
  });
  for (let first = 0; first < 100_000; first += 10_000) {
    const numbers = Array.from({ length: 10_000 }, (_, index) => first + index);
    site.apply(
      ...numbers.flatMap((number) => {
        const [goal, customer] = [`goal-${number}`, `customer-${number}`];
        const at = new Date(Date.UTC(2026, 2, 1) + number * 17_000).toISOString();
        const labels = { customer, model: number % 3 ? "small" : "large" };
        return [
          { op: "goal.open", goal, objective: `Serve ${customer}`, at },
          { op: "budget.set", budget: "plan", unit: "usd_micros", limit: 6_000_000, of: [customer] },
          ...(number % 50
            ? []
            : paidTurn({ goal, turn: "t" }, { usd_micros: 10_000 * (1 + ((number * number) % 587)) }, { labels })),
        ];
      }),
    );
  }
}
