// The whole ledger: first what needs the owner, then the budgets and the Goals.

import { view } from "../api.js";
import { h } from "../dom.js";
import { budgetsPanel, readBudgets } from "../parts/budgets.js";
import { button } from "../parts/dialog.js";
import { chip, goalLink, more, nothing, panel, pill, searchBox, shown } from "../parts/frame.js";
import { needsPanel } from "../parts/needs.js";
import { namedRange } from "../parts/ranges.js";
import { warningsPanel } from "../parts/warnings.js";
import { address, choose, chosen } from "../place.js";
import { openGoal } from "../questions/goals.js";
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
  const [agenda, goals] = await Promise.all([view("agenda", {}, scene.asOf), goalsPanel(scene)]);
  const { budgets, unread } = await readBudgets(scene.asOf, agenda.needs_owner);
  const [needs, today, spending] = await Promise.all([
    needsPanel(agenda.needs_owner, scene),
    todayPanel(scene),
    budgetsPanel(budgets, agenda.now, scene, { needs: agenda.needs_owner, unread }),
  ]);
  return h(
    "main",
    { "data-key": "overview", tabindex: -1 },
    h("h1.unseen", { tabindex: -1 }, "Overview"),
    h(
      "div.columns",
      h("div.first", needs, warningsPanel(agenda, scene)),
      h("div.side", today, spending),
      h("div.rest", goals),
    ),
  );
}

/** @param {Scene} scene */
async function todayPanel({ now, asOf }) {
  const { totals, estimated } = await view("settlements", { ...namedRange("Today", now).bounds, limit: 1 }, asOf);
  const { usd_micros: money, ...others } = totals;
  const [lead, rest] = money ? [{ usd_micros: money }, others] : [others, {}];
  const notes = [amounts(rest, true), amounts(estimated) && `estimated: ${amounts(estimated, true)}`];
  return panel(
    "Spent today",
    h("a.small", { href: address({ page: "spending", id: "Today" }) }, "Details"),
    h(
      "div.today",
      h("b.figure", amounts(lead, true) || "Nothing"),
      h("p.small.faint", notes.filter(Boolean).join("; ")),
    ),
  );
}

/**
 * Closed Goals are on the disk and not in memory, so they are read only when asked for.
 * @param {boolean} closed
 * @param {string | undefined} search
 * @param {number | null} asOf
 */
async function readGoals(closed, search, asOf) {
  /** @type {Goal[]} */
  const goals = [];
  /** @type {number | null | undefined} */
  let after = 0;
  while (after != null && goals.length < shown("read", PAGE)) {
    /** @type {{ goals: Goal[], next_after?: number | null }} */
    const page = await view("goals", { closed, search, newest_first: true, after, limit: PAGE }, asOf);
    goals.push(...page.goals);
    after = page.next_after;
  }
  return { goals, isWhole: after == null };
}

/** @param {Scene} scene */
async function goalsPanel({ asOf, mayAct }) {
  const search = chosen("Find a Goal", "").trim() || undefined;
  const widest = search ? "all" : "open";
  const filter = chosen("status", "") || widest;
  const hasClosed = Boolean(search) || filter === "closed";
  const { goals, isWhole } = await readGoals(hasClosed, search, asOf);
  const having = (/** @type {string} */ name) =>
    goals.filter(({ status }) => ["all", status, OPEN.includes(status) ? "open" : "closed"].includes(name));
  const chips = [widest, ...OPEN.filter((name) => name === filter || having(name).length), "closed"].map((name) =>
    chip(
      "status",
      name === widest ? "" : name,
      name === filter,
      capitalised(name),
      isWhole && (name !== "closed" || hasClosed) ? having(name).length : undefined,
    ),
  );
  const matching = having(filter);
  const listed = matching.slice(0, shown("goals", 25));
  return panel(
    "Goals",
    h("div.tools", searchBox("Find a Goal"), mayAct && button("New Goal", openGoal)),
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
        `Read beyond the newest ${number(goals.length)} Goals`,
      ),
  );
}

/** @param {Goal} summary */
function row({ goal, objective, status, unfinished, delivered, totals }) {
  const progress = [unfinished > 0 && `${number(unfinished)} to do`, delivered > 0 && `${number(delivered)} delivered`];
  const spent = amounts(totals, true);
  return h(
    "li.goal",
    { "data-key": goal },
    h("div.what", h("div.line", goalLink(goal), pill(status)), h("p.text.clamped.faint", objective)),
    h("div.sums.small", h("p", progress.filter(Boolean).join(" · ")), h("p.faint", spent && `${spent} in all`)),
  );
}

function firstSteps() {
  return h(
    "div.nothing",
    h("p", "No Goal is open. Open one, and it appears here:"),
    h("pre.commands", { tabindex: 0 }, FIRST_STEPS),
  );
}
