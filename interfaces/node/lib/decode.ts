/** Answers as JavaScript values. They are changed in place, and only where the model says that JSON falls short. */

import { fieldsByType, model, type Shape } from "./addon.js";
import { errorOf } from "./errors.js";
import type { Fault } from "./model.js";

/** Nothing, or a type's name, its value, and the command whose result it holds. */
export type Answer = null | [name: string, value: unknown, op?: string];

const MILLISECONDS: Record<string, number | undefined> = { d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

/** The answer's value. A failure is thrown, unless it is in a list. */
export function decode(answer: Answer): unknown {
  const value = valueOf(answer);
  if (answer?.[0] === "Fault") throw value;
  return value;
}

function valueOf(answer: Answer): unknown {
  if (answer === null) return undefined;
  const [name, value, op = ""] = answer;
  if (name === "List") return (value as Answer[]).map(valueOf);
  const revived = reviveNamed(value, (model.commands[name] ?? model.views[name])?.output ?? name, op);
  return name === "Fault" ? errorOf(revived as Fault) : revived;
}

function revive(value: unknown, shape: Shape, op: string): unknown {
  switch (shape) {
    case "time":
      return new Date(value as string);
    case "span":
      return milliseconds(value as string);
    case "integer":
    case "total":
      // The addon quotes those that a number would round.
      return typeof value === "string" ? BigInt(value) : value;
    case "result":
      return reviveNamed(value, model.commands[op]?.output ?? "", op);
  }
  if (typeof shape === "string") return value;
  if (shape.named !== undefined) return reviveNamed(value, shape.named, op);
  const [inner, items] = [shape.list ?? shape.map, value as Record<string, unknown>];
  if (inner === undefined || inner === "text") return value;
  if (Array.isArray(value)) return value.map((item) => revive(item, inner, op));
  for (const key of Object.keys(items)) items[key] = revive(items[key], inner, op);
  return value;
}

function reviveNamed(value: unknown, name: string, op: string): unknown {
  const [type, object] = [model.types[name], value as Record<string, unknown>];
  if (type?.tagged) return reviveNamed(value, type.tagged.variants[object[type.tagged.tag] as string] ?? "", op);
  const fields = type?.fields && fieldsByType.get(name);
  if (fields === undefined) return value;
  for (const key in object) {
    const [field, shape] = [object[key], fields.get(key) ?? "text"];
    if (field === null) Reflect.deleteProperty(object, key);
    else if (shape !== "text") {
      const revived = revive(field, shape, op);
      if (revived !== field) object[key] = revived;
    }
  }
  return value;
}

function milliseconds(span: string): number {
  const parts = [...span.matchAll(/(\d+)([a-z]+)/g)];
  return parts.reduce((sum, [, count, unit = ""]) => sum + Number(count) * (MILLISECONDS[unit] ?? NaN), 0);
}
