// The console, driven in Chromium as an owner drives it.

import assert from "node:assert/strict";

import { open, test } from "./console.js";
import { busyDay, oneGoal, thousandGoals } from "./ledgers.js";
import { lacksPostgres, startPostgres } from "./support.js";

test("an owner sees a held Goal, resumes it, continues a Run, and watches a card change", async (t) => {
  const { site, page, panel, button, dialog, confirm, visit, status } = await open(t, busyDay);
  const held = panel("Needs you")
    .getByRole("listitem")
    .filter({ hasText: "The deploy key for the docs site has expired" });
  await button("Resume", held).click();
  await dialog.getByText("Renew the deploy key").waitFor();
  await confirm("Resume");
  await held.waitFor({ state: "detached" });
  assert.equal(site.view("card", { goal: "api-docs" }).status, "active");

  await visit("flaky-tests");
  await button("Continue").click();
  await confirm("Continue");
  await panel("Evidence").getByText("night-2 in main is going").waitFor();
  assert.equal(await button("Continue").count(), 0);

  await panel("Timeline").getByText("Opened the Goal").click();
  await button("Pause").focus();
  site.apply({
    op: "turn.admit",
    by: "agent:a",
    goal: "flaky-tests",
    turn: "t",
    reserve: { tokens: 900, usd_micros: 1 },
  });
  await panel("Evidence").getByText("Turn t of agent:a").waitFor();
  await panel("Budgets").getByText("900 reserved").waitFor();
  assert.equal(await page.evaluate(() => document.activeElement.textContent), "Pause");
  assert.ok(await panel("Timeline").getByText('"op": "goal.open"').isVisible());
  site.apply({ op: "hold.place", by: "agent:a", goal: "flaky-tests", kind: "decision", reason: "Which test first?" });
  await status("paused");
});

test("Continue is offered only where the ledger offers it", async (t) => {
  const run = (goal, reason) => [
    { op: "goal.open", goal, objective: "Work" },
    { op: "run.start", goal, run: "r", workspace: goal },
    { op: "run.stop", goal, run: "r", reason },
  ];
  const { site, panel, button } = await open(t, (site) =>
    site.apply(...run("verdict", "failed"), ...run("cut-off", "interrupted")),
  );
  const needs = panel("Needs you").getByRole("listitem");
  assert.deepEqual(
    [await needs.count(), await button("Continue").count(), await button("Continue", needs.last()).count()],
    [2, 1, 1],
  );
  site.apply(
    { op: "goal.open", goal: "other", objective: "Work" },
    { op: "run.start", goal: "other", run: "r", workspace: "cut-off" },
  );
  await button("Continue").waitFor({ state: "detached" });
});

test("gates, amendments and limits are decided on what was shown", async (t) => {
  const { site, page, panel, button, dialog, confirm, visit, status } = await open(t, busyDay);
  const goal = "billing";
  await visit(goal);
  await panel("Criteria").getByText("Grant read access to the invoice archive").waitFor();
  await button("Review").click();
  await dialog.waitFor();
  const [old, proposed] = await Promise.all(["Now: revision 1", "Proposed"].map((name) => panel(name).boundingBox()));
  assert.ok(old.y === proposed.y && old.x < proposed.x);
  assert.deepEqual(await dialog.locator("del").allTextContents(), ["The old tables are dropped"]);
  await confirm("Confirm");
  await panel("Criteria").getByText("revision 2").waitFor();

  await button("Approve").click();
  await dialog.waitFor();
  site.apply({ op: "todo.edit", goal, todo: "deploy", text: "Drop the database", validator: "make check" });
  await button("Approve", dialog).click();
  await dialog.getByText("Drop the database").waitFor();
  assert.equal(site.view("todo", { goal, todo: "deploy" }).status, "open");
  await dialog.getByLabel("I ran this validator").check();
  await confirm("Approve");
  assert.equal(site.view("todo", { goal, todo: "deploy" }).status, "done");

  site.apply({ op: "todo.add", goal, todo: "drop", class: "user_gate", text: "Drop the old tables" });
  await button("Reject", page.getByRole("listitem").filter({ hasText: "Drop the old tables" })).click();
  await dialog.getByLabel("Reason").fill("Not yet");
  await confirm("Reject");
  await status("paused");
  await button("Resume").click();
  await dialog.waitFor();
  site.apply({ op: "hold.place", by: "agent:a", goal, kind: "permission", reason: "May I?" });
  await button("Resume", dialog).click();
  await dialog.getByText("This changed while it was open").waitFor();
  await confirm("Cancel");
  assert.deepEqual(site.view("card", { goal }).holds, ["decision", "permission"]);

  await button("Change").click();
  await dialog.getByLabel("New limit, in dollars").fill("25.5");
  await confirm("Set limit");
  const { limit, resets, all_goals } = site.view("budget", { budget: "daily-spend" });
  assert.deepEqual([limit, resets, all_goals], [25_500_000, "day", true]);
});

