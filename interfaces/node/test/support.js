import { mkdtempSync, renameSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { Ledger } from "turnledger";

export const PACKAGE = join(import.meta.dirname, "..");

/** A folder that lasts until the process ends. */
export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "turnledger-test-"));
  process.once("exit", () => {
    // A terminated worker's ledger closes on a thread of its own, and may still make files under the old name.
    renameSync(folder, `${folder}-gone`);
    rmSync(`${folder}-gone`, { recursive: true });
  });
  return folder;
}

/** A ledger with the Goal `g` on the budget `tokens`: in memory, unless it is given a place. */
export async function withGoal(place) {
  const ledger = place ? await Ledger.init(place, { by: "owner:me" }) : Ledger.inMemory({ by: "owner:me" });
  await ledger.send("budget.set", { budget: "tokens", unit: "tokens", limit: 1_000_000 });
  await ledger.send("goal.open", { goal: "g", objective: "Ship it", budgets: ["tokens"] });
  return ledger;
}

export async function entries(ledger, start) {
  const all = [];
  for await (const entry of ledger.subscribe(start, { timeout: 0 })) all.push(entry);
  return all;
}
