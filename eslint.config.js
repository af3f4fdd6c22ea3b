import js from "@eslint/js";
import hooks from "eslint-plugin-react-hooks";
import { defineConfig, globalIgnores } from "eslint/config";
import globals from "globals";
import ts from "typescript-eslint";

export default defineConfig(
  globalIgnores(["bin", "target", "test-results", "src-tauri", "src-ui/backend/generated.ts"]),
  js.configs.recommended,
  { files: ["**/*.{js,mjs}"], extends: [ts.configs.recommended], languageOptions: { globals: globals.node } },
  {
    files: ["**/*.{ts,tsx}"],
    extends: [ts.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
  },
  {
    files: ["src-ui/**"],
    extends: [hooks.configs.flat.recommended],
    rules: {
      "@typescript-eslint/explicit-module-boundary-types": "error",
      // This one concerns React's compiler, which is not used.
      "react-hooks/incompatible-library": "off",
      "no-console": "error",
      "no-restricted-syntax": [
        "error",
        {
          selector: "JSXAttribute[name.name='dangerouslySetInnerHTML'], MemberExpression[property.name='innerHTML']",
          message: "A cell's text must stay text.",
        },
      ],
    },
  },
);
