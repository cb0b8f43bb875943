// Signing in, and the loop that keeps the page true: read, draw, and wait until the ledger or the reader moves.
//
// The console holds no rules and folds no events. All that it shows is the answer to a view.

import * as api from "./api.js";
import { h, patch } from "./dom.js";
import { goalPage } from "./pages/goal.js";
import { overviewPage } from "./pages/overview.js";
import { signInPage } from "./pages/sign-in.js";
import { header, scrubber } from "./parts/frame.js";
import { address, here, refresh } from "./place.js";

/** @import { Scene } from "./parts/frame.js" */

const app = /** @type {HTMLElement} */ (document.getElementById("app"));
/** Ends the present wait. */
let interruption = new AbortController();

/** @param {...import("./dom.js").Child} children */
function draw(...children) {
  patch(app, h("div", children));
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
    return await (scene.goal === null ? overviewPage(scene) : goalPage(scene, scene.goal));
  } catch (error) {
    if (!(error instanceof api.Refused && ["not_found", "invalid"].includes(error.code))) throw error;
    const heading = scene.asOf && scene.asOf <= scene.head ? `Nothing here as of #${scene.asOf}` : "Nothing here";
    const back = h("a", { href: address({ goal: null, asOf: null }) }, "Go to the overview");
    return h("main.empty", h("h1", { tabindex: -1 }, heading), h("p", error.message), back);
  }
}

/**
 * The record, unless it is outside the token's scope.
 * @param {number} seq
 */
function recordAt(seq) {
  return api.records([seq]).catch((error) => (error.code === "not_found" ? [] : Promise.reject(error)));
}

/** @param {string} actor */
async function follow(actor) {
  let [head, shownGoal] = [await api.head(0), here().goal];
  for (;;) {
    const { signal } = (interruption = new AbortController());
    const [started, place] = [performance.now(), here()];
    const scene = { ...place, actor, head, mayAct: actor.startsWith("owner:") && place.asOf === null };
    const [main, [record]] = [await page(scene), await recordAt(Math.min(place.asOf ?? head, head))];
    draw(header(scene), main, scrubber(head, record));
    delete app.dataset.stale;
    document.title = `${place.goal ?? "Overview"} · Turnledger`;
    if (place.goal !== shownGoal) {
      scrollTo(0, 0);
      app.querySelector("h1")?.focus({ preventScroll: true });
      shownGoal = place.goal;
    }
    // Views take the writer's lock, so a console that is left open takes a fifth of the time at most.
    await pause(Math.max(200, 4 * (performance.now() - started)), signal);
    // The past does not change, and a hidden tab is not read.
    if (document.hidden || place.asOf !== null) await pause(2 ** 30, signal);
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
      const actor = await api.whoami();
      problem = "";
      await follow(actor);
    } catch (error) {
      if (error instanceof api.Refused && error.code === "unauthorized") {
        problem ||= api.hasToken() ? "You were signed out: the token was revoked, or the server was restarted." : "";
        document.querySelector("dialog")?.close();
        delete app.dataset.stale;
        await api.signOut();
        continue;
      }
      if (!(error instanceof api.Refused)) reportError(error);
      app.dataset.stale = `${/** @type {Error} */ (error).message} This page may be out of date. Trying again…`;
      await new Promise((resolve) => setTimeout(resolve, 2000));
    }
  }
}

addEventListener("refresh", () => interruption.abort());
addEventListener("hashchange", () => (location.hash.startsWith("#link=") ? location.reload() : refresh()));
document.addEventListener("visibilitychange", refresh);
void run();
