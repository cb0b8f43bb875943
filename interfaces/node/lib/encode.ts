/** JavaScript values as the JSON that the ledger reads. `JSON.stringify` would turn some mistakes into absent fields. */

import { types } from "node:util";

import { fieldsByType, model, type Shape } from "./addon.js";

/** Deeper than any request, so only a value that contains itself gets here. */
const DEEPEST = 32;
/** Text that needs no escapes, as most names and ids do. */
const PLAIN = /^[\w.: -]*$/;

/** A value that JSON cannot hold. */
export class Unwritable extends Error {}

const fieldsByOp = new Map(Object.entries(model.commands).map(([op, command]) => [op, fieldsByType.get(command?.input ?? "")]));
/** What the methods themselves take. */
const ownFields = new Map([["timeout", "span"]]);

export function encode(value: unknown, shape?: Shape, depth = 0): string {
  switch (typeof value) {
    case "string":
      return quoted(value);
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

function quoted(text: string): string {
  return PLAIN.test(text) ? `"${text}"` : JSON.stringify(text);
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
  if (value.constructor === Object) return encodeEntries(value as Record<string, unknown>, shape, depth);
  const list = typeof shape === "object" ? shape.list : undefined;
  if (Array.isArray(value)) return `[${Array.from(value, (item) => encode(item, list, depth)).join()}]`;
  if (types.isDate(value)) {
    if (Number.isNaN(value.getTime())) throw new Unwritable("is an invalid Date");
    return `"${value.toISOString()}"`;
  }
  if (types.isPromise(value) || types.isSet(value)) throw new Unwritable(`cannot be a ${value.constructor.name}`);
  return encodeEntries(types.isMap(value) ? Object.fromEntries(value) : value, shape, depth);
}

function encodeEntries(entries: Record<string, unknown>, shape: Shape | undefined, depth: number): string {
  const { map, named } = typeof shape === "object" ? shape : {};
  const fields = shape === undefined ? (fieldsByOp.get(entries.op as string) ?? ownFields) : fieldsByType.get(named ?? "");
  let json = "";
  for (const name of Object.keys(entries)) {
    try {
      json += `${json && ","}${quoted(name)}:${encode(entries[name], map ?? fields?.get(name), depth)}`;
    } catch (error) {
      throw error instanceof Unwritable ? new Unwritable(`${name}: ${error.message}`) : error;
    }
  }
  return `{${json}}`;
}
