// Builds dist/: the addon, the JavaScript and its declarations, and copies in the licences.
// Set TURNLEDGER_ADDON to use a library that is already built.
import { execFileSync } from "node:child_process";
import { copyFileSync, rmSync } from "node:fs";
import { createRequire } from "node:module";
import { basename } from "node:path";

process.chdir(import.meta.dirname);

function builtAddon() {
  const build = ["build", "--locked", "--release", "--message-format", "json-render-diagnostics"];
  const messages = execFileSync("cargo", build, { encoding: "utf8", maxBuffer: 1 << 28, stdio: ["ignore", "pipe", "inherit"] });
  const artifacts = messages.trim().split("\n").map((line) => JSON.parse(line));
  return artifacts.find((artifact) => artifact.target?.name === "turnledger_node").filenames[0];
}

const addon = process.env.TURNLEDGER_ADDON ?? builtAddon();
rmSync("dist", { recursive: true, force: true });
execFileSync(process.execPath, [createRequire(import.meta.url).resolve("typescript/bin/tsc")], { stdio: "inherit" });
copyFileSync("lib/model.d.ts", "dist/model.d.ts");
for (const file of ["LICENSE-APACHE", "LICENSE-MIT", "docs/package/README.md"]) copyFileSync(`../../${file}`, basename(file));
copyFileSync(addon, `dist/turnledger.${process.platform}-${process.arch}.node`);
