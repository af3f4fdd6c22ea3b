import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

/** A table is known by its name, and a query by its place, since its name is being typed. `page` is a network's. */
export type Part = { table?: string; query?: number; page?: "program" | "members" | "sources" };

type LinkProps = { icon: LucideIcon; name: string; note?: string; isCurrent?: boolean; onClick: () => void };

export function PartLink({ icon: Icon, name, note, isCurrent, onClick }: LinkProps): ReactNode {
  return (
    <button className="nav-item" aria-current={isCurrent} onClick={onClick}>
      <Icon />
      <span className="truncate">{name}</span> {note && <span className="nav-note">{note}</span>}
    </button>
  );
}
