import { readFileSync } from "node:fs";
import js from "@eslint/js";
import globals from "globals";
import { scripts, shipped } from "./scripts.js";

const classic = scripts.filter(
  (path) => path.endsWith(".js") && !/^(import|export|(\S.* = )?await)\b/m.test(readFileSync(path, "utf8")),
);

export default [
  { ignores: ["bin/", "dist/"] },
  {
    files: ["**/*.{js,mjs,jsx}"],
    languageOptions: {
      globals: { ...globals.browser, ...globals.worker, ...globals.serviceworker, ...globals.node },
      parserOptions: { ecmaFeatures: { jsx: true } },
    },
    linterOptions: { reportUnusedDisableDirectives: "error" },
    rules: {
      ...js.configs.recommended.rules,
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-redeclare": ["error", { builtinGlobals: false }],
      // Classic scripts in one folder share their top-level names.
      "no-unused-vars": ["error", { vars: "local", argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
    },
  },
  ...classic.map((path) => ({ files: [path], languageOptions: { sourceType: "script" } })),
  // tsc resolves names across files, which eslint cannot.
  ...shipped.filter((path) => !path.endsWith(".d.ts")).map((path) => ({ files: [path], rules: { "no-undef": "off" } })),
];
