// The HTTP API, and the token that opens it.

/** @import { Views } from "./ledger" */
/** @import { Sentence } from "./words.js" */
/** @typedef {{ op: string } & Record<string, unknown>} Command */
/** @typedef {{ code: string, message: string, next: string }} Refusal */
/** @typedef {{ seq: number, at: string, hash: string, by?: string, refusal?: Refusal, words: Sentence[] }} Entry */

const STORED = "turnledger-token";
/** The most views that a batch may hold, and the most records that one request may ask for. */
const [BATCH, RECORDS] = [32, 100];

const NO_ANSWER = { code: "unavailable", message: "The server does not answer.", next: "Trying again is safe." };

export class Refused extends Error {
  /** @param {Refusal} refusal */
  constructor({ code, message, next }) {
    super(message);
    this.code = code;
    this.next = next;
  }
}

function token() {
  return sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);
}

export function hasToken() {
  return token() !== null;
}

/**
 * A link's token dies with the server, so every tab may share it.
 * @param {string} link
 */
export async function signInWithLink(link) {
  const { result } = await call("console/sign-in", { method: "POST" }, link);
  await signOut();
  localStorage.setItem(STORED, result.token);
}

/**
 * A pasted token lasts, so it is kept only as long as this tab.
 * @param {string} pasted
 */
export async function signInWithToken(pasted) {
  if (!/^\w+$/.test(pasted)) throw new Error("That is not a token.");
  await call("v1/session", {}, pasted);
  sessionStorage.setItem(STORED, pasted);
}

/** Forgets the tokens, and has the server end a link's session. */
export async function signOut() {
  const session = localStorage.getItem(STORED);
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED);
  // A session that the server does not know, or whose server is gone, has ended already.
  if (session) await call("console/sign-out", { method: "POST" }, session).catch(() => {});
}

/** @param {string} path @param {RequestInit} init @returns {Promise<any>} */
async function call(path, init = {}, secret = token()) {
  const asked = fetch(path, { ...init, headers: { authorization: `Bearer ${secret}` } });
  const reply = await asked.then((response) => response.json()).catch(() => ({ refusal: NO_ANSWER }));
  if (reply.refusal) throw new Refused(reply.refusal);
  return reply;
}

/** @returns {Promise<string>} */
export async function whoami() {
  return (await call("v1/session")).result.actor;
}

/**
 * @template {keyof Views} Name
 * @param {Name} name @param {Views[Name]["fields"]} fields @param {number | null} asOf
 * @returns {Promise<Views[Name]["result"]>}
 */
export async function view(name, fields, asOf = null) {
  const given = Object.entries({ ...fields, as_of: asOf }).filter(([, value]) => value != null);
  return (await call(`v1/views/${name}?${new URLSearchParams(given.map(([field, value]) => [field, String(value)]))}`))
    .result;
}

/**
 * Replies, refusals too.
 * @param {object[]} requests
 * @returns {Promise<{ ok: boolean, result: any }[]>}
 */
export async function batch(requests) {
  return inPieces(requests, BATCH, (piece) => call("v1/batch", { method: "POST", body: JSON.stringify(piece) }));
}

/** @param {Command} command @returns {Promise<{ seq: number }>} */
export function send(command) {
  return call("v1/commands", { method: "POST", body: JSON.stringify(command) });
}

/**
 * The latest `seq`, once it is past `after` or ten seconds have gone.
 * @param {number} after
 * @param {AbortSignal} [signal]
 */
export async function head(after, signal) {
  return /** @type {number} */ ((await call(`v1/head?after=${after}&timeout=10s`, { signal })).result.seq);
}

/**
 * A record never changes, so those that are on the page are kept.
 * @type {Map<number, Entry>}
 */
const known = new Map();

/** @param {number[]} wanted @returns {Promise<Entry[]>} */
export async function records(wanted) {
  if (known.size > 2 * wanted.length + 1000) known.clear();
  const read = async (/** @type {number[]} */ piece) =>
    (await call(`v1/records?words=true&seq=${piece.join("&seq=")}`)).result;
  for (const entry of await inPieces(
    wanted.filter((seq) => !known.has(seq)),
    RECORDS,
    read,
  ))
    known.set(entry.seq, entry);
  return wanted.flatMap((seq) => known.get(seq) ?? []);
}

/**
 * @template T
 * @param {T[]} items
 * @param {number} size
 * @param {(piece: T[]) => Promise<any[]>} ask
 */
async function inPieces(items, size, ask) {
  const answers = [];
  for (let start = 0; start < items.length; start += size)
    answers.push(...(await ask(items.slice(start, start + size))));
  return answers;
}
