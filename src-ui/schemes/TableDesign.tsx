import { Layers } from "lucide-react";
import type { ReactNode } from "react";
import type { DesignInfo, TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { useIsBusy } from "../tasks/tasks";
import { DesignView } from "./DesignView";

type DesignProps = { table: TableInfo; design: DesignInfo; onAdd: () => void };

export function TableDesign({ table, design, onAdd }: DesignProps): ReactNode {
  const isBusy = useIsBusy(table.name);
  return (
    <div className="stack">
      <div className="row">
        {table.owner === null && (
          <Button icon={Layers} disabled={isBusy} onClick={onAdd}>
            Add schemes for a workload
          </Button>
        )}
        <p className="muted">
          Every query works. What these schemes cannot do at the site is finished on this computer.
        </p>
      </div>
      <DesignView design={design} rows={table.rows} />
    </div>
  );
}
