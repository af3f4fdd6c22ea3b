import "./tables.css";
import { ChevronRight } from "lucide-react";
import { Collapsible } from "radix-ui";
import type { ReactNode } from "react";
import type { TablePolicy } from "../backend/generated";
import { SensitivityIcon } from "../sensitivity/Sensitivity";

type ItemProps = { name: string; policy: TablePolicy; isShown?: boolean; onOpen: () => void; children: ReactNode };

/** A table in the sidebar, which unfolds to its columns. Its children follow its name. */
export function TableItem({ name, policy, isShown, onOpen, children }: ItemProps): ReactNode {
  return (
    <Collapsible.Root asChild>
      <li className="table-item">
        <Collapsible.Trigger className="table-twisty" aria-label={`Columns of ${name}`}>
          <ChevronRight />
        </Collapsible.Trigger>
        <button className="nav-item" aria-current={isShown} onClick={onOpen}>
          <span className="truncate">{name}</span> {children}
        </button>
        <Collapsible.Content asChild>
          <ul className="table-columns">
            {policy.columns.map((column) => (
              <li key={column.name} className="row">
                <SensitivityIcon level={column.sensitivity} />
                <span className="truncate" title={column.name}>
                  {column.name}
                </span>
                <span className="nav-note">{column.type}</span>
              </li>
            ))}
          </ul>
        </Collapsible.Content>
      </li>
    </Collapsible.Root>
  );
}
