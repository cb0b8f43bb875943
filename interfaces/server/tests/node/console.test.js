// The console, driven in Chromium as an owner drives it.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { after, test as anyTest } from "node:test";

import { CHROMIUM, launch, signIn } from "./browser.js";
import { busyDay, thousandGoals } from "./ledgers.js";
import { Site } from "./support.js";

const skip = !CHROMIUM && process.env.TURNLEDGER_NO_SKIP !== "1" && "chromium is not on PATH";
const test = (name, body) => anyTest(name, { skip }, body);
const browser = skip ? null : await launch();
after(() => browser?.close());

/** Opens the link that `serve` prints. Any script error, breach of the page's policy or request to elsewhere fails the test. */
async function open(t, fill, options = {}) {
  const [context, faults] = [await browser.newContext({ timezoneId: "UTC", ...options }), []];
  const site = new Site(t, "--clock", "manual");
  t.after(() => context.close().then(() => assert.deepEqual(faults, [])));
  fill(site);
  const [server, page] = [await site.serve(), await context.newPage()];
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => /Content.Security.Policy/i.test(message.text()) && faults.push(message.text()));
  page.on("request", (request) => request.url().startsWith(server.url) || faults.push(request.url()));
  await page.goto(server.console);
  const panel = (name) => page.getByRole("region", { name, exact: true });
  await panel("Goals").waitFor();
  const button = (name, within = page) => within.getByRole("button", { name, exact: true });
  const dialog = page.getByRole("dialog");
  const confirm = (name) => button(name, dialog).click().then(() => dialog.waitFor({ state: "detached" }));
  const visit = (goal) => page.goto(`${server.url}/#${new URLSearchParams({ goal })}`).then(() => page.locator("h1", { hasText: goal }).waitFor());
  const status = (word) => page.locator(".title .pill", { hasText: word }).waitFor();
  return { site, server, page, panel, button, dialog, confirm, visit, status };
}

const oneGoal = (site) => site.apply({ op: "goal.open", goal: "g", objective: "Ship it" });

test("an owner sees a held Goal, resumes it, continues a Run, and watches a card change", async (t) => {
  const { site, page, panel, button, dialog, confirm, visit, status } = await open(t, busyDay);
  const held = panel("Needs you").getByRole("listitem").filter({ hasText: "The deploy key for the docs site has expired" });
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

  await panel("Timeline").getByText("Goal opened").click();
  await button("Pause").focus();
  site.apply({ op: "turn.admit", by: "agent:a", goal: "flaky-tests", turn: "t", reserve: { tokens: 900, usd_micros: 1 } });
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
  const { site, panel, button } = await open(t, (site) => site.apply(...run("verdict", "failed"), ...run("cut-off", "interrupted")));
  const needs = panel("Needs you").getByRole("listitem");
  assert.deepEqual([await needs.count(), await button("Continue").count(), await button("Continue", needs.last()).count()], [2, 1, 1]);
  site.apply({ op: "goal.open", goal: "other", objective: "Work" }, { op: "run.start", goal: "other", run: "r", workspace: "cut-off" });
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
  await dialog.getByRole("alert").getByText(/revision/).waitFor();
  await confirm("Cancel");
  await button("Approve").click();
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
  await dialog.getByText("Its holds have changed").waitFor();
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
  await press(page.getByRole("link", { name: "g", exact: true }));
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
  assert.deepEqual([site.view("card", { goal: "g", as_of: 3 }).hold_reasons, await page.locator(".title button").count()], [["Lunch"], 0]);
});

