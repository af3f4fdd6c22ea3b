import type { ReactNode } from "react";
import { Dialog } from "../design/Dialog";
import type { Query } from "../query/query";
import { EditSteps } from "./EditSteps";

/** What Run leads to for a DELETE or an UPDATE. */
export function EditDialog({ query, onClose }: { query: Query; onClose: () => void }): ReactNode {
  return (
    <Dialog title="Change rows" description="Rows are counted first, and changed once you confirm." onClose={onClose}>
      <EditSteps query={query} onClose={onClose} />
    </Dialog>
  );
}
