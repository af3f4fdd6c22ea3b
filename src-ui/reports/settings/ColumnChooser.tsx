import type { ReactElement, ReactNode } from "react";
import { Popover } from "../../design/Popover";
import { SearchList } from "../../design/SearchList";
import { SensitivityIcon } from "../../sensitivity/Sensitivity";
import { useTableColumns } from "../../tables/tableColumns";

export function ColumnChooser({
  trigger,
  onChoose,
}: {
  trigger: ReactElement;
  onChoose: (path: string) => void;
}): ReactNode {
  const columns = useTableColumns();
  return (
    <Popover label="Columns" trigger={trigger}>
      {(close) => (
        <SearchList
          label="Search columns"
          choices={columns.map(({ path, sensitivity, isKey }) => ({
            label: path,
            icon: <SensitivityIcon level={sensitivity} />,
            note: isKey ? "key" : undefined,
            choose() {
              onChoose(path);
              close();
            },
          }))}
        />
      )}
    </Popover>
  );
}

export function ColumnPath({ path }: { path: string }): ReactNode {
  const column = useTableColumns().find((column) => column.path === path);
  return (
    <>
      {column && <SensitivityIcon level={column.sensitivity} />}
      <span className="truncate">{column ? path : `${path} (missing)`}</span>
    </>
  );
}
