import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";

/** Every script under the working directory that git does not ignore. */
export const scripts = execFileSync(
  "git",
  ["ls-files", "-z", "--cached", "--others", "--exclude-standard", "*.js", "*.mjs", "*.jsx", "*.d.ts"],
  { encoding: "utf8" },
)
  .split("\0")
  .filter((path) => existsSync(path));

/** The scripts that ship in the binary, as opposed to fixtures and tools. */
export const shipped = scripts.filter((path) => !/^\.|^e2e\/|(^|\/)testdata\//.test(path));
