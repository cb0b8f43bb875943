// The console in the browsers that are on PATH.

import { accessSync, constants } from "node:fs";
import { delimiter, join } from "node:path";

import { chromium } from "playwright-core";

import { ROOT } from "./support.js";

function isProgram(path) {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function onPath(...names) {
  return names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name))).find(isProgram);
}

export const CHROMIUM = onPath("chromium", "chromium-browser", "google-chrome");
export const FIREFOX = onPath("firefox-esr", "firefox");

/** With CONSOLE_FROM_DISK set, a change to the console needs no new binary. */
export async function routeFromDisk(context) {
  if (!process.env.CONSOLE_FROM_DISK) return;
  await context.route(/\/console\/.*\.(js|css)$/, (route) =>
    route.fulfill({ path: join(ROOT, "interfaces/server", new URL(route.request().url()).pathname) }),
  );
}

export function launch() {
  if (!CHROMIUM) throw new Error("the console's tests need chromium on PATH");
  const args = [
    "--disable-gpu",
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
  ];
  return chromium.launch({ executablePath: CHROMIUM, args });
}

export async function signIn(page, url, token) {
  await page.goto(url);
  await page.getByLabel("Token").fill(token);
  await page.keyboard.press("Enter");
  await page.getByRole("heading", { name: "Goals" }).waitFor();
}
