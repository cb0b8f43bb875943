// The HTTP API, and the token that opens it.

/** @import { Views } from "./ledger" */
/** @import { Sentence } from "./words.js" */
/** @typedef {{ op: string } & Record<string, unknown>} Command */
/** @typedef {{ code: string, message: string, next: string, field?: string }} Refusal */
/** @typedef {{ type: string, turn?: string, settlement?: string }} Event */
/**
 * @typedef {{ seq: number, at: string, hash: string, by?: string, refusal?: Refusal, events?: Event[], words: Sentence[] }}
 * Entry
 */

const STORED = "turnledger-token";
/** The most views that a batch may hold, and the most records that one request may ask for. */
const [BATCH, RECORDS] = [32, 100];

/** In seconds: how long the server is asked to wait for a record, how late its answer may be, and the most for any other. */
const [POLL, LATE, PATIENCE] = [5, 5, 60];

const NO_ANSWER = { code: "unavailable", message: "The server does not answer.", next: "Trying again is safe." };

export class Refused extends Error {
  /** @param {Refusal} refusal */
  constructor({ code, message, next, field }) {
    super(message);
    this.code = code;
    this.next = next;
    this.field = field;
  }
}

function token() {
  return sessionStorage.getItem(STORED) ?? localStorage.getItem(STORED);
}

export function hasToken() {
  return token() !== null;
}

/**
 * A link's token lasts half a day, so every tab may share it.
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
  const linked = localStorage.getItem(STORED);
  for (const storage of [sessionStorage, localStorage]) storage.removeItem(STORED);
  // A session that the server does not know has ended already. One that it cannot be told of ends by itself.
  if (linked) await call("console/sign-out", { method: "POST" }, linked).catch(() => {});
}

/** @param {string} path @param {RequestInit} init @returns {Promise<any>} */
async function call(path, init = {}, secret = token()) {
  const asked = fetch(path, {
    signal: AbortSignal.timeout(PATIENCE * 1000),
    ...init,
    headers: { authorization: `Bearer ${secret}` },
  });
  const reply = await asked.then((response) => response.json()).catch(() => ({ refusal: NO_ANSWER }));
  if (reply.refusal?.code === "rate_limited" && !init.method) {
    // One view of a large ledger can use up the token's share. Starting the page again would only use it up again.
    const seconds = Number((await asked).headers.get("retry-after"));
    await new Promise((resolve) => setTimeout(resolve, 1000 * Math.max(seconds, 1)));
    return call(path, init, secret);
  }
  if (reply.refusal) throw new Refused(reply.refusal);
  return reply;
}

/** @typedef {{ actor: string, now: string, goals?: string[], labels?: Record<string, string> }} Session */

/** @returns {Promise<Session>} */
export async function session() {
  return (await call("v1/session", { signal: AbortSignal.timeout((POLL + LATE) * 1000) })).result;
}

/**
 * @template {keyof Views} Name
 * @param {Name} name @param {Views[Name]["fields"]} fields @param {number | null} asOf
 * @returns {Promise<Views[Name]["result"]>}
 */
export async function view(name, fields, asOf = null) {
  const query = new URLSearchParams();
  for (const [field, value] of Object.entries({ ...fields, as_of: asOf })) {
    // A list is a repeated parameter, and a map is JSON.
    for (const item of [value ?? []].flat())
      query.append(field, typeof item === "string" ? item : JSON.stringify(item));
  }
  return (await call(`v1/views/${name}?${query}`)).result;
}

/**
 * Replies, refusals too.
 * @param {object[]} requests
 * @returns {Promise<{ ok: boolean, result: any, refusal?: Refusal }[]>}
 */
export async function batch(requests) {
  return inPieces(requests, BATCH, (piece) => call("v1/batch", { method: "POST", body: JSON.stringify(piece) }));
}

/** @param {Command} command @returns {Promise<{ seq: number }>} */
export function send(command) {
  return call("v1/commands", { method: "POST", body: JSON.stringify(command) });
}

/**
 * The latest `seq`, once it is past `after` or a few seconds have gone.
 * @param {number} after
 * @param {AbortSignal} [signal]
 */
export async function head(after, signal) {
  const signals = [AbortSignal.timeout((POLL + LATE) * 1000), ...(signal ? [signal] : [])];
  const { result } = await call(`v1/head?after=${after}&timeout=${POLL}s`, { signal: AbortSignal.any(signals) });
  return /** @type {number} */ (result.seq);
}

/**
 * Records that were read lately. They are not kept for long, since their text may be erased.
 * @type {Map<number, Entry>}
 */
let known = new Map();
setInterval(() => (known = new Map()), 15_000);

/** @param {number[]} wanted @returns {Promise<Entry[]>} */
export async function records(wanted) {
  const entries = known;
  const read = async (/** @type {number[]} */ piece) =>
    (await call(`v1/records?words=true&seq=${piece.join("&seq=")}`)).result;
  for (const entry of await inPieces(
    wanted.filter((seq) => !entries.has(seq)),
    RECORDS,
    read,
  ))
    entries.set(entry.seq, entry);
  return wanted.flatMap((seq) => entries.get(seq) ?? []);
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
