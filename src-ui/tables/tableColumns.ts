import type { ColumnPolicy, TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { tablesOf, useCollaborations } from "../collab/api";

/** `path` is `table.column`. Either name may hold a dot, so a path is looked up and never split. */
export type TableColumn = ColumnPolicy & { table: string; path: string; isKey: boolean };

const tableColumns = (tables: Pick<TableInfo, "name" | "policy">[]): TableColumn[] =>
  tables.flatMap(({ name: table, policy }) =>
    policy.columns.map((column) => ({
      ...column,
      table,
      path: `${table}.${column.name}`,
      isKey: policy.primaryKey.includes(column.name),
    })),
  );

/** Of the workspace's own tables, and of its collaborations'. */
export function useTableColumns(): TableColumn[] {
  const { data: tables = [] } = useReply("tables", {});
  return tableColumns([...tables, ...tablesOf(useCollaborations().data)]);
}
