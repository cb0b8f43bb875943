// What the console's tests share: one browser, and a signed-in page on a new ledger for each.

import assert from "node:assert/strict";
import { after, test as anyTest } from "node:test";

import { CHROMIUM, launch, routeFromDisk } from "./browser.js";
import { Site } from "./support.js";

const skip = !CHROMIUM && process.env.TURNLEDGER_NO_SKIP !== "1" && "chromium is not on PATH";
export const test = (name, body, lacking = false) =>
  anyTest(name, { skip: skip || (process.env.TURNLEDGER_NO_SKIP !== "1" && lacking) }, body);
export const browser = skip ? null : await launch();
after(() => browser?.close());

/** Opens the link that `serve` prints. Any script error, breach of the page's policy or request to elsewhere fails the test. */
export async function open(t, fill, options = {}) {
  const [context, faults] = [await browser.newContext({ timezoneId: "UTC", ...options }), []];
  const site = new Site(t, "--clock", "manual");
  await routeFromDisk(context);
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
  const confirm = (name) =>
    button(name, dialog)
      .click()
      .then(() => dialog.waitFor({ state: "detached" }));
  const visit = (goal) =>
    page
      .goto(`${server.url}/#${new URLSearchParams({ goal })}`)
      .then(() => page.locator("h1", { hasText: goal }).waitFor());
  const status = (word) => page.locator(".title .pill", { hasText: word }).waitFor();
  return { site, server, page, panel, button, dialog, confirm, visit, status };
}
