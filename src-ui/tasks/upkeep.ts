import { call } from "../backend/call";
import { runTask } from "./tasks";

export function verify(table: string | null): void {
  void runTask(table, `Verifying ${table ?? "every table"}`, "verified", call("startVerify", { table }));
}

export function tidy(table: string | null): void {
  void runTask(table, `Tidying ${table ?? "every table"}`, "changed", call("startTidy", { table }));
}
