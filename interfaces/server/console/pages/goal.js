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
import { distance, moment, spoken } from "../words.js";

/** @import { Card } from "../parts/evidence.js" */
/** @import { Scene } from "../parts/frame.js" */
/** @import { Need } from "../parts/needs.js" */

const STOPPED = {
  owner: "The owner stopped it.",
  finished: "The owner closed it as finished, with no audit.",
  plateau: "The metric stopped improving.",
  bound: "The loop reached its last iteration or its deadline.",
};

/** @param {Scene} scene @param {string} goal */
export async function goalPage(scene, goal) {
  const card = await view("card", { goal }, scene.asOf);
  const [buttons, needs, todos, timeline, budgets] = await Promise.all([
    scene.mayAct && controls(card),
    needsOf(card, scene),
    todosPanel(goal, card.now, scene.asOf),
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
      h("div.first", standing(card), needs.length > 0 && panel("Needs you", null, h("ul.rows", needRows))),
      h("div.side", factsPanel(card), budgets),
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
 * The gates, broken waits, actions and amendments of a Goal.
 * @param {Card} card
 * @param {Scene} scene
 * @returns {Promise<Need[]>}
 */
async function needsOf({ goal, todos, todos_more: unlisted, proposals, status }, { asOf }) {
  const all = unlisted > 0 ? (await view("todos", { goal, limit: 10_000 }, asOf)).todos : todos;
  /** @type {(kind: Need["kind"], test: (todo: Card["todos"][number]) => boolean) => Need[]} */
  const of = (kind, test) =>
    status === "completed" || status === "stopped"
      ? []
      : all.filter(test).map(({ todo, text }) => ({ goal, kind, id: todo, text }));
  return [
    ...of("gate", (todo) => todo.class === "user_gate" && todo.status === "open"),
    ...of("broken_wait", (todo) => todo.wait === "broken"),
    ...proposals.map(
      (id) => /** @type {Need} */ ({ goal, kind: "proposal", id, text: `Amendment ${id} awaits consent.` }),
    ),
    ...of("notice", (todo) => todo.class === "user_action" && todo.status === "open"),
  ];
}

/**
 * Why it is in its state, and what to do next.
 * @param {Card} card
 */
function standing(card) {
  const { next, now, wait } = card;
  const because = (/** @type {string} */ lead, /** @type {string | null | undefined} */ text) =>
    h("div.reason", h("p.faint", lead), text && h("p.text", text));
  const reasons = [
    card.stop_reason && because(STOPPED[card.stop_reason], card.stop_note),
    card.status === "completed" && because("An independent audit approved the work.", null),
    ...card.hold_origins.map(({ by, since, seq }, index) =>
      because(
        `${by ?? "The ledger"} placed a ${spoken(card.holds[index])} hold ${distance(since, now)} (#${seq})`,
        card.hold_reasons[index],
      ),
    ),
    wait &&
      because(
        `A ${wait.kind} wait ${wait.overdue ? "is overdue since" : "is due at"} ${moment(wait.due_at)}`,
        wait.reason,
      ),
  ];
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
