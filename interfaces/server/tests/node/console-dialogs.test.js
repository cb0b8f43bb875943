// A dialog sends what it showed, when it was told to, and at no other time.

import assert from "node:assert/strict";

import puppeteer from "puppeteer-core";

import { FIREFOX } from "./browser.js";
import { open, test } from "./console.js";
import { oneGoal } from "./ledgers.js";
import { Site } from "./support.js";

const goal = "g";

test("a limit is what was typed or an error, and changes no other term", async (t) => {
  const budget = { op: "budget.set", budget: "cap", unit: "usd_micros" };
  const { site, page, button, dialog, confirm } = await open(t, (site) =>
    site.apply({ ...budget, limit: 500_000_000, all_goals: true }),
  );
  const balance = () => site.view("budget", { budget: "cap" });
  await button("Change").click();
  await dialog.waitFor();
  for (const text of ["12,50", "1.250,00", "1e30", "0.0000001", "99999999999", "-5"]) {
    await dialog.getByRole("textbox").fill(text);
    await button("Set limit").click();
    await dialog.getByText("Write dollars as 12.50").waitFor();
  }
  await confirm("Cancel");
  assert.equal(balance().limit, 500_000_000);

  await button("Change").click();
  await dialog.waitFor();
  site.apply({ ...budget, limit: 500_000_000, all_goals: false });
  await page.keyboard.type("600000");
  await dialog.getByText("That is $600,000.00.").waitFor();
  await confirm("Set limit");
  assert.deepEqual([balance().limit, balance().all_goals], [600_000_000_000, false]);
});

// Playwright drives only its own build of Firefox.
test(
  "Firefox reads a limit the same way",
  async (t) => {
    const site = new Site(t);
    site.apply({ op: "budget.set", budget: "cap", unit: "usd_micros", limit: 500_000_000 });
    const firefox = await puppeteer.launch({ browser: "firefox", executablePath: FIREFOX, timeout: 120_000 });
    t.after(() => firefox.close());
    const page = await firefox.newPage();
    await page.goto((await site.serve()).console);
    for (const [typed, said] of [
      ["12,50", "Write dollars as"],
      ["600000", "Set limit: done"],
    ]) {
      await page.locator("button[data-key=Change]").click();
      await page.waitForSelector("dialog[open]");
      await page.keyboard.type(`${typed}\n`);
      await page.waitForFunction((said) => document.body.innerText.includes(said), {}, said);
      await page.keyboard.press("Escape");
    }
    assert.equal(site.view("budget", { budget: "cap" }).limit, 600_000_000_000);
  },
  !FIREFOX && "firefox is not on PATH",
);

test("Enter twice, Back and Cancel stop nothing, and a Stop on its way cannot be called off", async (t) => {
  const { site, page, panel, button, dialog, status } = await open(t, oneGoal);
  await panel("Goals").getByRole("link").click();
  await button("Stop").press("Enter");
  await dialog.waitFor();
  await page.keyboard.press("Enter");
  await page.goBack();
  await dialog.waitFor({ state: "detached" });
  assert.equal(site.view("card", { goal }).status, "active");

  await page.goForward();
  const sent = new Promise((resolve) => page.route("**/v1/commands", resolve, { times: 1 }));
  await button("Stop").click();
  await button("Stop", dialog).click();
  const slow = await sent;
  await page.keyboard.press("Escape");
  await page.keyboard.press("Escape");
  assert.deepEqual([await dialog.count(), await button("Cancel").count()], [1, 0]);
  await slow.continue();
  await status("stopped");
  await page.waitForFunction(() => document.activeElement.matches(".title"));
});

test("a command whose reply was lost is recorded once", async (t) => {
  const { site, page, button, dialog, confirm } = await open(t, (site) => {
    oneGoal(site);
    site.apply({ op: "todo.add", goal, todo: "ship", class: "user_gate", text: "Ship" });
  });
  await page.route("**/v1/commands", (route) => route.fetch().then(() => route.abort()), { times: 1 });
  await button("Approve").click();
  await button("Approve", dialog).click();
  await dialog.getByText("Trying again is safe").waitFor();
  await confirm("Approve");
  assert.equal(site.view("history", { goal }).records.length, 3);
});

