import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";

import { PACKAGE, scratch } from "./support.js";

const run = (cwd, program, ...rest) => execFileSync(program, rest, { cwd, encoding: "utf8" }).trim().split("\n");

test("the manual's examples print what they say, from a tarball installed elsewhere", () => {
  const project = scratch();
  const [tarball] = run(PACKAGE, "npm", "pack", "--silent", "--ignore-scripts", "--pack-destination", project);
  writeFileSync(join(project, "package.json"), "{}");
  run(project, "npm", "install", "--silent", "--offline", "--no-audit", `./${tarball}`);
  for (const file of ["dist/model.d.ts", "LICENSE-MIT", "README.md"]) {
    assert.ok(existsSync(join(project, "node_modules/turnledger", file)), file);
  }

  const pages = ["README.md", "docs/node.md"].map((page) => readFileSync(join(PACKAGE, "../..", page), "utf8"));
  const blocks = [...pages.join("").matchAll(/```js\n(.*?)```/gs)];
  assert.ok(blocks.length > 0);
  for (const [, code] of blocks) {
    const said = [...code.matchAll(/console\.log\(.*\); \/\/ (.*)/g)].map(([, line]) => line);
    assert.equal(run(project, process.execPath, "--input-type=module", "-e", code).join("\n"), said.join("\n"));
    rmSync(join(project, ".turnledger"), { recursive: true, force: true });
  }
  assert.deepEqual(run(project, process.execPath, "-p", "require('turnledger').Ledger.name"), ["Ledger"]);
});

test("the orchestrator gets through its gate and its audit", () => {
  const lines = run(scratch(), process.execPath, join(PACKAGE, "examples/dist/examples/orchestrator.js"));
  const place = (text) => lines.findIndex((line) => line.includes(text));
  assert.ok(0 <= place("approves") && place("approves") < place("Publish the release"), lines.join("\n"));
  assert.equal(lines.at(-1), "The Goal is completed: 5 Turns, 6000 tokens.");
});
