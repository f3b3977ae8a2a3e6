// Type-checks the shipped scripts. Each folder is one program, because classic
// scripts share a scope with their neighbours and with nobody else.
import { spawnSync } from "node:child_process";
import { dirname, join } from "node:path";
import { shipped } from "./scripts.js";

const tsc = join(import.meta.dirname, "node_modules/.bin/tsc");
const options = [
  "--ignoreConfig", "--noEmit", "--allowJs", "--checkJs", "--strict", "--skipLibCheck",
  "--target", "esnext", "--module", "preserve", "--lib", "esnext,dom",
];

for (const folder of new Set(shipped.map(dirname))) {
  const files = shipped.filter((path) => dirname(path) === folder);
  const { status, error } = spawnSync(tsc, [...options, ...files], { stdio: "inherit" });
  if (error) throw error;
  if (status !== 0) process.exitCode = 1;
}
