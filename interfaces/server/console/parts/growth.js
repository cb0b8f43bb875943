// How a budget's spending grew over the time that it counts. Debits are dated by their Turn's admission.

import { view } from "../api.js";
import { MILLISECONDS } from "../words.js";

/** @typedef {import("../ledger").Views["budget"]["result"]} Budget */
/** @typedef {{ time: number, total: number, isSample?: boolean }} Point */

/** Up to this many Turns are each drawn. Past it, the running total is asked for at a few even steps. */
const [EXACT, STEPS] = [500, 12];

/** @type {Map<string, { state: string, points: Point[], restUntil: number, asOf: number | null }>} */
const known = new Map();

/**
 * Reading settlements goes through every Turn, so it is done only once the budget has moved, and not too often.
 * @param {Budget} budget @param {string} now @param {import("./frame.js").Scene} scene
 */
export async function growth(budget, now, { asOf, head }) {
  if (budget.each && !budget.of) return [];
  // In a window, one debit can leave as another comes, and the sum stay the same.
  const state = `${budget.spent} ${budget.window ? head : budget.resets_at}`;
  const account = JSON.stringify([budget.budget, budget.of]);
  const last = known.get(account);
  if (last?.asOf === asOf && (last.state === state || performance.now() < last.restUntil)) return last.points;
  const started = performance.now();
  const points = budget.spent > 0 ? await read(budget, Date.parse(now), asOf) : [];
  const took = performance.now() - started;
  known.set(account, { state, points, asOf, restUntil: took > 100 ? performance.now() + 30 * took : 0 });
  return points;
}

/**
 * @param {Budget} balance
 * @param {number} now
 * @param {number | null} asOf
 * @returns {Promise<Point[]>}
 */
async function read(balance, now, asOf) {
  const { budget, of, unit } = balance;
  const since = new Date(Math.max(0, countsFrom(balance, now))).toISOString();
  const { turns, totals, next_after: isPartial } = await view("settlements", { budget, of, since, limit: EXACT }, asOf);
  // A window also counts Turns that were admitted before it and settled in it.
  const earlier = Math.max(0, balance.spent - (totals[unit] ?? 0));
  let total = earlier;
  if (!isPartial) {
    return turns.map((turn) => ({
      time: Date.parse(turn.admitted_at),
      total: (total += turn.voided ? 0 : (turn.debits?.[unit] ?? 0)),
    }));
  }
  const first = Date.parse(turns[0].admitted_at);
  /** @type {Point[]} */
  const points = [{ time: first, total, isSample: true }];
  for (let step = 1; step < STEPS; step += 1) {
    const time = Math.ceil(first + ((now - first) * step) / STEPS);
    const { totals } = await view(
      "settlements",
      { budget, of, since, until: new Date(time).toISOString(), limit: 1 },
      asOf,
    );
    points.push({ time, total: earlier + (totals[unit] ?? 0), isSample: true });
  }
  return points;
}

/**
 * The time of the oldest debit that can still count.
 * @param {Budget} budget
 * @param {number} now
 */
function countsFrom({ window, period_start: start }, now) {
  if (window) {
    const parts = [...window.matchAll(/(\d+)(ms|[dhms])/g)];
    return now + 1 - parts.reduce((sum, [, digits, unit]) => sum + Number(digits) * MILLISECONDS[unit], 0);
  }
  return start ? Date.parse(start) : 0;
}
