// One Goal: its state and why, the one thing to do next, and the evidence.

import { batch, view } from "../api.js";
import { h } from "../dom.js";
import { button, goOnButton, pause, pausing, setLimit, stop } from "../parts/actions.js";
import { budgetsPanel } from "../parts/budgets.js";
import { contractPanel, factsPanel } from "../parts/evidence.js";
import { panel, pill } from "../parts/frame.js";
import { needRow } from "../parts/needs.js";
import { timelinePanel } from "../parts/timeline.js";
import { todosPanel } from "../parts/todos.js";
import { address } from "../place.js";
import { moment, sentence } from "../words.js";

/** @import { Card, CardWords } from "../parts/evidence.js" */
/** @import { Scene } from "../parts/frame.js" */

/** These needs are shown as the Goal's standing, and have their buttons beside its title. */
const SHOWN_ABOVE = ["hold", "budget", "run"];

/** @param {Scene} scene @param {string} goal */
export async function goalPage(scene, goal) {
  const card = await view("card", { goal, words: true }, scene.asOf);
  const words = /** @type {CardWords} */ (card.words);
  const needs = (card.needs_owner ?? []).filter(({ kind }) => !SHOWN_ABOVE.includes(kind));
  const [buttons, todos, timeline, budgets] = await Promise.all([
    scene.mayAct && controls(card),
    todosPanel(goal, scene.asOf),
    timelinePanel(goal, scene.asOf),
    budgetsPanel(card.budgets, card.now, scene, card.run?.budgets),
  ]);
  const needRows = needs.map((need) => needRow(need, null, scene));
  return h(
    "main",
    { "data-key": `goal ${goal}` },
    h("a.back", { href: address({ goal: null }) }, "← Overview"),
    h(
      "div.title",
      h(
        "div.what",
        h("div.line", h("h1.id", { tabindex: -1 }, goal), pill(card.status)),
        h("p.text.objective", { tabindex: 0 }, card.objective),
      ),
      h("div.buttons", buttons),
    ),
    h(
      "div.columns",
      h("div.first", standing(card, words), needs.length > 0 && panel("Needs you", null, h("ul.rows", needRows))),
      h("div.side", factsPanel(card, words), budgets),
      h("div.rest", contractPanel(card), todos, timeline),
    ),
  );
}

/**
 * A button is there only if the ledger says, in a view or a preview, that it would accept the command.
 * @param {Card} card
 */
async function controls({ goal, status, next }) {
  const previews = [pausing(goal), { op: "goal.stop", goal }].map((command) => ({ ...command, preview: true }));
  const [offer, mayPause, mayStop] = await batch([{ view: "resume", goal }, ...previews]);
  return [
    goOnButton(offer.result),
    next.command?.op === "budget.set" && button("Raise limit", () => setLimit(String(next.command?.budget)), "primary"),
    mayPause.ok && status !== "paused" && button("Pause", () => pause(goal)),
    mayStop.ok && button("Stop", () => stop(goal)),
  ];
}

/**
 * Why it is in its state, and what to do next.
 * @param {Card} card
 * @param {CardWords} words
 */
function standing({ next }, { why }) {
  const reasons = why.map(({ lead, quote }) =>
    h("div.reason", h(quote ? "p.faint" : "p.text", sentence(lead)), quote && h("p.text", quote)),
  );
  const notes = [
    next.role && next.role !== "owner" && `That is for the ${next.role}.`,
    next.until && `Look again at ${moment(next.until)}.`,
  ];
  return h(
    `section.panel.standing.${next.role === "owner" ? "yours" : ""}`,
    { "aria-label": "Standing" },
    reasons,
    h(
      "div.next",
      h("h2", "Next"),
      h("p.text.step", next.text),
      next.then && h("p", `Then: ${next.then}`),
      h("p.small.faint", notes.filter(Boolean).join(" ")),
    ),
  );
}
