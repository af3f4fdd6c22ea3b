import type { ColumnPolicy, TableInfo } from "../../backend/generated";

/** `path` is `table.column`. Either name may hold a dot, so a path is looked up and never split. */
export type TableColumn = ColumnPolicy & { table: string; path: string; isKey: boolean };

export const tableColumns = (tables: TableInfo[]): TableColumn[] =>
  tables.flatMap(({ name: table, policy }) =>
    policy.columns.map((column) => ({
      ...column,
      table,
      path: `${table}.${column.name}`,
      isKey: policy.primaryKey.includes(column.name),
    })),
  );
