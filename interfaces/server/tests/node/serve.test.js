// `serve` and `token` as a person runs them, and the examples of their manual.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "node:test";

import { EventSource } from "eventsource";

import { BINARY, Site, lacksPostgres, manual, startPostgres } from "./support.js";

const ask = (server, token, path, init) =>
  fetch(server.url + path, { headers: { authorization: `Bearer ${token}` }, ...init });

test("the manual's examples print what it says", async (t) => {
  const site = new Site(t, "--clock", "manual");
  const env = { ...site.options.env, PATH: `${dirname(BINARY)}:${process.env.PATH}`, URL: (await site.serve()).url };
  const page = manual("http.md");
  const [BLOCK, COMMAND] = [/(?<=```console\n).*?(?=```)/gs, /^\$ (?:.*\\\n)*.*\n/gm];
  const commands = page.text.match(BLOCK).join("").match(COMMAND);
  const script = commands.map((command) => `${command.slice(2)}printf '\\0'\n`).join("");
  const printed = execFileSync("bash", ["--norc", "-c", `exec 2>&1\n${script}`], { ...site.options, env });
  const outputs = printed
    .replace(/\b[0-9a-f]{12,}\b/g, "…")
    .split("\0")
    .map((output) => output && `${output.trimEnd()}\n`);
  page.expect(
    page.text.replace(BLOCK, (block) =>
      block
        .match(COMMAND)
        .map((command) => command + outputs.shift())
        .join(""),
    ),
  );
});