test("markup in any text or id stays text, and fits a phone", async (t) => {
  const mark = (name) => `<img/src=x/onerror=alert(1)>"'&amp;</p><i>${name}`;
  const [goal, by, long] = [mark("#?=%goal"), `agent:${mark("agent")}`, "w".repeat(400)];
  const blocker = ["reason", "owner", "next_action", "summary", "expected_result", "why_blocked"];
  const { page, panel, button, dialog, confirm, visit } = await open(t, (site) => site.apply(
    { op: "budget.set", budget: mark("budget"), unit: "tokens", limit: 9, all_goals: true },
    { op: "goal.open", goal, kind: "project", objective: `${mark("objective")} ${long}`, criteria: [mark("criterion"), "abc\u202edef"] },
    { op: "run.start", goal, run: mark("run"), workspace: mark("workspace") },
    { op: "turn.admit", by, goal, turn: mark("turn"), reserve: { tokens: 1 } },
    { op: "turn.writeback", by, goal, turn: mark("turn"), outcome: "progress", summary: mark("writeback"), usage: { tokens: 1 } },
    { op: "todo.add", by, goal, todo: mark("todo"), class: "user_gate", text: `${mark("gate")} ${long}` },
    { op: "requirement.block", by, goal, criterion: 1, kind: "external", ...Object.fromEntries(blocker.map((name) => [name, mark(name)])) },
    { op: "contract.propose", by, goal, proposal: mark("proposal"), criteria: [mark("proposed")] },
    { op: "hold.place", by, goal, kind: "decision", reason: mark("hold"), next: mark("next") },
  ), { viewport: { width: 360, height: 700 }, colorScheme: "dark" });
  async function shows(within, ...names) {
    const text = await within.innerText();
    assert.deepEqual(names.filter((name) => !text.includes(mark(name))), []);
    assert.equal(await page.locator("i, img:not(.brand img)").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
  await shows(page.locator("main"), "#?=%goal", "objective", "budget", "gate", "hold");
  await panel("Needs you").getByRole("link").first().click();
  await visit(goal);
  await panel("Timeline").getByText("Goal opened").click();
  await shows(page.locator("main"), "criterion", "agent", "run", "workspace", "turn", "writeback", "todo", "proposal", "next", ...blocker);
  await panel("Criteria").getByText("abc\\u{202e}def").waitFor();
  for (const [name, shown] of [["Review", "proposed"], ["Approve", "gate"], ["Resume", "hold"], ["Change", "budget"]]) {
    await button(name).click();
    await shows(dialog, shown);
    await confirm("Cancel");
  }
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
  const { page } = await open(t, (site) => site.apply(
    { op: "budget.set", budget: "b", unit: "tokens", limit: 100, resets: "month", utc_offset: "+09:00" },
    { op: "goal.open", goal: "g", objective: "Work", budgets: ["b"] },
    ...turn("january", "2026-01-31T14:59:00Z", 90),
    ...turn("first", "2026-01-31T15:00:00Z", 20),
    ...turn("void", "2026-01-31T16:00:00Z", 5),
    ...turn("second", "2026-01-31T17:00:00Z", 30),
    { op: "debit.void", goal: "g", turn: "void", reason: "Refunded", at: "2026-01-31T19:00:00Z" },
  ));
  assert.equal(await page.locator(".trace").getAttribute("d"), "M0 100H0.00V80.00H25.00V80.00H50.00V50.00H100.00V50.00H100");
});

test("the link works once, a reader has no buttons, and a revoked token or a lost server shows", async (t) => {
  const { site, server, page, panel } = await open(t, busyDay);
  assert.ok(!page.url().includes("link"));
  const other = await browser.newPage();
  t.after(() => other.close());
  await other.goto(server.console);
  await other.getByText("This link was used already").waitFor();
  await signIn(other, server.url, site.token("reader:r"));
  assert.deepEqual(await other.locator("main .buttons button").allTextContents(), ["Review"]);
  site.json("token", "revoke", "reader:r");
  await other.getByText("You were signed out").waitFor();

  await page.reload();
  await panel("Goals").waitFor();
  await server.stop();
  await page.locator("[data-stale*='does not answer']").waitFor();
  assert.ok(!(await page.getByText("Live", { exact: true }).isVisible()));
});

test("another site's page can neither read, act nor frame through the owner's browser", async (t) => {
  const { site, server, page } = await open(t, oneGoal);
  const elsewhere = createServer((_, response) => response.setHeader("content-type", "text/html").end(`<iframe src="${server.url}"></iframe>`));
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  t.after(() => elsewhere.close().closeAllConnections());
  const visitor = await page.context().newPage();
  await visitor.goto(`http://127.0.0.1:${elsewhere.address().port}`);
  const outcomes = await visitor.evaluate(async ([url, token]) => {
    const stop = { method: "POST", body: '{"op":"goal.stop","goal":"g"}', credentials: "include" };
    const tries = [
      fetch(`${url}/v1/views/goals`, { credentials: "include" }),
      fetch(`${url}/v1/commands`, { ...stop, mode: "no-cors" }),
      fetch(`${url}/v1/commands`, { ...stop, headers: { authorization: `Bearer ${token}` } }),
    ];
    return (await Promise.allSettled(tries)).map(({ status }) => status);
  }, [server.url, site.token("owner:ada")]);
  assert.deepEqual(outcomes, ["rejected", "rejected", "rejected"]);
  assert.equal(await visitor.frames()[1].locator("#app").count(), 0);
  assert.equal(site.view("card", { goal: "g" }).status, "active");
});
