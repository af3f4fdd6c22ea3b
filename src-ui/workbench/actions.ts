// What can be done from anywhere. The sidebar, the search, the shortcuts and the native menus all come here.
import {
  Archive,
  FileSignature,
  FileUp,
  Fingerprint,
  FlaskConical,
  History,
  IdCard,
  ListTree,
  Lock,
  Plus,
  RefreshCw,
  ScrollText,
  Search,
  Server,
  Settings,
  SunMoon,
  Users,
  X,
  type LucideIcon,
} from "lucide-react";
import { create } from "zustand";
import { openBuilder } from "../builder/open";
import { syncNow } from "../collab/sync";
import { COLLABORATION_ICON } from "../collab/words";
import { switchTheme } from "../design/theme";
import { toastError } from "../design/toasts";
import { closeTab, openTab, showPage, useDesk } from "../desk/desk";
import { REPORT_ICON } from "../desk/icons";
import { openWizard } from "../import/wizard";
import { newReport } from "../reports/api";
import { copyIdentity } from "../sharing/identity";
import { askForShare } from "../sharing/offer";
import { lockWorkspace } from "../workspace/session";

type Overlay = "search" | "addSite" | "backUp" | "newCollaboration" | "card" | "openAgreement" | "whatIf";

export const useOverlay = create<{ open: Overlay | null }>(() => ({ open: null }));

export const closeOverlay = (): void => useOverlay.setState({ open: null });

function closeFront(): void {
  const { page, desk } = useDesk.getState();
  if (page) showPage(null);
  else if (desk.active) closeTab(desk.active);
}

export type Action = { label: string; icon: LucideIcon; run: () => void };

export const ACTIONS = {
  newQuery: { label: "New query", icon: Plus, run: () => void openTab() },
  buildQuery: { label: "Build a query", icon: ListTree, run: () => openBuilder() },
  newReport: { label: "New report", icon: REPORT_ICON, run: () => void newReport().catch(toastError) },
  importFiles: { label: "Import files", icon: FileUp, run: openWizard },
  addSite: { label: "Add a site", icon: Server, run: () => useOverlay.setState({ open: "addSite" }) },
  history: { label: "History", icon: History, run: () => showPage({ kind: "history" }) },
  openShare: { label: "Open a share file", icon: Users, run: askForShare },
  newCollaboration: {
    label: "New collaboration",
    icon: COLLABORATION_ICON,
    run: () => useOverlay.setState({ open: "newCollaboration" }),
  },
  card: { label: "My card, to join a collaboration", icon: IdCard, run: () => useOverlay.setState({ open: "card" }) },
  openAgreement: {
    label: "Open an agreement file",
    icon: FileSignature,
    run: () => useOverlay.setState({ open: "openAgreement" }),
  },
  whatIf: {
    label: "What if, on a network of my own",
    icon: FlaskConical,
    run: () => useOverlay.setState({ open: "whatIf" }),
  },
  sync: { label: "Sync collaborations", icon: RefreshCw, run: () => void syncNow().catch(toastError) },
  copyIdentity: { label: "Copy my identity", icon: Fingerprint, run: copyIdentity },
  backUp: { label: "Back up", icon: Archive, run: () => useOverlay.setState({ open: "backUp" }) },
  log: { label: "Log", icon: ScrollText, run: () => showPage({ kind: "log" }) },
  settings: { label: "Settings", icon: Settings, run: () => showPage({ kind: "settings" }) },
  closeTab: { label: "Close tab", icon: X, run: closeFront },
  search: { label: "Search", icon: Search, run: () => useOverlay.setState({ open: "search" }) },
  switchTheme: { label: "Switch between light and dark", icon: SunMoon, run: switchTheme },
  lock: { label: "Lock workspace", icon: Lock, run: () => void lockWorkspace().catch(toastError) },
} satisfies Record<string, Action>;
