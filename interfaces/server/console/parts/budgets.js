// Budgets and their accounts: how much is left of each.

import { view } from "../api.js";
import { h } from "../dom.js";
import { addBudget, bindBudget, setLimit } from "../questions/budgets.js";
import { accountName, amount, dimensionName, distance, figure } from "../words.js";
import { growthChart } from "./charts.js";
import { button } from "./dialog.js";
import { bar, budgetLink, more, nothing, panel, shown } from "./frame.js";
import { growth } from "./growth.js";

/** @import { Child } from "../dom.js" */
/** @import { Scene } from "./frame.js" */
/** @import { Budget, Point } from "./growth.js" */
/** @import { Need } from "./needs.js" */

const MOST_AT_FIRST = 50;

/**
 * The ledger's fullest budgets, and those that stop work, however empty.
 * @param {number | null} asOf
 * @param {Need[]} needs
 */
export async function readBudgets(asOf, needs = []) {
  const { budgets, more } = await view("budgets", { limit: Math.max(100, shown("budgets", 0)) }, asOf);
  const missing = [...neededBudgets(needs)].filter((id) => !budgets.some(({ budget }) => budget === id));
  for (const budget of missing.slice(0, MOST_AT_FIRST)) budgets.push(await view("budget", { budget }, asOf));
  return { budgets, unread: (more ?? 0) - Math.min(missing.length, MOST_AT_FIRST) };
}

/** @param {Need[]} needs */
export const neededBudgets = (needs) => new Set(needs.filter(({ kind }) => kind === "budget").map(({ id }) => id));

/**
 * Those that stop work come first, and then the fullest. A Run's own budgets are not the ledger's: they have no
 * settlements to chart, and only a Continue renews them.
 * @param {Budget[]} budgets
 * @param {string} now
 * @param {Scene} scene
 * @param {{ needs?: Need[] | null, ofRun?: Budget[], goal?: string, unread?: number }} about
 *   `goal` is one that can take another budget.
 */
export async function budgetsPanel(budgets, now, scene, { needs, ofRun = [], goal, unread = 0 } = {}) {
  const needed = neededBudgets(needs ?? []);
  const stops = (/** @type {Budget} */ it) => needed.has(it.budget) || tone(it) === "bad";
  const sorted = budgets.toSorted((one, other) => +stops(other) - +stops(one) || fullness(other) - fullness(one));
  const wanted = shown("budgets", 4);
  /** @type {Element[]} */
  const rows = [];
  for (const balance of sorted.slice(0, Math.max(wanted, Math.min(budgets.filter(stops).length, MOST_AT_FIRST)))) {
    const { budget, of } = balance;
    const isOfRun = budgets.indexOf(balance) >= budgets.length - ofRun.length;
    const heading = isOfRun
      ? h("h3.id", budget)
      : [h("h3", budgetLink(balance)), scene.mayManage && button("Change", () => setLimit(budget, of), "quiet")];
    const points = isOfRun || rows.length >= wanted ? [] : await growth(balance, now, scene);
    rows.push(balanceRow(balance, { heading, points, now, stopsWork: stops(balance) }));
  }
  const mayAdd = scene.mayManage && (goal || scene.page !== "goal");
  return panel(
    "Budgets",
    mayAdd && button("Add budget", goal ? () => bindBudget(goal) : addBudget, "quiet"),
    rows.length ? h("ul.rows", rows) : nothing("No budget limits spending."),
    more("budgets", rows.length, budgets.length + unread),
  );
}

/** Whether its figures are sums over accounts, each of which has the limit to itself. @param {Budget} balance */
export const isSum = ({ each, of }) => Boolean(each && !of);

/** @param {Budget} balance */
export const cap = ({ limit, granted }) => limit + (granted ?? 0);

/** A sum stands for many accounts, so it ranks high. @param {Budget} balance */
function fullness(balance) {
  return isSum(balance) || cap(balance) === 0 ? 1 : (balance.spent + balance.reserved) / cap(balance);
}

/** @param {Budget} balance */
export function tone(balance) {
  if (isSum(balance)) return "accent";
  if (balance.available === 0) return "bad";
  return balance.warn_at !== 0 && 100 * fullness(balance) >= (balance.warn_at ?? 80) ? "warning" : "accent";
}

/** @param {Budget} balance */
export function meter(balance) {
  return bar(balance.spent, balance.spent + balance.reserved, cap(balance));
}

/** @param {Budget} balance @param {{ heading?: Child, points: Point[], now: string, stopsWork?: boolean }} about */
export function balanceRow(balance, { heading, points, now, stopsWork }) {
  const { unit, limit, granted, spent, reserved, available, overrun, each, window, resets_at: end } = balance;
  const notes = [
    isSum(balance) && `${amount(limit, unit)} for each ${each?.map(dimensionName).join(" and ")}`,
    overrun > 0 ? `${figure(overrun, unit)} over` : !isSum(balance) && `${figure(available, unit)} left`,
    granted && `${figure(granted, unit)} of credit`,
    reserved > 0 && `${figure(reserved, unit)} reserved`,
    window ? `rolling ${window}` : end && !isSum(balance) && `resets ${distance(end, now)}`,
  ];
  return h(
    `li.budget.${stopsWork ? "bad" : tone(balance)}`,
    { "data-key": accountName(balance) },
    h("div.line", heading),
    isSum(balance)
      ? h("p", h("b.figure", amount(spent, unit)), h("span.faint", " in all"))
      : [
          h("p", h("b.figure", figure(spent, unit)), h("span.faint", ` of ${amount(cap(balance), unit)}`)),
          meter(balance),
        ],
    h("p.small.faint", notes.filter(Boolean).join(" · ")),
    points.length > 0 && growthChart(balance, cap(balance), points, Date.parse(now)),
  );
}
