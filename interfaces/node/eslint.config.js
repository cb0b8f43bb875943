import javascript from "@eslint/js";
import typescript from "typescript-eslint";

const globals = ["AbortController", "AbortSignal", "URL", "console", "performance", "process", "setTimeout"];

export default [
  { ignores: ["**/dist", "**/model.d.ts"] },
  javascript.configs.recommended,
  ...typescript.configs.strict,
  { languageOptions: { globals: Object.fromEntries(globals.map((name) => [name, "readonly"])) } },
];
