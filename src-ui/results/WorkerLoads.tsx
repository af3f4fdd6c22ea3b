import { Network } from "lucide-react";
import { Tooltip } from "radix-ui";
import { useState, type ReactNode } from "react";
import type { WorkerLoad } from "../backend/generated";
import { Notice } from "../design/Notice";
import { byteSize, count, plural } from "../design/quantities";

/** How many workers divided a query, and on hover or focus what each did. */
export function WorkerLoads({ workers }: { workers: WorkerLoad[] }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  if (workers.length < 2) return null;
  return (
    <Tooltip.Provider delayDuration={150}>
      <Tooltip.Root open={isOpen} onOpenChange={setOpen}>
        <Tooltip.Trigger
          className="chip"
          onClick={(event) => {
            // Left to itself, a tooltip closes at a click.
            event.preventDefault();
            setOpen(true);
          }}
        >
          <Network />
          {plural(workers.length, "worker")}
        </Tooltip.Trigger>
        <Tooltip.Portal>
          <Tooltip.Content className="popover result-workers" align="start" sideOffset={4} collisionPadding={8}>
            <table className="sheet">
              <thead>
                <tr>
                  <th>Worker</th>
                  <th>Rows</th>
                  <th>Read</th>
                  <th>Sent to the others</th>
                </tr>
              </thead>
              <tbody>
                {workers.map(({ worker, rows, readBytes, sentBytes }) => (
                  <tr key={worker}>
                    <td>{worker}</td>
                    <td>{count(rows)}</td>
                    <td>{byteSize(readBytes)}</td>
                    <td>{byteSize(sentBytes)}</td>
                  </tr>
                ))}
              </tbody>
            </table>
          </Tooltip.Content>
        </Tooltip.Portal>
      </Tooltip.Root>
    </Tooltip.Provider>
  );
}

/** The workers that a finished query did without. */
export function AbsentWorkers({ addresses }: { addresses: string[] }): ReactNode {
  if (addresses.length === 0) return null;
  return (
    <div className="result-warning">
      <Notice tone="warning">
        The {addresses.length === 1 ? "worker" : "workers"} at {addresses.join(", ")} did not answer, so the rest of the
        pool did the work. The result is complete.
      </Notice>
    </div>
  );
}
