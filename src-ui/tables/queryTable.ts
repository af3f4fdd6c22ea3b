import { openTab } from "../desk/desk";
import { quoted } from "../editor/identifiers";

export function queryTable(name: string): void {
  openTab({ title: name, sql: `SELECT *\nFROM ${quoted(name)}\nLIMIT 1000` });
}