test("Confirm and Resume say what else they bring about, and a long dialog opens at its top", async (t) => {
  const claim = { goal, claim: "c" };
  const { button, dialog, confirm, visit } = await open(
    t,
    (site) => {
      oneGoal(site);
      site.apply(
        { op: "completion.claim", by: "agent:a", ...claim, summary: "Done" },
        { op: "audit.start", by: "auditor:x", ...claim },
        { op: "hold.place", goal, kind: "user", reason: "Wait. ".repeat(300) },
        { op: "audit.verdict", by: "auditor:x", ...claim, attempt: 1, verdict: "approved", report: "Good" },
        { op: "contract.propose", goal, proposal: "p", objective: "One" },
        { op: "contract.propose", goal, proposal: "q", objective: "Another" },
      );
    },
    { viewport: { width: 360, height: 600 } },
  );
  await visit(goal);
  await button("Review").first().click();
  await dialog.getByText("It voids the saved approval of claim c").waitFor();
  await dialog.getByText("voids the others: p, q").waitFor();
  await confirm("Cancel");
  await button("Resume").click();
  await dialog.getByText("may complete the Goal for good").waitFor();
  assert.ok(await dialog.evaluate((it) => it.scrollTop === 0 && it.scrollHeight > it.clientHeight));
});

test("an owner opens a Goal, stops its Run, sees what that landed, and cancels a broken wait", async (t) => {
  const { site, page, panel, button, dialog, confirm, visit } = await open(t, () => {});
  await button("New Goal").click();
  await dialog.getByLabel("Name").fill("two words");
  await dialog.getByLabel("Objective").fill("Ship it");
  await dialog.getByLabel("Criteria").fill("Tests pass\n\nDocs say so\n");
  await button("Open", dialog).click();
  await dialog.getByText(/^Name must/).waitFor();
  await dialog.getByLabel("Name").fill(goal);
  await confirm("Open");
  assert.deepEqual(site.view("card", { goal }).criteria, ["Tests pass", "Docs say so"]);

  site.apply(
    { op: "run.start", goal, run: "r", workspace: "w", steps: 3, budgets: { tokens: 900 } },
    { op: "act.record", goal, run: "r", act: "a", kind: "push", outcome: "succeeded", summary: "Pushed the fix" },
    { op: "todo.add", goal, todo: "first", text: "First" },
    { op: "todo.add", goal, todo: "then", text: "Then" },
    { op: "todo.defer", goal, todo: "then", resume_when: "todo_done:first", reason: "Order" },
    { op: "todo.cancel", goal, todo: "first", reason: "Not needed" },
  );
  await visit(goal);
  await button("Cancel Todo").click();
  await dialog.getByLabel("Reason").fill("Nor this");
  await confirm("Cancel Todo");
  assert.equal(site.view("todo", { goal, todo: "then" }).status, "cancelled");

  await button("Stop Run").click();
  await confirm("Stop Run");
  await button("Continue").click();
  await dialog.getByText("Pushed the fix").waitFor();
  await confirm("Continue");
  await panel("Evidence").getByText("Pushed the fix").waitFor();

  site.apply({ op: "run.stop", goal, run: "r-2", reason: "no_progress" });
  await page.getByRole("link", { name: "Overview" }).first().click();
  await panel("Needs you").getByText("has stopped: no progress").waitFor();
  await button("Start Run").click();
  await confirm("Start Run");
  const { state, steps, budgets } = site.view("card", { goal }).run;
  assert.deepEqual([state, steps, budgets[0].limit], ["running", 3, 900]);
});

test("a hold's reasons keep their authors, its answer reaches the briefing, and an approval shows its act", async (t) => {
  const hold = (by, reason) => ({ op: "hold.place", by, goal, kind: "permission", reason });
  const act = { kind: "push", summary: "Push v2 to main" };
  const { site, panel, button, dialog, confirm, visit } = await open(t, (site) => {
    oneGoal(site);
    site.apply(
      { op: "todo.add", goal, todo: "ok", class: "user_action", text: "May it ship?", act },
      { op: "todo.add", goal, todo: "ship", text: "Ship", after: ["ok"] },
      hold("agent:a", "May I restart it?"),
      hold("agent:b", "May I drop it?"),
    );
  });
  await visit(goal);
  await panel("Todos").getByText("comes after ok").waitFor();
  await button("Resume").click();
  await dialog.getByText("agent:b: May I drop it?").waitFor();
  await dialog.getByLabel("Your answer").fill("Restart it, and drop nothing");
  await confirm("Resume");
  assert.match(site.view("briefing", { goal }).text, /Restart it, and drop nothing/);
  await button("Mark done").click();
  await dialog.getByText("This approves one push: Push v2 to main").waitFor();
});
