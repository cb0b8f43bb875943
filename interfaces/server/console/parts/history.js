// Looking back through a Goal's records, and what its Turns cost now.

import { batch, records, view } from "../api.js";

/** @import { Entry } from "../api.js" */
/** @typedef {import("../ledger").Views["turn"]["result"]} Turn */

/** How many records are looked through for each that is wanted, before the reader has to ask for more. */
const DEPTH = 80;

/**
 * A Goal's latest records that pass a test, newest first.
 * @param {string} goal
 * @param {number | null} asOf
 * @param {number} wanted
 * @param {(entry: Entry) => boolean} test
 */
export async function latestRecords(goal, asOf, wanted, test) {
  const { records: history } = await view("history", { goal, last: wanted * DEPTH + 1 }, asOf);
  const unread = history.toReversed();
  /** @type {Entry[]} */
  const found = [];
  for (let size = wanted; unread.length > 0 && found.length < wanted; size *= 2) {
    found.push(...(await records(unread.splice(0, size))).filter(test));
  }
  const hasMore = found.length > wanted || unread.length > 0 || history.length > wanted * DEPTH;
  return { entries: found.slice(0, wanted), hasMore };
}

/** The Turn that a record's event of this type is about. @param {Entry} entry @param {string} type */
export function turnOf({ events }, type) {
  return events?.find((event) => event.type === type)?.turn;
}

/** @param {string} goal @param {string[]} ids @param {number | null} asOf @returns {Promise<Turn[]>} */
export async function readTurns(goal, ids, asOf) {
  const replies = await batch(ids.map((turn) => ({ view: "turn", goal, turn, as_of: asOf ?? undefined })));
  return replies.filter(({ ok }) => ok).map(({ result }) => result);
}
