// npm run types: regenerate the TypeScript types of the engine's commands.
import { writeFileSync } from "node:fs";
import path from "node:path";
import { buildEngine, program, quick } from "./steps/cargo.mjs";
import { root, run } from "./steps/shell.mjs";

buildEngine(quick);
const { stdout } = run(program(quick, "hadal"), ["types"], { stdio: ["ignore", "pipe", "inherit"] });
writeFileSync(path.join(root, "src-ui", "backend", "generated.ts"), stdout);
