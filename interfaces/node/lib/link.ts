/** The way from a handle to the addon. The event loop is woken once for all the answers that a commit gives. */

import { setInterval } from "node:timers";

import { addon } from "./addon.js";
import { decode, type Answer } from "./decode.js";
import { encode, Unwritable } from "./encode.js";
import { InvalidError } from "./errors.js";

/** Each call that is on its way. Holding its link keeps the ledger from being collected meanwhile. */
const awaited = new Map<number, [resolve: (answer: Answer) => void, link: Link]>();
/** Keeps the process alive for as long as an answer is awaited. */
const anchor = setInterval(() => undefined, 2 ** 30).unref();
let tickets = 0;

const queue = new addon.AnswerQueue(() => {
  for (const [ticket, answer] of JSON.parse(queue.take()) as [number, Answer][]) {
    awaited.get(ticket)?.[0](answer);
    awaited.delete(ticket);
  }
  if (awaited.size === 0) anchor.unref();
});

/** A number that no other call or Turn has. */
export function newTicket(): number {
  return ++tickets;
}

/** One open ledger. It closes when its last handle is collected. */
export class Link {
  readonly #connection = new addon.Connection();

  /** Makes a call that never blocks. */
  now(method: string, argument: object): void {
    decode(JSON.parse(this.#connection.call(method, written(argument))) as Answer);
  }

  async call<T>(method: string, argument: object, actor?: string): Promise<T> {
    return decode(await this.#submit(newTicket(), method, argument, actor)) as T;
  }

  /** Makes a call that may last for ever, and ends it when the signal aborts. */
  async wait<T>(method: string, argument: object, signal?: AbortSignal): Promise<T> {
    signal?.throwIfAborted();
    const ticket = newTicket();
    const cancel = () => queue.cancel(ticket);
    const answered = this.#submit(ticket, method, argument);
    signal?.addEventListener("abort", cancel);
    const answer = await answered;
    signal?.removeEventListener("abort", cancel);
    signal?.throwIfAborted();
    return decode(answer) as T;
  }

  #submit(ticket: number, method: string, argument: object, actor?: string): Promise<Answer> {
    this.#connection.submit(method, written(argument), actor, queue, ticket);
    anchor.ref();
    return new Promise((resolve) => awaited.set(ticket, [resolve, this]));
  }
}

function written(argument: object): string {
  try {
    return encode(argument);
  } catch (error) {
    if (!(error instanceof Unwritable)) throw error;
    const next = "Mend the request and send it again. Nothing was recorded.";
    throw new InvalidError({ code: "invalid", message: error.message, next, facts: {} });
  }
}
