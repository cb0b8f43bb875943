// What the console must withstand: agents' text, other sites, and the loss of its token or its server.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";

import { signIn } from "./browser.js";
import { browser, open, test } from "./console.js";
import { busyDay, oneGoal } from "./ledgers.js";

test("markup in any text or id stays text, and fits a phone", async (t) => {
  const mark = (name) => `<img/src=x/onerror=alert(1)>"'&amp;</p><i>${name}`;
  const [goal, by, long] = [mark("#?=%goal"), `agent:${mark("agent")}`, "w".repeat(400)];
  const blocker = ["reason", "owner", "next_action", "summary", "expected_result", "why_blocked"];
  const { page, panel, button, dialog, confirm, visit } = await open(
    t,
    (site) =>
      site.apply(
        { op: "budget.set", budget: mark("budget"), unit: "tokens", limit: 9, all_goals: true },
        {
          op: "goal.open",
          goal,
          kind: "project",
          objective: `${mark("objective")} ${long}`,
          criteria: [mark("criterion"), "abc\u202edef"],
        },
        { op: "run.start", goal, run: mark("run"), workspace: mark("workspace") },
        { op: "turn.admit", by, goal, turn: mark("turn"), reserve: { tokens: 1 } },
        {
          op: "turn.writeback",
          by,
          goal,
          turn: mark("turn"),
          outcome: "progress",
          summary: mark("writeback"),
          usage: { tokens: 1 },
        },
        { op: "todo.add", by, goal, todo: mark("todo"), class: "user_gate", text: `${mark("gate")} ${long}` },
        {
          op: "requirement.block",
          by,
          goal,
          criterion: 1,
          kind: "external",
          ...Object.fromEntries(blocker.map((name) => [name, mark(name)])),
        },
        { op: "contract.propose", by, goal, proposal: mark("proposal"), criteria: [mark("proposed")] },
        { op: "hold.place", by, goal, kind: "decision", reason: mark("hold"), next: mark("next") },
      ),
    { viewport: { width: 360, height: 700 }, colorScheme: "dark" },
  );
  async function shows(within, ...names) {
    const text = await within.innerText();
    assert.deepEqual(
      names.filter((name) => !text.includes(mark(name))),
      [],
    );
    assert.equal(await page.locator("i, img:not(.brand img)").count(), 0);
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
  }
  await shows(page.locator("main"), "#?=%goal", "objective", "budget", "gate", "hold");
  await panel("Needs you").getByRole("link").first().click();
  await visit(goal);
  await panel("Timeline").getByText("Opened the Goal").click();
  await shows(
    page.locator("main"),
    "criterion",
    "agent",
    "run",
    "workspace",
    "turn",
    "writeback",
    "todo",
    "proposal",
    "next",
    ...blocker,
  );
  await panel("Criteria").getByText("abc\\u{202e}def").waitFor();
  for (const [name, shown] of [
    ["Review", "proposed"],
    ["Approve", "gate"],
    ["Resume", "hold"],
    ["Change", "budget"],
  ]) {
    await button(name).click();
    await shows(dialog, shown);
    await confirm("Cancel");
  }
});

test("the link works once, a reader has no buttons, and a revoked token or a lost server shows, until it is back", async (t) => {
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
  await site.serve("--listen", new URL(server.url).host);
  await page.getByText("Live", { exact: true }).waitFor();
});

test("a stalled connection does not pass for live", async (t) => {
  const { server, page } = await open(t, oneGoal);
  process.kill(server.pid, "SIGSTOP");
  await page
    .locator("[data-stale*='out of date']")
    .waitFor({ timeout: 30_000 })
    .finally(() => process.kill(server.pid, "SIGCONT"));
  await page.getByText("Live", { exact: true }).waitFor();
});

test("another site's page can neither read, act nor frame through the owner's browser", async (t) => {
  const { site, server, page } = await open(t, oneGoal);
  const elsewhere = createServer((_, response) =>
    response.setHeader("content-type", "text/html").end(`<iframe src="${server.url}"></iframe>`),
  );
  await once(elsewhere.listen(0, "127.0.0.1"), "listening");
  t.after(() => elsewhere.close().closeAllConnections());
  const visitor = await page.context().newPage();
  await visitor.goto(`http://127.0.0.1:${elsewhere.address().port}`);
  const outcomes = await visitor.evaluate(
    async ([url, token]) => {
      const stop = { method: "POST", body: '{"op":"goal.stop","goal":"g"}', credentials: "include" };
      const tries = [
        fetch(`${url}/v1/views/goals`, { credentials: "include" }),
        fetch(`${url}/v1/commands`, { ...stop, mode: "no-cors" }),
        fetch(`${url}/v1/commands`, { ...stop, headers: { authorization: `Bearer ${token}` } }),
      ];
      return (await Promise.allSettled(tries)).map(({ status }) => status);
    },
    [server.url, site.token("owner:ada")],
  );
  assert.deepEqual(outcomes, ["rejected", "rejected", "rejected"]);
  assert.equal(await visitor.frames()[1].locator("#app").count(), 0);
  assert.equal(site.view("card", { goal: "g" }).status, "active");
});
