import { HardDrive } from "lucide-react";
import type { ReactNode } from "react";
import type { StoredColumn, TableInfo } from "../backend/generated";
import { useReply } from "../backend/queries";
import { byteSize, count } from "../design/quantities";
import { Empty, Loaded } from "../design/states";
import { storedAs } from "../schemes/schemes";
import { SensitivityIcon } from "../sensitivity/Sensitivity";
import { needsParties } from "../sites/protections";
import { hexDump } from "./bytes";

const ROWS_SHOWN = 3;
const BYTES_PER_LINE = 16;

/** The real stored bytes of each column, beside the values that they hold. */
export function ServerView({ table }: { table: TableInfo }): ReactNode {
  return (
    <Loaded reply={useReply("serverView", { table: table.name })} what="the stored bytes">
      {({ segment, segmentBytes, columns, rows }) =>
        segment === null ? (
          <Empty icon={HardDrive} title="Nothing is stored">
            This table has no rows, so the site holds no segment of it.
          </Empty>
        ) : (
          <div className="stack">
            <p className="muted">
              Read just now from segment <code>{segment}</code> ({byteSize(segmentBytes)}) at {table.site}.
              {needsParties(table.protection) && " These are shares, which tell no one worker the values."}
              {table.design &&
                " A column may be stored under several schemes, and these are its first bytes. The site has no key, and can read only columns marked none."}
            </p>
            <table className="sheet server-view" aria-label="Server's view">
              <thead>
                <tr>
                  <th>Column</th>
                  <th>You see</th>
                  <th colSpan={2}>The site stores</th>
                </tr>
              </thead>
              <tbody>
                {columns.map((column, at) => (
                  <StoredRow
                    key={at}
                    column={column}
                    schemes={storedAs(table.design, column.name)}
                    values={rows.slice(0, ROWS_SHOWN).map((row) => row[at] ?? null)}
                  />
                ))}
              </tbody>
            </table>
          </div>
        )
      }
    </Loaded>
  );
}

type RowProps = { column: StoredColumn; schemes: string[]; values: (string | null)[] };

function StoredRow({ column, schemes, values }: RowProps): ReactNode {
  const { digits, ascii } = hexDump(column.hex, ROWS_SHOWN * BYTES_PER_LINE);
  return (
    <tr>
      <th scope="row">
        <span className="row">
          <SensitivityIcon level={column.sensitivity} />
          {column.name}
        </span>
        <span className="muted small">
          {byteSize(column.length)} at byte {count(column.offset)}
        </span>
        {schemes.map((scheme) => (
          <div key={scheme} className="muted small">
            {scheme}
          </div>
        ))}
      </th>
      <td className="mono">
        {values.map((value, at) => (
          <div key={at} className="truncate">
            {value ?? <span className="null">NULL</span>}
          </div>
        ))}
      </td>
      <td className="stored mono">
        <div className="stored-digits">{digits}</div>
      </td>
      <td className="stored mono">
        <div className="stored-ascii">{ascii}</div>
      </td>
    </tr>
  );
}
