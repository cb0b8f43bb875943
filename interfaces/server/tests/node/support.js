// A ledger in a new folder, and the real binary to work on it.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../../../../", import.meta.url));
export const BINARY = process.env.TURNLEDGER_BIN ?? join(ROOT, "target/debug/turnledger");

/** A page of the manual. Like the command line's tests, `expect` rewrites it when UPDATE_MANUAL is set. */
export function manual(name) {
  const path = join(ROOT, "docs", name);
  const text = readFileSync(path, "utf8");
  const expect = (real) =>
    process.env.UPDATE_MANUAL ? writeFileSync(path, real) : assert.deepEqual(real.split("\n"), text.split("\n"));
  return { text, expect };
}

const POSTGRES = join(ROOT, "scripts/postgres");
export const lacksPostgres =
  process.env.TURNLEDGER_NO_SKIP !== "1" &&
  spawnSync(POSTGRES, ["check"]).status !== 0 &&
  "PostgreSQL is not installed";

/** The URL of a database that lasts as long as the test. */
export function startPostgres(t) {
  const cluster = mkdtempSync(join(tmpdir(), "turnledger-postgres-"));
  t.after(() => (spawnSync(POSTGRES, ["stop", cluster]), rmSync(cluster, { recursive: true })));
  return execFileSync(POSTGRES, ["start", cluster], { encoding: "utf8" }).trim();
}

export class Site {
  #servers = [];
  /** A command that servers are run through. */
  launcher = [];

  /** `owner` is a test, or anything else with an `after` that takes what to do at the end. */
  constructor(owner, ...initFlags) {
    this.folder = mkdtempSync(join(tmpdir(), "turnledger-test-"));
    this.options = {
      cwd: this.folder,
      env: { PATH: process.env.PATH, USER: "ada" },
      encoding: "utf8",
      maxBuffer: 1 << 30,
    };
    owner.after(async () => {
      await Promise.all(this.#servers.map((server) => server.stop()));
      rmSync(this.folder, { recursive: true });
    });
    this.json("init", ...initFlags);
  }

  run(...words) {
    return spawnSync(BINARY, words, this.options);
  }

  json(...words) {
    return JSON.parse(execFileSync(BINARY, ["--json", ...words], this.options));
  }

  /** Sends requests from another process than any server's. Each must be accepted. */
  apply(...requests) {
    const input = requests.map((request) => JSON.stringify(request)).join("\n");
    const replies = spawnSync(BINARY, ["apply"], { ...this.options, input })
      .stdout.trim()
      .split("\n")
      .map((line) => JSON.parse(line));
    const refused = replies.findIndex((reply) => !reply.ok);
    if (refused >= 0) throw new Error(JSON.stringify([requests[refused], replies[refused]]));
    return replies;
  }

  view(view, fields = {}) {
    return this.apply({ view, ...fields })[0].result;
  }

  token(actor) {
    return this.json("token", "create", actor, "--all-goals").token;
  }

  async serve(...flags) {
    const address = flags.includes("--listen") ? [] : ["--listen", "127.0.0.1:0"];
    const [program, ...words] = [...this.launcher, BINARY, "--json", "serve", "--link", ...address, ...flags];
    const child = spawn(program, words, this.options);
    const closed = once(child, "close");
    const server = {
      pid: child.pid,
      printed: "",
      closed,
      stop: async (signal = "SIGTERM") => (child.kill(signal), (await closed)[0]),
    };
    this.#servers.push(server);
    for (const output of [child.stdout, child.stderr]) output.on("data", (text) => (server.printed += text));
    const died = closed.then(() => Promise.reject(new Error(`serve ended: ${server.printed}`)));
    const [line] = await Promise.race([once(createInterface(child.stdout), "line"), died]);
    return Object.assign(server, JSON.parse(line));
  }
}
