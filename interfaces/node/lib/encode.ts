/** JavaScript values as the JSON that the ledger reads. `JSON.stringify` would turn some mistakes into absent fields. */

import { types } from "node:util";

import { model, type Shape } from "./addon.js";

/** Deeper than any request, so only a value that contains itself gets here. */
const DEEPEST = 32;

/** A value that JSON cannot hold. */
export class Unwritable extends Error {}

const fieldsByType = new Map<string, Map<string, Shape>>();
for (const [name, type] of Object.entries(model.types)) {
  fieldsByType.set(name, new Map(type?.fields?.map((field) => [field.name, field.shape])));
}
const fieldsByOp = new Map(Object.entries(model.commands).map(([op, command]) => [op, fieldsByType.get(command?.input ?? "")]));
/** What the methods themselves take. */
const ownFields = new Map([["timeout", "span"]]);

export function encode(value: unknown, shape?: Shape, depth = 0): string {
  switch (typeof value) {
    case "string":
      return JSON.stringify(value);
    case "boolean":
    case "bigint":
      return String(value);
    case "number":
      return encodeNumber(value, shape);
    case "undefined":
      return "null";
    case "object":
      if (depth > DEEPEST) throw new Unwritable("is nested too deeply");
      return value === null ? "null" : encodeObject(value, shape, depth + 1);
    default:
      throw new Unwritable(`cannot be a ${typeof value}`);
  }
}

function encodeNumber(value: number, shape?: Shape): string {
  if (!Number.isFinite(value)) throw new Unwritable("must be a finite number");
  if (shape === "span") return `"${Math.round(value)}ms"`;
  if (shape !== "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER) {
    throw new Unwritable("is past 2^53 - 1, where a number is no longer exact");
  }
  return String(value);
}

function encodeObject(value: object, shape: Shape | undefined, depth: number): string {
  const { list, map, named } = typeof shape === "object" ? shape : {};
  if (Array.isArray(value)) return `[${Array.from(value, (item) => encode(item, list, depth)).join()}]`;
  if (types.isDate(value)) {
    if (Number.isNaN(value.getTime())) throw new Unwritable("is an invalid Date");
    return `"${value.toISOString()}"`;
  }
  if (types.isPromise(value) || types.isSet(value)) throw new Unwritable(`cannot be a ${value.constructor.name}`);
  const op = (value as { op?: string }).op ?? "";
  const fields = shape === undefined ? (fieldsByOp.get(op) ?? ownFields) : fieldsByType.get(named ?? "");
  let json = "";
  for (const [name, item] of types.isMap(value) ? value : Object.entries(value)) {
    try {
      json += `${json && ","}${JSON.stringify(String(name))}:${encode(item, map ?? fields?.get(String(name)), depth)}`;
    } catch (error) {
      throw error instanceof Unwritable ? new Unwritable(`${String(name)}: ${error.message}`) : error;
    }
  }
  return `{${json}}`;
}
