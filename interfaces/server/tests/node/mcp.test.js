// The MCP server, driven by the official SDK's client.

import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import test from "node:test";

import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

import { BINARY, Site, manual } from "./support.js";

function siteWithGoal(t, ...initFlags) {
  const site = new Site(t, ...initFlags);
  site.apply(
    { op: "budget.set", budget: "daily", unit: "tokens", limit: 10000 },
    { op: "goal.open", goal: "parser", objective: "Ship the parser", budgets: ["daily"] },
  );
  return site;
}

async function connect(t, site, actor, args = ["mcp", "--by", actor]) {
  const client = new Client({ name: "test", version: "1" });
  await client.connect(new StdioClientTransport({ command: BINARY, args, cwd: site.folder }));
  t.after(() => client.close());
  const call = async (name, fields) => {
    const { content, isError } = await client.callTool({ name, arguments: fields });
    const reply = JSON.parse(content[0].text);
    assert.equal(isError, !reply.ok || reply.live === false);
    return reply;
  };
  return { client, call, tools: (await client.listTools()).tools };
}

test("an agent completes a Turn, launched and answered as the manual says", async (t) => {
  const site = siteWithGoal(t, "--clock", "manual");
  const page = manual("mcp.md");
  const { args } = JSON.parse(page.text.match(/```json\n(.*?)```/s)[1]).mcpServers.turnledger;
  const { call } = await connect(
    t,
    site,
    null,
    args.map((word) => word.replace("/path/to", site.folder)),
  );
  let real = page.text;
  for (const [exchange, name, fields] of page.text.matchAll(/^→ (\w+) (.*)\n← .*$/gm)) {
    real = real.replace(exchange, `→ ${name} ${fields}\n← ${JSON.stringify(await call(name, JSON.parse(fields)))}`);
  }
  page.expect(real);
  assert.equal(site.view("budget", { budget: "daily" }).spent, 5200);
  assert.equal(site.view("turn", { goal: "parser", turn: "_4" }).agent, "agent:coder");
});

test("each role is listed exactly its own commands and every view, with all their fields but by", async (t) => {
  const site = siteWithGoal(t);
  const { commands, views } = site.json("schema");
  for (const role of ["owner", "host", "agent", "auditor", "reader"]) {
    const { tools } = await connect(t, site, `${role}:x`);
    const own = Object.entries(commands).filter(([, command]) => command.roles.includes(role));
    const expected = [
      ...own.map(([op, { fields }]) => [
        op.replace(".", "_"),
        [...Object.keys(fields.properties ?? {}), "key", "preview"],
      ]),
      ...Object.entries(views).map(([view, { fields }]) => {
        const names = Object.keys(fields.properties ?? {}).filter(
          (name) => `${role} ${view} ${name}` !== "agent next agent",
        );
        return [`show_${view}`, [...names, "as_of", "now"]];
      }),
    ];
    assert.deepEqual(
      tools.map((tool) => [tool.name, Object.keys(tool.inputSchema.properties)]),
      expected,
    );
    assert.ok(tools.every((tool) => tool.description));
    t.diagnostic(`${role}: ${tools.length} tools in ${JSON.stringify(tools).length} characters`);
    if (role === "agent") assert.ok(JSON.stringify(tools).length < 42_000);
  }
});

test("an agent cannot raise a budget, release a hold or approve its own claim", async (t) => {
  const site = siteWithGoal(t);
  const { call, client } = await connect(t, site, "agent:coder");
  const goal = "parser";
  assert.ok((await call("completion_claim", { goal, claim: "c", summary: "Done" })).ok);
  site.apply(
    { op: "audit.start", by: "auditor:u", goal, claim: "c" },
    { op: "hold.place", goal, kind: "user", reason: "Wait" },
  );
  const raise = { budget: "daily", unit: "tokens", limit: 99999 };
  for (const [name, fields] of [
    ["budget_set", raise],
    ["hold_release", { goal, kind: "user" }],
    ["goal_resume", { goal }],
    ["audit_verdict", { goal, claim: "c", attempt: 1, verdict: "approved", report: "Fine" }],
  ]) {
    for (const by of [undefined, "owner:ada", "auditor:u"]) {
      assert.equal((await call(name, { ...fields, by })).refusal.code, "forbidden");
    }
  }
  for (const name of ["turn_admit", "show_budgets"]) {
    assert.equal((await call(name, { ...raise, op: "budget.set" })).refusal.code, "invalid");
  }
  await assert.rejects(client.callTool({ name: "sudo" }), /there is no tool sudo/);
  const card = site.view("card", { goal });
  assert.deepEqual([card.budgets[0].limit, card.holds, card.audit.saved], [10000, ["user"], false]);
});

