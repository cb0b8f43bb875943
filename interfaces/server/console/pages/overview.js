// The whole ledger: first what needs the owner, then the budgets and the Goals.

import { view } from "../api.js";
import { h } from "../dom.js";
import { budgetsPanel, fullness } from "../parts/budgets.js";
import { chip, goalLink, more, nothing, panel, pill, shown } from "../parts/frame.js";
import { needsPanel } from "../parts/needs.js";
import { choose, chosen } from "../place.js";
import { amounts, capitalised, number } from "../words.js";

/** @import { Scene } from "../parts/frame.js" */
/** @typedef {import("../ledger").Views["goals"]["result"]["goals"][number]} Goal */

const PAGE = 10_000;
const OPEN = ["active", "paused", "waiting", "auditing", "queued"];
const FIRST_STEPS = `turnledger budget set --budget day --unit turns --limit 20 --resets day
turnledger goal open --goal docs --objective 'Write the docs' --budgets day
turnledger exec docs -- my-agent`;

/** @param {Scene} scene */
export async function overviewPage(scene) {
  const [agenda, { budgets }, goals] = await Promise.all([
    view("agenda", {}, scene.asOf),
    view("budgets", {}, scene.asOf),
    goalsPanel(scene),
  ]);
  budgets.sort((one, other) => fullness(other) - fullness(one));
  const [needs, spending] = await Promise.all([
    needsPanel(agenda.needs_owner, scene),
    budgetsPanel(budgets, agenda.now, scene),
  ]);
  return h(
    "main",
    { "data-key": "overview" },
    h("h1.unseen", { tabindex: -1 }, "Overview"),
    h("div.columns", h("div.first", needs), h("div.side", spending), h("div.rest", goals)),
  );
}

/**
 * Closed Goals are on the disk and not in memory, so they are read only when asked for.
 * @param {boolean} closed
 * @param {number | null} asOf
 */
async function readGoals(closed, asOf) {
  /** @type {Goal[]} */
  const goals = [];
  /** @type {number | null | undefined} */
  let after = 0;
  while (after != null && goals.length < shown("read", PAGE)) {
    /** @type {{ goals: Goal[], next_after?: number | null }} */
    const page = await view("goals", { closed, after, limit: PAGE }, asOf);
    goals.push(...page.goals);
    after = page.next_after;
  }
  return { goals, isWhole: after == null };
}

/** @param {Scene} scene */
async function goalsPanel({ asOf }) {
  const filter = chosen("status", /** @type {string} */ ("open"));
  const { goals, isWhole } = await readGoals(filter === "closed", asOf);
  const search = chosen("search", /** @type {string} */ (""));
  const found = goals.filter((it) => `${it.goal} ${it.objective}`.toLowerCase().includes(search.trim().toLowerCase()));
  const having = (/** @type {string} */ name) =>
    found.filter(({ status }) => name === status || name === (OPEN.includes(status) ? "open" : "closed"));
  const chips = ["open", ...OPEN.filter((name) => name === filter || having(name).length), "closed"].map((name) =>
    chip(
      "status",
      name,
      name === filter,
      capitalised(name),
      name !== "closed" || name === filter ? having(name).length : undefined,
    ),
  );
  const [matching, oninput] = [
    having(filter),
    (/** @type {{ target: HTMLInputElement }} */ event) => choose("search", event.target.value),
  ];
  const listed = matching.toReversed().slice(0, shown("goals", 25));
  return panel(
    "Goals",
    h("input", { type: "search", placeholder: "Find a Goal", "aria-label": "Find a Goal", value: search, oninput }),
    h("div.chips", { "data-key": "chips" }, chips),
    listed.length
      ? h("ul.rows", listed.map(row))
      : goals.length || filter !== "open"
        ? nothing("No Goal matches.")
        : firstSteps(),
    more("goals", listed.length, matching.length),
    !isWhole &&
      h(
        "button.more",
        { onclick: () => choose("shown read", goals.length + PAGE) },
        `Read beyond the oldest ${number(goals.length)} Goals`,
      ),
  );
}

/** @param {Goal} summary */
function row({ goal, objective, status, unfinished, delivered, totals }) {
  const progress = [unfinished > 0 && `${number(unfinished)} to do`, delivered > 0 && `${number(delivered)} delivered`];
  return h(
    "li.goal",
    { "data-key": goal },
    h("div.what", h("div.line", goalLink(goal), pill(status)), h("p.text.clamped.faint", objective)),
    h("div.sums.small", h("p", progress.filter(Boolean).join(" · ")), h("p.faint", amounts(totals, true))),
  );
}

function firstSteps() {
  return h(
    "div.nothing",
    h("p", "No Goal is open. Open one, and it appears here:"),
    h("pre.commands", { tabindex: 0 }, FIRST_STEPS),
  );
}
