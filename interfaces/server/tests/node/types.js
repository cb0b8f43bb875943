// Writes the views' types from the binary's own schemas, so that tsc catches a field that the console has wrong.

import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";

import { compile } from "json-schema-to-typescript";

import { BINARY } from "./support.js";

const withoutTitles = (name, value) => (name === "title" && typeof value === "string" ? undefined : value);
const { views } = JSON.parse(execFileSync(BINARY, ["schema"], { maxBuffer: 1 << 26 }), withoutTitles);
const object = (properties) => ({ type: "object", properties, required: Object.keys(properties) });
const schema = object(Object.fromEntries(Object.entries(views).map(([name, view]) => [name, object(view)])));
const types = await compile(schema, "Views", { additionalProperties: false, format: false });
writeFileSync(new URL("../../console/ledger.d.ts", import.meta.url), types);
