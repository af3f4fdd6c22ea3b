import { call } from "../backend/call";
import { runTask, type Subject } from "./tasks";

export function verify(table: Subject): void {
  void runTask(table, `Verifying ${table ?? "every table"}`, "verified", call("startVerify", { table }));
}

export function tidy(table: Subject): void {
  void runTask(table, `Tidying ${table ?? "every table"}`, "changed", call("startTidy", { table }));
}
