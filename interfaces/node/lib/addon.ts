/** The native addon, and the model that it describes. */

import { createRequire } from "node:module";

export interface Connection {
  call(method: string, argument: string): string;
  submit(method: string, argument: string, actor: string | undefined, queue: AnswerQueue, ticket: number): void;
}

export interface AnswerQueue {
  take(): string;
  cancel(ticket: number): void;
}

/** What a value holds: a word such as `time`, or a container. */
export type Shape = string | { list?: Shape; map?: Shape; named?: string };

interface Model {
  types: Record<string, Type | undefined>;
  commands: Record<string, Operation | undefined>;
  views: Record<string, Operation | undefined>;
}

export interface Type {
  fields?: { name: string; shape: Shape }[];
  tagged?: { tag: string; variants: Record<string, string | undefined> };
}

interface Operation {
  input: string;
  output: string;
}

interface Addon {
  Connection: new () => Connection;
  AnswerQueue: new (wake: () => void) => AnswerQueue;
  describe(): string;
  startLog(level: string, wake: () => void): void;
  takeLog(): string;
}

export const addon = createRequire(import.meta.url)(`./turnledger.${process.platform}-${process.arch}.node`) as Addon;

export const model = JSON.parse(addon.describe()) as Model;

/** The shapes of each type's fields, by the type's name. */
export const fieldsByType = new Map(
  Object.entries(model.types).map(([name, type]) => [name, new Map(type?.fields?.map((field) => [field.name, field.shape]))]),
);
