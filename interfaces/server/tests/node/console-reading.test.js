// Finding things in the console, and reading them rightly.

import assert from "node:assert/strict";

import { open, test } from "./console.js";
import { oneGoal, paidTurn } from "./ledgers.js";

const goal = "g";

test("a search finds closed Goals and words apart, and Back returns to the same place", async (t) => {
  const goals = Array.from({ length: 25 }, (_, n) => ({ op: "goal.open", goal: `g${n}`, objective: "Work" }));
  const { page, panel } = await open(t, (site) =>
    site.apply(
      { op: "goal.open", goal: "old", objective: "Move invoices to the new Schema" },
      { op: "goal.stop", goal: "old" },
      ...goals,
    ),
  );
  const link = panel("Goals").getByRole("link", { name: "g1", exact: true });
  await link.focus();
  const top = await page.evaluate(() => scrollY);
  await page.keyboard.press("Enter");
  await panel("Timeline").waitFor();
  await page.goBack();
  await link.waitFor();
  assert.ok(top > 0);
  assert.deepEqual(await page.evaluate(() => [scrollY, document.activeElement.textContent]), [top, "g1"]);
  await page.getByLabel("Find a Goal").fill("schema invoices");
  await link.waitFor({ state: "detached" });
  assert.deepEqual(await panel("Goals").getByRole("link").allTextContents(), ["old"]);
});

test("on a phone a long Todo unfolds, Hebrew starts at the right, and the slider shows the time", async (t) => {
  const { page, panel, visit } = await open(
    t,
    (site) =>
      site.apply(
        { op: "goal.open", goal, objective: "שלום deploy עולם", at: "2026-03-02T09:00:00Z" },
        { op: "todo.add", goal, todo: "long", text: "Line\n".repeat(9).trim() },
      ),
    { viewport: { width: 360, height: 700 } },
  );
  await visit(goal);
  const [first, last] = await page.locator(".objective").evaluate(({ firstChild: text }) =>
    [0, text.length - 1].map((index) => {
      const letter = new Range();
      letter.setStart(text, index);
      letter.setEnd(text, index + 1);
      return letter.getBoundingClientRect().x;
    }),
  );
  assert.ok(first > last);
  const todo = panel("Todos").getByText("Line");
  const isCut = () => todo.evaluate((it) => it.scrollHeight > it.clientHeight);
  assert.ok(await isCut());
  await todo.click();
  assert.ok(!(await isCut()));
  assert.ok(await page.locator("footer").getByText("Mar 2, 09:00").isVisible());
});

test("Turns and the timeline give the present cost, and an unfolded receipt stays", async (t) => {
  const { site, page, panel, button, visit } = await open(t, (site) => {
    oneGoal(site);
    site.apply(
      ...paidTurn({ goal, turn: "fixed" }, { usd_micros: 550_000 }),
      { op: "debit.correct", goal, turn: "fixed", usage: { usd_micros: 400_000 }, reason: "The invoice" },
      ...paidTurn({ goal, turn: "void" }, { usd_micros: 70_000 }),
      { op: "debit.void", goal, turn: "void", reason: "Refunded" },
      { op: "turn.admit", goal, turn: "open", reserve: { usd_micros: 90_000 } },
    );
  });
  await visit(goal);
  const costs = await panel("Turns").locator(".cost").allInnerTexts();
  assert.deepEqual(
    costs.map((text) => text.split(/\s+/).slice(-2).join(" ")),
    ["$0.09 reserved", "$0.07 voided", "$0.40 corrected"],
  );
  const rows = panel("Timeline").getByRole("listitem");
  assert.match(await rows.filter({ hasText: "for 1 turn, $0.55" }).innerText(), /Now:\s+1 turn · \$0\.40/);

  await panel("Timeline").getByText("Opened the Goal").click();
  site.apply(...Array.from({ length: 20 }, (_, n) => ({ op: "todo.add", goal, todo: `t${n}`, text: `Step ${n}` })));
  await panel("Timeline").getByText("Added Todo t19").waitFor();
  assert.ok(await panel("Timeline").getByText('"op": "goal.open"').isVisible());
  await button("Charges").click();
  await page.getByLabel("Find a record").fill("invoice corrected");
  await page.waitForFunction(() => document.querySelectorAll("[data-goal] > li").length === 1);
  assert.match(await rows.innerText(), /Corrected the charge for Turn fixed/);
});

test("a budget that stops work is shown before fuller ones", async (t) => {
  const budget = (budget, unit, limit) => ({ op: "budget.set", budget, unit, limit, all_goals: true });
  const { panel, visit } = await open(t, (site) => {
    oneGoal(site);
    site.apply(...["a", "b", "c", "d"].map((id) => budget(id, "turns", 2)), budget("low", "tokens", 100));
    site.apply(...paidTurn({ goal, turn: "t" }, { tokens: 1 }));
    site.run("turn", "admit", "--goal", goal, "--reserve", "tokens=500");
  });
  assert.equal(await panel("Budgets").locator("h3").first().innerText(), "low");
  await visit(goal);
  assert.equal(await panel("Budgets").locator("h3").first().innerText(), "low");
});

test("a rolling budget's chart moves on when one debit leaves as another comes", async (t) => {
  const turn = (turn, at) => paidTurn({ goal, turn }, { tokens: 10 }, { at });
  const { site, page } = await open(t, (site) => {
    oneGoal(site);
    site.apply({ op: "budget.set", budget: "b", unit: "tokens", limit: 100, window: "1h", all_goals: true });
    site.apply(...turn("first", "2026-03-02T09:00:00Z"));
  });
  await page.getByRole("img", { name: "since Mar 2, 09:00" }).waitFor();
  site.apply(...turn("second", "2026-03-02T10:30:00Z"));
  await page.getByRole("img", { name: "since Mar 2, 10:30" }).waitFor();
});
