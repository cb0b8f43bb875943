/** Checks of a whole journal. They append nothing, and run off the event loop. */

import { Ledger } from "./ledger.js";
import { Link } from "./link.js";
import type { Comparison, Report, Trace } from "./model.js";

/** An open ledger, a ledger's place, or an export file. */
export type Source = Ledger | string;

function check<T>(method: string, source: Source, options: object = {}): Promise<T> {
  if (source instanceof Ledger) return Ledger.linkOf(source).call(method, options);
  return new Link().call(method, { ...options, place: source });
}

/** Checks the hash chain: whether a record was edited, dropped or moved. */
export function verify(source: Source): Promise<Report> {
  return check("verify", source);
}

/** Checks the chain, decides every command again, and checks the invariants. */
export function replay(source: Source): Promise<Report> {
  return check("replay", source);
}

/** The regression kit: whether a release shows an old journal's cards and settlements differently. */
export const regression = {
  /** Replays a journal, and lists what each record changed in its views. The steps hold no hash, so they snapshot. */
  trace(source: Source): Promise<Trace> {
    return check("trace", source);
  },

  /** Replays a journal, and saves its trace in the file `baseline`. Only `replace` overwrites one. */
  record(source: Source, baseline: string, { replace = false } = {}): Promise<Report> {
    return check("record", source, { file: baseline, replace });
  },

  /** Holds today's views against a baseline. With `strict`, added fields and changed wording count too. */
  compare(source: Source, baseline: string, { strict = false } = {}): Promise<Comparison> {
    return check("compare", source, { file: baseline, strict });
  },
};
