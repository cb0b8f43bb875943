// One Goal: its state and why, the one thing to do next, and the evidence.

import { batch, view } from "../api.js";
import { h } from "../dom.js";
import { budgetsPanel } from "../parts/budgets.js";
import { button } from "../parts/dialog.js";
import { contractPanel, factsPanel, reasons } from "../parts/evidence.js";
import { panel, pill } from "../parts/frame.js";
import { needRow } from "../parts/needs.js";
import { timelinePanel } from "../parts/timeline.js";
import { todosPanel } from "../parts/todos.js";
import { turnsPanel } from "../parts/turns.js";
import { address } from "../place.js";
import { budgetButtons } from "../questions/budgets.js";
import { pause, pausing, stop } from "../questions/goals.js";
import { goOnButton, nextRunButton, stopRun } from "../questions/runs.js";
import { moment } from "../words.js";

/** @import { Card, CardWords } from "../parts/evidence.js" */
/** @import { Scene } from "../parts/frame.js" */

/** These needs are shown as the Goal's standing, and have their buttons beside its title. */
const SHOWN_ABOVE = ["hold", "budget", "run"];

/** @param {Scene} scene */
export async function goalPage(scene) {
  const goal = scene.id;
  const card = await view("card", { goal, words: true }, scene.asOf);
  const words = /** @type {CardWords} */ (card.words);
  const isOpen = !["completed", "stopped"].includes(card.status);
  const needs = (card.needs_owner ?? []).filter(({ kind }) => !SHOWN_ABOVE.includes(kind));
  const [buttons, todos, turns, timeline, budgets] = await Promise.all([
    scene.mayAct && controls(card, scene),
    todosPanel(goal, scene.asOf),
    turnsPanel(goal, scene.asOf),
    timelinePanel(goal, scene.asOf),
    budgetsPanel(card.budgets, card.now, scene, {
      needs: card.needs_owner,
      goal: isOpen ? goal : undefined,
      ofRun: card.run?.budgets,
    }),
  ]);
  const needRows = needs.map((need) => needRow(need, null, scene));
  return h(
    "main",
    { "data-key": `goal ${goal}`, tabindex: -1 },
    h("a.back", { href: address({ page: "overview" }) }, "← Overview"),
    h(
      "div.title",
      { tabindex: -1 },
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
      h("div.rest", contractPanel(card), todos, turns, timeline),
    ),
  );
}

/**
 * A button is there only if the ledger says, in a view or a preview, that it would accept the command.
 * @param {Card} card
 * @param {Scene} scene
 */
async function controls(card, { mayManage }) {
  const { goal, status, next, run } = card;
  const previews = [pausing(goal), { op: "goal.stop", goal }].map((command) => ({ ...command, preview: true }));
  const [offer, mayPause, mayStop] = await batch([{ view: "resume", goal }, ...previews]);
  const stoppedBy = card.needs_owner?.find(({ kind }) => kind === "budget");
  const isRunGoing = mayStop.ok && mayPause.ok && run?.state === "running";
  return [
    goOnButton(offer.result) ?? (mayManage && nextRunButton(card)),
    mayManage && stoppedBy && budgetButtons(goal, stoppedBy.id),
    mayPause.ok && status !== "paused" && button("Pause", () => pause(goal)),
    isRunGoing && (offer.result.eligible || next.command?.op !== "run.stop") && button("Stop Run", () => stopRun(goal)),
    mayStop.ok && button("Stop", () => stop(goal)),
  ];
}

/**
 * Why it is in its state, and what to do next.
 * @param {Card} card
 * @param {CardWords} words
 */
function standing({ next, uncapped }, { why }) {
  const notes = [
    next.role && next.role !== "owner" && `That is for the ${next.role}.`,
    next.until && `Look again at ${moment(next.until)}.`,
  ];
  return h(
    `section.panel.standing.${next.role === "owner" ? "yours" : ""}`,
    { "aria-label": "Standing" },
    reasons(why),
    uncapped && h("p", pill("no budget caps it", "warning")),
    h(
      "div.next",
      h("h2", "Next"),
      h("p.text.step", next.text),
      next.then && h("p", `Then: ${next.then}`),
      h("p.small.faint", notes.filter(Boolean).join(" ")),
    ),
  );
}
