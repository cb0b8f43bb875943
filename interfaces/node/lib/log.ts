/** The hook through which the ledger says what it does. */

import { addon } from "./addon.js";

export type LogLevel = "error" | "warn" | "info" | "debug";

/** Something that the ledger did or failed to do. It never holds users' text or secrets. */
export interface LogEvent {
  level: LogLevel;
  /** The part of Turnledger that it comes from. */
  target: string;
  message: string;
  time: Date;
}

let logger: ((event: LogEvent) => void) | undefined;

/**
 * Has `hook` called on the event loop for each event of `level` and above, or turns the log off for `undefined`.
 * A process has one hook, which does not keep it alive.
 */
export function setLogger(hook: ((event: LogEvent) => void) | undefined, level: LogLevel = "info"): void {
  addon.startLog(hook ? level : "off", deliver);
  logger = hook;
}

function deliver(): void {
  for (const event of JSON.parse(addon.takeLog()) as (Omit<LogEvent, "time"> & { time: number })[]) {
    logger?.({ ...event, time: new Date(event.time * 1000) });
  }
}
