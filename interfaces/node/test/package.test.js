import assert from "node:assert/strict";
import { createRequire } from "node:module";
import { test } from "node:test";

import semver from "semver";

const require = createRequire(import.meta.url);

test("engines names only the releases of Node in which require loads an ES module", () => {
  const { node } = require("../package.json").engines;
  for (const version of ["20.18.3", "21.7.3", "22.11.0"]) assert.ok(!semver.satisfies(version, node), version);
  for (const version of ["20.19.0", "22.12.0", "24.0.0"]) assert.ok(semver.satisfies(version, node), version);
  assert.equal(typeof require("turnledger").Ledger, "function");
});
