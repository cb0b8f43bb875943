// Usage: node tests/node/screenshots.js FOLDER [LEDGER...]
// Photographs each page: empty, busy, serving customers and with 100,000 Goals and accounts; on a desktop and a phone; light and dark.
// FOLDER/console.png is the picture in docs/images.

import { join } from "node:path";

import { launch, routeFromDisk, signIn } from "./browser.js";
import { busyDay, crowd, service } from "./ledgers.js";
import { Site } from "./support.js";

const SCREENS = {
  desktop: { viewport: { width: 1200, height: 780 } },
  phone: { viewport: { width: 390, height: 800 }, hasTouch: true, isMobile: true },
};
const LEDGERS = {
  empty: [() => {}, ["spending"]],
  busy: [
    busyDay,
    ["spending", "budget=daily-spend", "goal=api-docs", "goal=billing", "goal=flaky-tests", "goal=checkout&as_of=60"],
  ],
  service: [service, ["spending", "budget=plan", "budget=plan&of=acme"]],
  crowd: [crowd, ["spending", "budget=plan", "goal=goal-50"]],
};

const [folder, endings, browser] = [process.argv[2], [], await launch()];
try {
  for (const [ledger, [fill, places]] of Object.entries(LEDGERS)) {
    if (process.argv.length > 3 && !process.argv.slice(3).includes(ledger)) continue;
    const site = new Site({ after: (ending) => endings.push(ending) }, "--clock", "manual");
    fill(site);
    const { url } = await site.serve();
    for (const [screen, options] of Object.entries(SCREENS)) {
      const page = await browser.newPage({ ...options, timezoneId: "UTC" });
      page.setDefaultTimeout(300_000);
      await routeFromDisk(page);
      const shoot = async (name, fullPage = true) => {
        for (const colorScheme of ["dark", "light"]) {
          await page.emulateMedia({ colorScheme });
          await page.screenshot({ path: join(folder, `${ledger}-${name}-${screen}-${colorScheme}.png`), fullPage });
        }
      };
      await page.goto(url);
      await page.getByLabel("Token").waitFor();
      if (ledger === "empty") await shoot("sign-in");
      await signIn(page, url, site.token("owner:me"));
      await shoot("overview");
      if (ledger === "busy") {
        if (screen === "desktop") await page.screenshot({ path: join(folder, "console.png") });
        await page.getByRole("button", { name: "Review" }).click();
        await page.getByRole("dialog").waitFor();
        await shoot("amendment", false);
        await page.keyboard.press("Escape");
      }
      for (const place of places) {
        const name = [...new URLSearchParams(place.replace(/&as_of.*/, "")).values()].join(" · ") || "Spending";
        await page.goto(`${url}/#${place}`);
        await page.getByRole("heading", { level: 1, name, exact: true }).waitFor();
        await shoot(name.replace(" · ", "-"));
      }
      await page.close();
    }
  }
} finally {
  await browser.close();
  await Promise.all(endings.map((ending) => ending()));
}
