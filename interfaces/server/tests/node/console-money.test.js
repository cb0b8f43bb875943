// Spending, budgets and accounts, as an owner and as one customer see them.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";

import { browser, open, test } from "./console.js";
import { oneGoal, paidTurn, service } from "./ledgers.js";

const cells = async (panel) =>
  (await panel.locator("tbody tr").allInnerTexts()).map((row) => row.split(/\s+/).join(" ").trim());

test("spending is told by range and breakdown in the browser's zone, with estimates apart, and saved as CSV", async (t) => {
  const { page, panel, button } = await open(t, service, { timezoneId: "Asia/Tokyo" });
  await panel("Spent today").getByText("$1.504").waitFor();
  await page.getByRole("link", { name: "Spending" }).click();
  await panel("Total").getByText("$5.504").waitFor();
  await panel("Total").getByText("$0.004 of it is an estimate").waitFor();
  await page.getByRole("img", { name: "Most: $4.00, Mar 1, 2026" }).waitFor();
  await button("Customer").click();
  await button("acme").waitFor();
  assert.deepEqual(await cells(panel("Breakdown")), ["acme 2 $5.50", '=1+"1" 1 $0.004 $0.004']);
  const [download] = await Promise.all([page.waitForEvent("download"), button("Save as CSV").click()]);
  assert.deepEqual(readFileSync(await download.path(), "utf8").split("\r\n"), [
    '\ufeff"customer","count","turns","estimated_turns","usd","estimated_usd"',
    '"acme",2,2,0,5.50,0.00',
    `"'=1+""1""",1,1,0,0.004,0.004`,
    "",
  ]);

  await button("acme").click();
  await button("Customer acme ×").waitFor();
  await button("Model").click();
  await button("small").waitFor();
  assert.deepEqual(await cells(panel("Breakdown")), ["large 1 $4.00", "small 1 $1.50"]);
  await button("Last month").click();
  await panel("Total").getByText("$7.00", { exact: true }).waitFor();
  await page.getByLabel("Last day").fill("2026-02-09");
  await page.getByText("Nothing was spent").waitFor();
});

test("a warning leads to an account, which shows its periods and takes credit", async (t) => {
  const { site, page, panel, button, dialog, confirm } = await open(t, service);
  await panel("Warnings").getByRole("link", { name: "plan · acme" }).click();
  await panel("Periods").waitFor();
  assert.match((await cells(panel("Periods"))).at(-1), /^Feb 1 – 28, 2026 \$6.00 \$11.00 \$5.00 over$/);
  await button("Add credit").click();
  await dialog.getByLabel("Credit, in dollars").fill("10");
  await confirm("Add credit");
  assert.equal(site.view("budget", { budget: "plan", of: ["acme"] }).granted, 10_000_000);
  await page.getByRole("link", { name: "All accounts" }).click();
  await panel("Accounts").getByText("2 in use").waitFor();
  await panel("Accounts").getByLabel("Customer").fill("unused");
  await button("Open").click();
  await panel("Now").getByText("$6.00 left").waitFor();
});

test("a customer's token opens on its own spending, and shows nobody else's", async (t) => {
  const { site, server } = await open(t, service);
  const page = await browser.newPage({ timezoneId: "UTC" });
  t.after(() => page.close());
  await page.goto(server.url);
  await page.getByLabel("Token").fill(site.json("token", "create", "reader:acme", "--labels", "customer=acme").token);
  await page.keyboard.press("Enter");
  await page.getByText("Turns and calls: 1").waitFor();
  assert.doesNotMatch(await page.locator("#app").innerText(), /0\.004|=1|Overview/);
  await page.getByRole("link", { name: "plan · acme" }).click();
  await page.getByText("$5.00 over").waitFor();
});

test("the overview says that nothing caps a Goal, and an owner adds a budget, binds it and raises it", async (t) => {
  const { site, page, panel, button, dialog, confirm } = await open(t, oneGoal);
  await panel("Warnings").getByText("no budget caps").waitFor();
  await button("Add budget", panel("Budgets")).click();
  await dialog.getByLabel("Name").fill("daily");
  await dialog.getByLabel("Limit", { exact: true }).fill("2");
  await dialog.getByLabel("The limit is for").selectOption("goal");
  await dialog.getByLabel("It binds every Goal").uncheck();
  await confirm("Add");
  await panel("Warnings").getByText("binds nothing").waitFor();
  await button("Add budget", panel("Warnings")).click();
  await confirm("Add");
  await panel("Warnings").waitFor({ state: "detached" });

  site.apply(...paidTurn({ goal: "g", turn: "t" }, { usd_micros: 2_000_000 }));
  await button("Raise limit").click();
  await dialog.getByText("daily · g").waitFor();
  await page.keyboard.type("3");
  await confirm("Set limit");
  await page.getByText("Nothing needs you").waitFor();
  assert.equal(site.view("budget", { budget: "daily" }).limit, 2_000_000);
});

test("a Turn shows what its calls cost", async (t) => {
  const { panel, visit } = await open(t, (site) => {
    oneGoal(site);
    site.apply(
      { op: "turn.admit", goal: "g", turn: "t" },
      { op: "turn.admit", goal: "g", turn: "c", within: "t", reserve: { usd_micros: 900_000 } },
      { op: "turn.spend", goal: "g", turn: "c", usage: { usd_micros: 250_000 } },
    );
  });
  await visit("g");
  await panel("Turns").getByText("call in t, paid").waitFor();
  await panel("Turns").getByText("and 1 call: $0.25").waitFor();
});
