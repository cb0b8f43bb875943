// Signing in, and the loop that keeps the page true: read, draw, and wait until the ledger or the reader moves.
//
// The console holds no rules and folds no events. All that it shows is the answer to a view.

import * as api from "./api.js";
import { h, patch, rememberFocus } from "./dom.js";
import { budgetPage } from "./pages/budget.js";
import { goalPage } from "./pages/goal.js";
import { overviewPage } from "./pages/overview.js";
import { signInPage } from "./pages/sign-in.js";
import { spendingPage } from "./pages/spending.js";
import { header, scrubber } from "./parts/frame.js";
import { address, here, pageKey, refresh } from "./place.js";

/** @import { Scene } from "./parts/frame.js" */

const PAGES = { overview: overviewPage, goal: goalPage, budget: budgetPage, spending: spendingPage };

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
/** Ends the present wait. */
let interruption = new AbortController();

/** Reading a page may take this many milliseconds before the one on the screen stops passing for live. */
const SLOW = 8000;
/** How often a page is read where the token cannot wait for the next record. */
const POLL = 10_000;
/**
 * Where the reader was on each page that they left.
 * @type {Map<string, { top: number, link: string | null }>}
 */
const left = new Map();
let shownPage = pageKey();

/** @param {...import("./dom.js").Child} children */
function draw(...children) {
  const restoreFocus = rememberFocus();
  patch(app, h("div", children));
  restoreFocus();
}

/**
 * Draws a page. A new one starts at its top, and one that the reader comes back to is as they left it.
 * @param {Scene} scene
 * @param {...import("./dom.js").Child} children
 */
function show(scene, ...children) {
  const key = pageKey(scene);
  const isBack = history.state !== null || scene.page === "overview";
  if (history.state === null) history.replaceState("seen", "");
  if (key === shownPage) return draw(children);
  left.set(shownPage, { top: scrollY, link: document.activeElement?.getAttribute("href") ?? null });
  shownPage = key;
  draw(children);
  const { top, link } = (isBack && left.get(key)) || { top: 0, link: null };
  const links = [...app.querySelectorAll("a")].filter((it) => it.getAttribute("href") === link);
  scrollTo(0, top);
  const inSight = links.find((it) => it.getBoundingClientRect().top >= 0);
  (inSight ?? app.querySelector("h1"))?.focus({ preventScroll: true });
}

/** @param {string} why */
function doubt(why) {
  app.dataset.stale = `${why} This page may be out of date.`;
}

/** @param {number} milliseconds @param {AbortSignal} signal */
function pause(milliseconds, signal) {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, signal.aborted ? 0 : milliseconds);
    signal.addEventListener("abort", () => resolve(clearTimeout(timer)));
  });
}

/** @param {Scene} scene */
async function page(scene) {
  try {
    return await PAGES[scene.page](scene);
  } catch (error) {
    if (!(error instanceof api.Refused && ["not_found", "invalid", "forbidden", "wrong_binding"].includes(error.code)))
      throw error;
    const heading = scene.asOf && scene.asOf <= scene.head ? `Nothing here as of #${scene.asOf}` : "Nothing here";
    const back = h("a", { href: address({ page: "overview", asOf: null }) }, "Go to the overview");
    return h(
      "main.empty",
      h("h1", { tabindex: -1 }, heading),
      h("p", error.code === "invalid" ? "This address is not one of the console's." : error.message),
      back,
    );
  }
}

/**
 * The record, unless it is outside the token's scope.
 * @param {number} seq
 */
function recordAt(seq) {
  return api.records([seq]).catch((error) => (error.code === "not_found" ? [] : Promise.reject(error)));
}

/** @param {number} head */
async function readScene(head) {
  const [place, session] = [here(), await api.session()];
  // A token of labels has its spending, and nothing of the Goals.
  if (session.labels && place.page !== "budget") place.page = "spending";
  const [record] = session.labels ? [] : await recordAt(Math.min(place.asOf ?? head, head));
  const mayAct = session.actor.startsWith("owner:") && place.asOf === null;
  const now = (place.asOf && record?.at) || session.now;
  return { ...place, ...session, now, head, record, mayAct, mayManage: mayAct && !session.goals && !session.labels };
}

/** @param {boolean} hasLabels Such a token is told nothing of the ledger's head. */
async function follow(hasLabels) {
  let head = hasLabels ? 0 : await api.head(0);
  for (;;) {
    const { signal } = (interruption = new AbortController());
    const [started, asked] = [performance.now(), pageKey()];
    const slow = setTimeout(doubt, SLOW, "The server is slow to answer.");
    const reading = readScene(head).then(async (scene) => ({ scene, main: await page(scene) }));
    const { scene, main } = await reading.finally(() => clearTimeout(slow));
    if (asked !== pageKey()) continue;
    document.title = `${main.querySelector("h1")?.textContent} · Turnledger`;
    show(scene, header(scene), main, !hasLabels && scrubber(head, scene.record));
    delete app.dataset.stale;
    // Views take the writer's lock, so a console that is left open takes a fifth of the time at most.
    await pause(Math.max(hasLabels ? POLL : 200, 4 * (performance.now() - started)), signal);
    // The past does not change, and a hidden tab is not read.
    if (document.hidden || scene.asOf !== null) await pause(2 ** 30, signal);
    if (hasLabels) continue;
    head = await api.head(head, signal).catch((error) => (signal.aborted ? api.head(0) : Promise.reject(error)));
  }
}

/** Uses the link in the address, if there is one, and returns what was wrong with it. */
async function redeemLink() {
  const link = new URLSearchParams(location.hash.slice(1)).get("link");
  if (!link) return "";
  history.replaceState(null, "", "#");
  return api.signInWithLink(link).then(
    () => "",
    (/** @type {Error} */ error) => error.message,
  );
}

async function run() {
  let problem = await redeemLink();
  for (;;) {
    if (!api.hasToken()) await new Promise((signedIn) => draw(signInPage(problem, signedIn)));
    try {
      const { labels } = await api.session();
      problem = "";
      await follow(Boolean(labels));
    } catch (error) {
      if (error instanceof api.Refused && error.code === "unauthorized") {
        problem ||= api.hasToken() ? "You were signed out: the token was revoked, or has run out." : "";
        document.querySelector("dialog")?.close();
        delete app.dataset.stale;
        await api.signOut();
        continue;
      }
      if (!(error instanceof api.Refused)) reportError(error);
      doubt(error instanceof api.Refused ? error.message : "The console could not draw this page.");
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

history.scrollRestoration = "manual";
addEventListener("refresh", () => interruption.abort());
addEventListener("hashchange", () => (location.hash.startsWith("#link=") ? location.reload() : refresh()));
document.addEventListener("visibilitychange", refresh);
void run();
