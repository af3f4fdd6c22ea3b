import type { ComponentType } from "react";
import type { TableInfo } from "../backend/generated";
import { EraseRows } from "../edit/EraseRows";
import { MeasureTable, ResetBudget, SetBudget } from "../padding/BudgetDialogs";
import { AddSchemes } from "../rework/AddSchemes";
import { ChangePolicy } from "../rework/ChangePolicy";
import { MoveTable } from "../rework/MoveTable";
import { RotateKeys } from "../rework/RotateKeys";
import { DropTable } from "./DropTable";
import { ExportKeys } from "./ExportKeys";
import { ExportTable } from "./ExportTable";
import { RenameTable } from "./RenameTable";

export type TableDialogProps = { table: TableInfo; onClose: () => void };

export const TABLE_DIALOGS = {
  erase: EraseRows,
  rename: RenameTable,
  policy: ChangePolicy,
  schemes: AddSchemes,
  move: MoveTable,
  rotate: RotateKeys,
  export: ExportTable,
  keys: ExportKeys,
  budget: SetBudget,
  reset: ResetBudget,
  measure: MeasureTable,
  drop: DropTable,
} satisfies Record<string, ComponentType<TableDialogProps>>;

export type TableDialog = keyof typeof TABLE_DIALOGS;
