// npm run demo: the main job in the terminal, on generated sample data.
import { buildEngine, program, quick } from "./steps/cargo.mjs";
import { handOver } from "./steps/shell.mjs";

buildEngine(quick);
handOver(program(quick, "hadal"), ["demo", ...process.argv.slice(2)]);
