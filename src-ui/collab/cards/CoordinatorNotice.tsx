import type { ReactNode } from "react";
import { Notice } from "../../design/Notice";

/** Who will coordinate a network: the engine takes the first member that offers no table. */
export function CoordinatorNotice({ coordinator }: { coordinator: string | undefined }): ReactNode {
  return (
    <Notice tone="info">
      {coordinator === undefined
        ? "A network needs a coordinator, such as a regulator: a member that offers no table. Add such a card, or offer none yourself."
        : `${coordinator} will coordinate, as the first member that offers no table.`}{" "}
      Two or more others each offer a table with one row of figures, and a table of edges: the amounts between them and
      other members.
    </Notice>
  );
}
