// Compiled and never run: what the declarations allow, and what they catch.
import { Ledger, RefusedError, type Total } from "turnledger";

export async function allowed(ledger: Ledger): Promise<[Date, Total, number, string]> {
  await ledger.send("tick");
  const { result } = await ledger.send("turn.admit", { goal: "g", ttl: "5m", reserve: { tokens: 1n }, at: new Date() });
  const [opened] = await ledger.batch([{ op: "goal.open", goal: "g", objective: "o" }, { op: "tick" }]);
  if (opened instanceof RefusedError) throw opened;
  const { spent } = await ledger.view("budget", { budget: "b", as_of: 3 });
  return [result.deadline, spent, await ledger.turn("g", {}, () => 1), opened.result.status];
}

export async function caught(ledger: Ledger, refusal: RefusedError): Promise<boolean> {
  // @ts-expect-error There is no such command.
  await ledger.send("goal.opne");
  // @ts-expect-error The objective is missing.
  await ledger.send("goal.open", { goal: "g" });
  // @ts-expect-error There is no such field.
  await ledger.view("card", { goal: "g", verbose: true });
  // @ts-expect-error There is no such outcome.
  await ledger.turn("g", {}, (turn) => turn.report({ outcome: "fine" }));
  // @ts-expect-error There is no such code.
  return refusal.code === "too_expensive";
}
