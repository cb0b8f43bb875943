/** The Turn helper's syntax. Claiming, keeping alive and settling are done natively. */

import { InvalidError } from "./errors.js";
import { newTicket, type Link } from "./link.js";
import type { Admission, Extension, ReportOptions, TurnDetail, TurnOptions } from "./model.js";

/** A Turn whose body is running. `Ledger.turn` makes one. */
export class Turn {
  /** The Goal's id. */
  readonly goal: string;
  /** The Turn's id. */
  readonly id: string;
  /** What the ledger allowed: the Todo that it picked, the model to use, and the first deadline. */
  readonly admission: Admission;
  /** The Turn as it was settled, once the body is over. */
  settled: TurnDetail | undefined;
  readonly #link: Link;
  readonly #ticket: number;

  private constructor(link: Link, ticket: number, goal: string, admission: Admission) {
    [this.#link, this.#ticket] = [link, ticket];
    [this.goal, this.id, this.admission] = [goal, admission.turn, admission];
  }

  /** @internal */
  static async run<T>(link: Link, by: string | undefined, goal: string, options: TurnOptions, body: Body<T>): Promise<T> {
    if (typeof body !== "function") throw new TypeError("A Turn's body must be a function.");
    const [id, fields] = [newTicket(), { ...options, op: "turn.admit", goal }];
    const turn = new Turn(link, id, goal, await link.call("turn.begin", { id, fields }, by));
    let result: T;
    try {
      result = await body(turn);
    } catch (thrown) {
      // An error's message may hold anything, and a record is for ever.
      const failure = `The body threw ${thrown instanceof Error ? thrown.constructor.name : "a value"}.`;
      const killed = thrown instanceof Error && ["AbortError", "TimeoutError"].includes(thrown.name);
      await turn.#end({ failure, killed }).catch(warn(turn.id));
      throw thrown;
    }
    await turn.#end({});
    return result;
  }

  /** Notes something for the writeback, and never blocks. `usage` and `estimated` add up, and other fields are replaced. */
  report({ usage, ...others }: ReportOptions): void {
    const note = (fields: object): unknown => this.#link.now("turn.report", this.#about({ ...fields, op: "turn.writeback" }));
    // Usage goes first and alone, so that a mistake in another field does not lose it.
    try {
      if (usage !== undefined) note({ usage });
    } catch (error) {
      // Something was used, and it is not known how much.
      if (error instanceof InvalidError) note({ usage: "unknown" });
      throw error;
    }
    if (Object.keys(others).length > 0) note(others);
  }

  /**
   * Makes one request to a model as a call, which reserves the most that it can cost, and gives what `send` does.
   * That must be the provider's response, or its usage object.
   */
  async call<R extends object, T>(request: R, send: (request: R) => T | Promise<T>, options: CallOptions = {}): Promise<T> {
    const id = newTicket();
    const end = (ending: object): Promise<void> => this.#link.call("turn.end", { id, fields: ending });
    await this.#link.call("call.begin", { id, fields: { ...options, within: this.#ticket, request: JSON.stringify(request) } });
    let answer: T;
    try {
      answer = await send(request);
    } catch (thrown) {
      const status = (thrown as { status?: unknown } | null | undefined)?.status;
      const isStatus = typeof status === "number" && Number.isInteger(status) && status >= 0 && status < 600;
      await end(isStatus ? { status } : {}).catch(warn(this.id));
      throw thrown;
    }
    try {
      this.#link.now("turn.report", { id, fields: { answer: JSON.stringify(answer ?? null) } });
    } catch (trouble) {
      // The answer is paid for, so it is not thrown away. Its call is charged the reservation.
      warn(this.id)(trouble);
    }
    await end({});
    return answer;
  }

  /** Throws a refusal if the work must stop: a hold stands, or the Goal, the Run or the Turn is over. */
  check(): Promise<void> {
    return this.#link.call("turn.check", this.#about({}));
  }

  /** Adds to the reservation, or throws `budget_exhausted`. */
  extend(reserve: Record<string, number | bigint | string>): Promise<Extension> {
    return this.#link.call("turn.extend", this.#about({ op: "turn.extend", reserve }));
  }

  async #end(ending: object): Promise<void> {
    this.settled = await this.#link.call("turn.end", this.#about(ending));
  }

  #about(fields: object): object {
    return { id: this.#ticket, fields };
  }
}

/** The work that a Turn pays for. */
export type Body<T> = (turn: Turn) => T | Promise<T>;

/** What a call may be given beside its request. */
export interface CallOptions {
  /** Prices of one's own, each as `MODEL=IN/OUT` in dollars a million tokens. */
  prices?: string[];
  /** What to reserve in place of the most that the request can cost. */
  reserve?: Record<string, number | bigint>;
  /** Labels to merge over the Turn's. */
  labels?: Record<string, string>;
}

function warn(turn: string): (trouble: unknown) => void {
  return (trouble) => process.emitWarning(`While Turn ${turn} was being settled: ${String(trouble)}`);
}
