// ESLint's rules. `npm run lint` runs from the repository's root, to reach the tests and the benchmark.
import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import globals from "globals";
import ts from "typescript-eslint";

export default ts.config(
  js.configs.recommended,
  // Tests pass functions to the page, so they also use the browser's globals.
  { files: ["**/*.mjs"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
  { files: ["**/*.ts", "**/*.tsx"], extends: [ts.configs.strict] },
  { files: ["tools/panel/page/**/*.{ts,tsx}"], extends: [hooks.configs["recommended-latest"]] },
);