test("an owner continues a Run with the command that the ledger offers", async (t) => {
  const site = siteWithGoal(t);
  const goal = "parser";
  site.apply(
    { op: "run.start", goal, run: "r", workspace: "w" },
    { op: "run.stop", goal, run: "r", reason: "interrupted" },
  );
  const { call } = await connect(t, site, "owner:ada");
  const { op, ...fields } = (await call("show_resume", { goal })).result.command;
  assert.ok((await call(op.replace(".", "_"), fields)).ok);
  assert.equal(site.view("card", { goal }).run.continues, "r");
});

test("--tools leaves only the tools that it names, of those that the role has", async (t) => {
  const site = siteWithGoal(t);
  const { client, tools } = await connect(t, site, null, ["mcp", "--by", "agent:a", "--tools", "show_next,turn_admit"]);
  assert.deepEqual(
    tools.map((tool) => tool.name),
    ["turn_admit", "show_next"],
  );
  await assert.rejects(client.callTool({ name: "show_goals" }), /there is no tool/);
  assert.match(site.run("mcp", "--by", "agent:a", "--tools", "budget_set").stderr, /agent:a has no tool budget_set/);
});

test("long lists come in short pages, and a dead admission is an error", async (t) => {
  const site = siteWithGoal(t);
  site.apply(...Array.from({ length: 30 }, (_, n) => ({ op: "todo.add", goal: "parser", todo: `t${n}`, text: "Do" })));
  const { call } = await connect(t, site, "agent:coder");
  assert.equal((await call("show_todos", { goal: "parser" })).result.todos.length, 20);
  assert.equal((await call("show_todos", { goal: "parser", limit: 25 })).result.todos.length, 25);
  const admit = { goal: "parser", turn: "t", todo: "t0", reserve: { tokens: 1 } };
  await call("turn_admit", admit);
  await call("turn_writeback", { goal: "parser", turn: "t", outcome: "progress", usage: "unknown" });
  assert.match((await call("turn_admit", admit)).refusal.message, /no longer permits/);
});

test("it needs --by, and answers all that it was sent before its input ended", (t) => {
  const site = siteWithGoal(t);
  assert.deepEqual([site.run("mcp").status, site.run("mcp", "--by", "agent:a").status], [2, 0]);
  const clientInfo = { name: "test", version: "1" };
  const input = [
    { id: 1, method: "initialize", params: { protocolVersion: "2025-06-18", capabilities: {}, clientInfo } },
    { method: "notifications/initialized" },
    { id: 2, method: "tools/call", params: { name: "tick", arguments: {} } },
  ].map((message) => `${JSON.stringify({ jsonrpc: "2.0", ...message })}\r\n`);
  const { status, stdout } = spawnSync(BINARY, ["mcp", "--by", "host:h"], {
    ...site.options,
    input: input.toSpliced(2, 0, "{\n").join(""),
  });
  assert.equal(status, 0);
  assert.equal(JSON.parse(JSON.parse(stdout.trim().split("\n").at(-1)).result.content[0].text).seq, 4);
});

test("--goals keeps an agent to its own, and none of its tools needs a person's leave", async (t) => {
  const site = siteWithGoal(t);
  site.apply({ op: "goal.open", goal: "other", objective: "Not yours" });
  const { call, tools } = await connect(t, site, null, ["mcp", "--by", "agent:a", "--goals", "parser"]);
  assert.equal((await call("turn_admit", { goal: "other" })).refusal.code, "forbidden");
  assert.equal((await call("show_goals", {})).result.goals.length, 1);
  for (const { name, annotations: hints } of tools) {
    assert.ok(hints.openWorldHint === false && (hints.readOnlyHint || hints.destructiveHint === false), name);
  }
});

test("a call that cannot be parsed is answered under its id", (t) => {
  const clientInfo = { name: "test", version: "1" };
  const params = { protocolVersion: "2025-06-18", capabilities: {}, clientInfo };
  const values = ['"\\ud83d"', '"\xff"', "[".repeat(999) + "]".repeat(999), `"${"x".repeat(9 << 20)}"`];
  const lines = [
    JSON.stringify({ jsonrpc: "2.0", id: "first", method: "initialize", params }),
    ...values.map(
      (goal, id) =>
        `{"method":"tools/call","params":{"name":"show_card","arguments":{"goal":${goal}}},"jsonrpc":"2.0","id":${id}}`,
    ),
  ];
  const input = Buffer.from(lines.join("\n"), "latin1");
  const { stdout } = spawnSync(BINARY, ["mcp", "--by", "agent:a"], { ...siteWithGoal(t).options, input });
  const errors = stdout
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line))
    .filter((reply) => reply.result.isError);
  assert.deepEqual(
    errors.map((reply) => reply.id),
    [0, 1, 2, 3],
  );
});
