import {
  Archive,
  Download,
  Eraser,
  FileUp,
  FolderLock,
  KeyRound,
  SquareCode,
  Table2,
  Users,
  type LucideIcon,
} from "lucide-react";
import type { EventKind } from "../backend/generated";
import { COLLABORATION_ICON } from "../collab/words";

export const KINDS: Record<EventKind, { label: string; icon: LucideIcon }> = {
  import: { label: "Import", icon: FileUp },
  query: { label: "Query", icon: SquareCode },
  edit: { label: "Edit", icon: Eraser },
  table: { label: "Table", icon: Table2 },
  export: { label: "Export", icon: Download },
  share: { label: "Share", icon: Users },
  collaboration: { label: "Collaboration", icon: COLLABORATION_ICON },
  keys: { label: "Keys", icon: KeyRound },
  backup: { label: "Backup", icon: Archive },
  workspace: { label: "Workspace", icon: FolderLock },
};

export const EVERY_KIND = Object.keys(KINDS) as EventKind[];
