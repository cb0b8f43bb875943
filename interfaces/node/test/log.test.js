import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";

import { PACKAGE, scratch } from "./support.js";

/** What a hook hears in a process that has to end by itself, with its ledger still open. */
function heard(setUp) {
  const script = `
    import { Ledger, setLogger } from "turnledger";
    const hook = (event) => console.log(event.time.getUTCFullYear() > 2000, event.level, event.target, event.message);
    ${setUp}
    const ledger = await Ledger.init(${JSON.stringify(join(scratch(), "ledger"))}, { by: "owner:me" });
    await ledger.send("goal.open", { goal: "g", objective: "Feed the zebra" });`;
  return execFileSync(process.execPath, ["--input-type=module", "-e", script], { cwd: PACKAGE, encoding: "utf8", timeout: 120_000 });
}

test("the hook hears events and no user's text, and lets the process end", () => {
  const log = heard(`setLogger(hook, "debug");`);
  assert.match(log, /^true debug turnledger_embed::connection a connection is open method="init"$/m);
  assert.doesNotMatch(log, /zebra/);
});

test("the hook hears nothing below its level, or once it is taken away", () => {
  assert.equal(heard(`setLogger(hook, "debug"); setLogger(hook, "error");`), "");
  assert.equal(heard(`setLogger(hook, "debug"); setLogger(undefined);`), "");
});
