/** The handle that an orchestrator holds. */

/// <reference lib="esnext.disposable" preserve="true" />

import { ClosedError, type RefusedError } from "./errors.js";
import { Link } from "./link.js";
import type * as model from "./model.js";
import { Turn, type Body } from "./turn.js";

type Op = keyof model.Commands;
type Result<O extends Op> = model.Commands[O]["result"];
type CommandFields<O extends Op> = model.Commands[O]["fields"] & model.CommandOptions;
type ViewFields<V extends keyof model.Views> = model.Views[V]["fields"] & model.ViewOptions;
/** The fields as an argument, which may be left out if none of them is required. */
type Given<Fields> = object extends Fields ? [fields?: Fields] : [fields: Fields];

/** A command with its `op`, as a batch takes it. */
export type Command = model.AnyCommand & model.CommandOptions;

/** What becomes of each command of a batch. */
export type Outcomes<C extends readonly Command[]> = {
  -readonly [I in keyof C]: model.Receipt<Result<C[I]["op"]>> | RefusedError;
};

/** How to open a ledger. */
export interface OpenOptions {
  /** Who sends the commands that do not say, such as `host:main`. */
  by?: string | undefined;
}

/** How to open a ledger that may be new. */
export interface InitOptions extends OpenOptions {
  /** Where a new ledger's time comes from. One that is already there keeps its own. */
  clock?: model.Clock | undefined;
}

/** When to stop waiting. */
export interface WaitOptions {
  /** Milliseconds, or a duration such as `90s`. Without it there is no limit. */
  timeout?: model.Milliseconds | string | undefined;
  /** Ends the wait, which then throws the signal's reason. */
  signal?: AbortSignal | undefined;
}

/**
 * A handle on a ledger, which any number of threads and processes may use at once.
 *
 * No call resolves before what it wrote is on the disk, and none blocks the event loop. Calls that are made at the
 * same time share one sync.
 */
export class Ledger {
  readonly #link: Link;
  readonly #by: string | undefined;

  private constructor(link: Link, by: string | undefined) {
    [this.#link, this.#by] = [link, by];
  }

  /** Opens the ledger in a folder or at a `postgres://` URL, and makes it first if there is none. */
  static async init(place: string, { by, clock }: InitOptions = {}): Promise<Ledger> {
    const link = new Link();
    await link.call("init", { place, clock });
    return new Ledger(link, by);
  }

  /** Opens a ledger, or an export to look at. It never makes one, so a wrong path grants no fresh budget. */
  static async open(place: string, { by }: OpenOptions = {}): Promise<Ledger> {
    const link = new Link();
    await link.call("open", { place });
    return new Ledger(link, by);
  }

  /** A ledger for tests. Its clock starts in 1970, and moves only with a command's `at`. */
  static inMemory({ by }: OpenOptions = {}): Ledger {
    const link = new Link();
    link.now("in_memory", {});
    return new Ledger(link, by);
  }

  /** @internal */
  static linkOf(ledger: Ledger): Link {
    return ledger.#link;
  }

  /** A handle on the same ledger, whose commands come from `actor` unless they say otherwise. */
  actingAs(actor: string): Ledger {
    return new Ledger(this.#link, actor);
  }

  /** Sends one command. A refusal is thrown, and so is a replayed admission that is no longer live. */
  send<O extends Op>(op: O, ...[fields]: Given<CommandFields<O>>): Promise<model.Receipt<Result<O>>> {
    return this.#link.call("send", Object.assign({}, fields, { op }), this.#by);
  }

  /** The result that a command would get, or its refusal thrown. Nothing is written. */
  preview<O extends Op>(op: O, ...[fields]: Given<CommandFields<O>>): Promise<Result<O>> {
    return this.#link.call("preview", Object.assign({}, fields, { op }), this.#by);
  }

  /**
   * Sends commands in order, with one sync for all. If any is invalid, none is sent.
   *
   * Each is decided on its own, so a refusal is returned in its place and not thrown.
   */
  batch<const C extends readonly Command[]>(commands: C): Promise<Outcomes<C>> {
    return this.#link.call("batch", commands, this.#by);
  }

  /** Answers a view. One that names something unknown throws `not_found`. */
  view<V extends keyof model.Views>(view: V, ...[fields]: Given<ViewFields<V>>): Promise<model.Views[V]["result"]> {
    return this.#link.call("view", { ...fields, view });
  }

  /** Runs `body` as one Turn: admits it, keeps it alive, and always settles it. Resolves to what the body returns. */
  turn<T>(goal: string, admission: model.TurnOptions, body: Body<T>): Promise<T> {
    return Turn.run(this.#link, this.#by, goal, admission, body);
  }

  /**
   * Yields every record from `start` on, and then each new one once it is durable.
   *
   * It ends when the ledger is closed, or when `timeout` passes with no record.
   */
  async *subscribe(start = 1, { timeout, signal }: WaitOptions = {}): AsyncGenerator<model.Entry, void> {
    const untilClosed = (error: unknown) => (error instanceof ClosedError ? [] : Promise.reject(error));
    for (;;) {
      const page = await this.#link.wait<model.Entry[]>("records", { start, timeout: limit(timeout) }, signal).catch(untilClosed);
      if (page.length === 0) return;
      for (const entry of page) {
        start = entry.seq + 1;
        yield entry;
      }
    }
  }

  /** The agenda once it lists something other than `known` does, or as it is at the timeout. */
  waitForAgenda(known: model.Agenda, { agent, timeout, signal }: model.AgendaView & WaitOptions = {}): Promise<model.Agenda> {
    return this.#link.wait("agenda", { known, agent, timeout: limit(timeout) }, signal);
  }

  /** The latest durable record. */
  head(): Promise<model.Head> {
    return this.#link.call("head", {});
  }

  /** Writes the journal as JSON Lines, and resolves to its last record. Only `replace` overwrites a file. */
  export(file: string, { replace = false } = {}): Promise<model.Head> {
    return this.#link.call("export", { file, replace });
  }

  /** Closes the ledger for every handle that shares it. It first answers earlier calls, and settles running Turns. */
  close(): Promise<void> {
    return this.#link.call("close", {});
  }

  /** Closes it at the end of an `await using`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.close();
  }
}

function limit(timeout: WaitOptions["timeout"]): WaitOptions["timeout"] {
  if (typeof timeout !== "number") return timeout;
  return timeout === Infinity ? undefined : Math.max(timeout, 0);
}