test("it works by keyboard alone: open a Goal, pause it, look back, and stop it", async (t) => {
  const { site, page, button, dialog, status } = await open(t, oneGoal);
  async function reach(target, key = "Tab") {
    for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses += 1) {
      assert.ok(presses < 30, `${target} cannot be reached`);
      await page.keyboard.press(key);
    }
  }
  const press = (target, key) => reach(target, key).then(() => page.keyboard.press("Enter"));
  await press(page.getByRole("link", { name: "g", exact: true }).last());
  await press(button("Pause"));
  await dialog.waitFor();
  await page.keyboard.type("Lunch\n");
  await status("paused");
  await reach(page.getByRole("slider"));
  await page.keyboard.press("ArrowLeft");
  await status("active");
  assert.equal(await page.locator(".title button").count(), 0);
  await page.waitForURL(/as_of=2/);
  await page.keyboard.press("Home");
  await page.getByText("Nothing here as of #1").waitFor();
  await page.keyboard.press("End");
  await press(button("Stop"), "Shift+Tab");
  await press(button("Stop", dialog));
  await status("stopped");
  assert.deepEqual(
    [site.view("card", { goal: "g", as_of: 3 }).hold_reasons, await page.locator(".title button").count()],
    [["Lunch"], 0],
  );
});

test("among 1,000 Goals, one is found by name, by status and by what it needs", async (t) => {
  const { page, panel, button } = await open(t, thousandGoals);
  const goals = panel("Goals").getByRole("listitem");
  assert.equal(await goals.count(), 25);
  await page.getByRole("img", { name: "monthly has spent 5,995,000 tokens since Mar 2, 09:00" }).waitFor();
  await button("Gates 100").click();
  await panel("Needs you").getByRole("link", { name: "goal-7", exact: true }).waitFor();
  await button("Paused 100").click();
  await page.getByLabel("Find a Goal").fill("service 99");
  await button("Paused 1").waitFor();
  assert.match(await goals.innerText(), /^goal-993/);
});

test("a chart draws the debits of the present period, less those that were voided", async (t) => {
  const turn = (id, at, tokens) => [
    { op: "turn.admit", goal: "g", turn: id, reserve: { tokens }, at },
    { op: "turn.writeback", goal: "g", turn: id, outcome: "progress", usage: { tokens } },
  ];
  const { page } = await open(t, (site) =>
    site.apply(
      { op: "budget.set", budget: "b", unit: "tokens", limit: 100, resets: "month", utc_offset: "+09:00" },
      { op: "goal.open", goal: "g", objective: "Work", budgets: ["b"] },
      ...turn("january", "2026-01-31T14:59:00Z", 90),
      ...turn("first", "2026-01-31T15:00:00Z", 20),
      ...turn("void", "2026-01-31T16:00:00Z", 5),
      ...turn("second", "2026-01-31T17:00:00Z", 30),
      { op: "debit.void", goal: "g", turn: "void", reason: "Refunded", at: "2026-01-31T19:00:00Z" },
    ),
  );
  assert.equal(
    await page.locator(".trace").getAttribute("d"),
    "M0 100H0.00V80.00H25.00V80.00H50.00V50.00H100.00V50.00H100",
  );
});

test("the page shows the views' sentences, with users' text isolated and money exact", async (t) => {
  const goal = "g";
  const turn = { by: "agent:a", goal, turn: "t" };
  const { panel, visit } = await open(t, (site) =>
    site.apply(
      { op: "budget.set", budget: "cap", unit: "usd_micros", limit: 1_000_000 },
      { op: "goal.open", goal, objective: "Work", budgets: ["cap"] },
      { op: "turn.admit", ...turn, reserve: { usd_micros: 500_000 } },
      { op: "turn.writeback", ...turn, outcome: "progress", usage: { usd_micros: 996_000 } },
      { op: "todo.add", goal, todo: "ship", class: "user_gate", text: "שלום deploy" },
      { op: "goal.stop", goal },
    ),
  );
  await visit(goal);
  await panel("Timeline").getByText("Admitted Turn t, reserving 1 turn, $0.50 until it is settled.").waitFor();
  await panel("Timeline").locator("bdi", { hasText: "שלום deploy" }).waitFor();
  await panel("Budgets").getByText("$0.996 of $1.00").waitFor();
  await panel("Todos").getByText("left unfinished when the Goal closed").waitFor();
  assert.equal(await panel("Needs you").count(), 0);
});

test(
  "on PostgreSQL it acts, follows other processes and looks back",
  async (t) => {
    const { site, page, button, confirm, visit, status } = await open(t, (site) => {
      Object.assign(site.options.env, { TURNLEDGER: startPostgres(t), TURNLEDGER_TOKENS: "tokens" });
      site.json("init");
      oneGoal(site);
    });
    await visit("g");
    await button("Pause").click();
    await confirm("Pause");
    await status("paused");
    site.apply({ op: "goal.resume", goal: "g" });
    await status("active");
    await page.getByRole("slider").press("ArrowLeft");
    await status("paused");
  },
  lacksPostgres,
);
