import type { Question, Tab } from "../backend/generated";
import { openTab } from "../desk/desk";
import { fresh } from "./controls/fresh";
import { NO_SOURCE } from "./kinds";

export function openBuilder(table?: string): void {
  const steps: Question["steps"] = [
    table ? { kind: "data", source: { kind: "table", name: table } } : fresh({ kind: "data", source: NO_SOURCE }),
  ];
  const title: Partial<Tab> = table ? { title: table } : {};
  openTab({ ...title, question: { steps, timeZone: null } });
}
