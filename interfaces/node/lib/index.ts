/** A ledger that an orchestrator embeds, so that its agents never overspend and are charged exactly once. */

export { regression, replay, verify, type Source } from "./checks.js";
export { ClosedError, InvalidError, LedgerError, PlaceError, RefusedError, StorageError } from "./errors.js";
export { Ledger, type Command, type InitOptions, type OpenOptions, type Outcomes, type WaitOptions } from "./ledger.js";
export { setLogger, type LogEvent, type LogLevel } from "./log.js";
export type * from "./model.js";
export { Turn, type CallOptions } from "./turn.js";
