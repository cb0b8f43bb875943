/** The errors. */

import type { Code, Fault } from "./model.js";

type Details = Omit<Fault, "kind">;

/** Anything that the ledger throws. */
export class LedgerError extends Error {
  /** A stable name for programs to match on, such as `budget_exhausted`. */
  readonly code: string;
  /** What to do instead. */
  readonly next: string;
  /** When the same command may succeed with no other change, if the ledger can tell. */
  readonly retry_at: Date | undefined;
  /** The record that holds the refusal. A preview or a view has none. */
  readonly seq: number | undefined;
  /** What the message was made from, as JSON: a refusal's `rule` and what it saw, or the `field` that is invalid. */
  readonly facts: Record<string, unknown>;

  constructor({ code, message, next, retry_at, seq, facts }: Details) {
    super(message);
    this.name = new.target.name;
    this.code = code;
    this.next = next;
    this.retry_at = retry_at;
    this.seq = seq;
    this.facts = facts;
  }
}

/** The ledger said no, and changed nothing. */
export class RefusedError extends LedgerError {
  declare readonly code: Exclude<Code, "invalid">;
}

/** The request is wrong on its face. Nothing was recorded. */
export class InvalidError extends LedgerError {}

/** The folder, file or database is not one that this call can use. */
export class PlaceError extends LedgerError {}

/** The command may or may not have been recorded. Close the ledger, open it again, and resend. */
export class StorageError extends LedgerError {}

/** The ledger was closed, through this handle or one that shares it. */
export class ClosedError extends LedgerError {}

const kinds: Partial<Record<Fault["kind"], typeof LedgerError>> = {
  refused: RefusedError,
  invalid: InvalidError,
  place: PlaceError,
  storage: StorageError,
  closed: ClosedError,
};

/** @internal */
export function errorOf(fault: Fault): LedgerError {
  return new (kinds[fault.kind] ?? LedgerError)(fault);
}