test("a token works from when it is made until it is revoked, and is never printed or stored", async (t) => {
  const site = new Site(t);
  const server = await site.serve();
  const token = site.run("token", "create", "host:h").stdout.trim();
  assert.equal((await ask(server, token, "/v1/commands", { method: "POST", body: '{"op":"tick"}' })).status, 200);
  const [{ id, actor }] = site.json("token", "list").tokens;
  assert.equal(actor, "host:h");
  assert.deepEqual([site.run("token", "revoke", id).status, site.run("token", "revoke", id).status], [0, 2]);
  assert.equal((await ask(server, token, "/v1/head")).status, 401);
  assert.equal(await server.stop("SIGINT"), 0);
  const files = readdirSync(site.folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const texts = files.map((entry) => readFileSync(join(entry.parentPath, entry.name), "latin1"));
  assert.ok([server.printed, ...texts].every((text) => !text.includes(token)));
});

test("a server stopped under load has recorded exactly what it acknowledged", async (t) => {
  const site = new Site(t);
  const [server, token] = [await site.serve(), site.token("host:h")];
  let [acknowledged, stopped] = [0, null];
  const tick = () =>
    ask(server, token, "/v1/commands", { method: "POST", body: '{"op":"tick"}' }).then((it) => it.json());
  const client = async () => {
    while ((await tick().catch(() => null))?.ok) if (++acknowledged === 300) stopped = server.stop();
  };
  await Promise.all(Array.from({ length: 16 }, client));
  assert.equal(await stopped, 0);
  assert.equal(site.json("verify").records, acknowledged + 1);
});

test("when storage fails it says 503, goes on, and has lost nothing that it acknowledged", async (t) => {
  const site = new Site(t);
  site.launcher = ["bash", "--norc", "-c", 'trap "" XFSZ; ulimit -S -f 3000; exec "$@"', "--"];
  const [server, token] = [await site.serve(), site.token("host:h")];
  // Pages are compressed, so only random text fills the file.
  const objective = () => randomBytes(20_000).toString("hex");
  const open = (number) => JSON.stringify({ op: "goal.open", goal: `g${number}`, objective: objective() });
  let [acknowledged, response] = [0, null];
  while ((response = await ask(server, token, "/v1/commands", { method: "POST", body: open(acknowledged) })).ok) {
    assert.ok(++acknowledged < 300, "the limit on a file's size was never met");
  }
  assert.deepEqual([response.status, (await ask(server, token, "/health")).status], [503, 503]);
  if (process.platform === "linux") {
    execFileSync("prlimit", ["--pid", String(server.pid), "--fsize=unlimited"]);
    assert.equal((await ask(server, token, "/v1/commands", { method: "POST", body: '{"op":"tick"}' })).status, 200);
    assert.equal((await ask(server, token, "/health")).status, 200);
  }
  assert.equal(await server.stop(), 0);
  assert.equal(site.view("card", { goal: `g${acknowledged - 1}` }).status, "active");
});

test("mistakes in starting are named, and leave nothing behind", async (t) => {
  const site = new Site(t);
  const server = await site.serve();
  const complaint = (...words) => {
    const { status, stderr } = site.run(...words);
    assert.equal(status, 2, stderr);
    return stderr;
  };
  assert.match(complaint("serve", "--listen", new URL(server.url).host), /cannot listen on/);
  assert.match(complaint("serve", "--listen", "somewhere"), /IP address and a port/);
  assert.match(complaint("--ledger", "nowhere", "token", "create", "agent:a"), /no ledger/);
  assert.match(complaint("token", "create", "coder"), /agent:NAME/);
  assert.ok(!existsSync(join(site.folder, "nowhere")));
  assert.match(site.run("serve", "--help").stdout, /default:\s+127\.0\.0\.1:7411/);
});

test("tokens are an owner's to manage, and an agent's must name its Goals", (t) => {
  const site = new Site(t);
  assert.match(site.run("token", "create", "agent:a").stderr, /--goals .* --all-goals/);
  assert.match(site.run("token", "create", "owner:o", "--by", "agent:a").stderr, /only an owner/);
  site.apply({ op: "goal.open", goal: "g", objective: "Work" });
  const inside = site.run("exec", "--goal", "g", "--", BINARY, "token", "create", "owner:o");
  assert.match(inside.stderr, /needs an owner.s own --by|only an owner/);
  site.json("token", "create", "agent:a", "--goals", "g");
  assert.deepEqual(
    site.json("token", "list").tokens.map((token) => token.goals),
    [["g"]],
  );
});

test("the sign-in link stays out of a log", async (t) => {
  const child = spawn(BINARY, ["serve", "--listen", "127.0.0.1:0"], new Site(t).options);
  t.after(() => child.kill());
  let printed = "";
  for await (const chunk of child.stdout) {
    printed += chunk;
    if (/only on a terminal|tlk_/.test(printed)) child.kill();
  }
  assert.match(printed, /only on a terminal/);
  assert.doesNotMatch(printed, /tlk_/);
});

test("an EventSource that has had no record yet misses none over a restart", async (t) => {
  const site = new Site(t);
  const [server, token] = [await site.serve(), site.token("reader:r")];
  const source = new EventSource(`${server.url}/v1/events`, {
    fetch: (url, init) => fetch(url, { ...init, headers: { ...init.headers, authorization: `Bearer ${token}` } }),
  });
  t.after(() => source.close());
  await once(source, "position");
  const heard = new Promise((resolve) => (source.onmessage = resolve));
  await server.stop();
  site.apply({ op: "tick" });
  await site.serve("--listen", new URL(server.url).host);
  assert.equal(JSON.parse((await heard).data).seq, 2);
});

test("an export is served read only, with tokens kept elsewhere", async (t) => {
  const site = new Site(t);
  site.json("export", "-o", "copy.jsonl");
  assert.match(site.run("--ledger", "copy.jsonl", "serve").stderr, /--tokens/);
  const server = await site.serve("--ledger", "copy.jsonl", "--tokens", "tokens");
  const { token } = site.json("token", "create", "owner:ada", "--tokens", "tokens");
  assert.equal((await ask(server, token, "/v1/views/goals")).status, 200);
  assert.equal((await ask(server, token, "/v1/commands", { method: "POST", body: '{"op":"tick"}' })).status, 403);
});

test("two servers share a ledger on PostgreSQL, and never show its password", { skip: lacksPostgres }, async (t) => {
  const [site, url] = [new Site(t), startPostgres(t)];
  const place = ["--ledger", url, "--tokens", "tokens"];
  site.json("init", "--ledger", url);
  assert.match(site.run("serve", "--ledger", url).stderr, /--tokens/);
  const [one, other, { token }] = [
    await site.serve(...place),
    await site.serve(...place),
    site.json("token", "create", "host:h", ...place),
  ];
  const waiting = ask(other, token, "/v1/agenda?wait=work&timeout=2m");
  const open = { method: "POST", body: '{"op":"goal.open","goal":"g","objective":"Work"}' };
  assert.equal((await ask(one, token, "/v1/commands", open)).status, 200);
  const { timed_out, result } = await (await waiting).json();
  assert.deepEqual([timed_out, result.runnable[0].goal], [false, "g"]);
  assert.equal((await (await ask(other, token, "/v1/commands", open)).json()).replayed, true);
  assert.deepEqual([await one.stop(), await other.stop()], [0, 0]);
  const shown = site.run("token", "list", "--ledger", url, "--tokens", "none");
  assert.ok(!(one.printed + shown.stdout + shown.stderr).includes(new URL(url).password));
});
