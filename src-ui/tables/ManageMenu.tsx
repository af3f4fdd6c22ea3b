import {
  ArrowRightLeft,
  ChevronDown,
  Combine,
  Download,
  Eraser,
  FileDown,
  KeyRound,
  Layers,
  ListChecks,
  Pencil,
  RotateCw,
  SlidersHorizontal,
  Trash2,
  type LucideIcon,
} from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useRef, type ReactNode } from "react";
import type { TableInfo } from "../backend/generated";
import { Button } from "../design/Button";
import { useIsBusy } from "../tasks/tasks";
import { tidy, verify } from "../tasks/upkeep";
import type { TableDialog } from "./dialogs";
import { savePolicyFile } from "./policyFile";

type Item = {
  label: string;
  icon: LucideIcon;
  does: TableDialog | ((table: TableInfo) => void);
  ownerOnly?: true;
  whileBusy?: true;
  only?: (table: TableInfo) => boolean;
};

const SECTIONS: Item[][] = [
  [
    { label: "Erase rows", icon: Eraser, does: "erase", ownerOnly: true },
    { label: "Rename", icon: Pencil, does: "rename" },
  ],
  [
    { label: "Change policy", icon: SlidersHorizontal, does: "policy", ownerOnly: true },
    { label: "Add schemes", icon: Layers, does: "schemes", ownerOnly: true, only: ({ design }) => design !== null },
    { label: "Change site or protection", icon: ArrowRightLeft, does: "move", ownerOnly: true },
    { label: "Rotate keys", icon: RotateCw, does: "rotate", ownerOnly: true },
  ],
  [
    { label: "Export table", icon: Download, does: "export", whileBusy: true },
    {
      label: "Export keys",
      icon: KeyRound,
      does: "keys",
      ownerOnly: true,
      only: ({ protection }) => protection === "enclave",
    },
    {
      label: "Save policy",
      icon: FileDown,
      does: ({ name, policy }) => savePolicyFile([{ table: name, policy }]),
      whileBusy: true,
    },
  ],
  [
    { label: "Verify", icon: ListChecks, does: ({ name }) => verify(name) },
    { label: "Merge small segments", icon: Combine, does: ({ name }) => tidy(name), ownerOnly: true },
  ],
  [{ label: "Drop table", icon: Trash2, does: "drop" }],
];

export function ManageMenu({ table, onOpen }: { table: TableInfo; onOpen: (dialog: TableDialog) => void }): ReactNode {
  const { name, owner } = table;
  const isBusy = useIsBusy(name);
  const trigger = useRef<HTMLButtonElement>(null);

  function choose(does: Item["does"]): void {
    if (typeof does === "function") return does(table);
    // A dialog gives the focus back to what had it, and the menu's item will be gone.
    trigger.current?.focus();
    onOpen(does);
  }

  const isOffered = ({ ownerOnly, only }: Item) => (owner === null || !ownerOnly) && (only?.(table) ?? true);
  const offered = SECTIONS.map((items) => items.filter(isOffered)).filter((items) => items.length > 0);

  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild>
        <Button ref={trigger}>
          Manage <ChevronDown />
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popover" align="end" sideOffset={4}>
          {offered.map((items, at) => (
            <DropdownMenu.Group key={at} className="menu-section">
              {items.map(({ label, icon: Icon, does, whileBusy }) => (
                <DropdownMenu.Item
                  key={label}
                  className="menu-item"
                  disabled={isBusy && !whileBusy}
                  onSelect={() => choose(does)}
                >
                  <Icon className="muted" />
                  {label}
                </DropdownMenu.Item>
              ))}
            </DropdownMenu.Group>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
