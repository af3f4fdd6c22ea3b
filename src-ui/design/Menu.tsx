import "./pickers.css";
import { Check, Ellipsis, type LucideIcon } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { IconButton } from "./Button";
import { keepMovedFocus } from "./Popover";

/** One with nothing to run is left out. */
export type MenuItem = {
  label: string;
  /** Where labels may repeat. */
  id?: string;
  icon?: LucideIcon;
  checked?: boolean;
  /** It leads to something else in the menu's place, so the menu is not told to close. */
  staysOpen?: boolean;
  run: (() => void) | false | undefined;
};

type MenuProps = { label: string; icon?: LucideIcon; disabled?: boolean; sections: MenuItem[][] };

export function Menu({ label, icon = Ellipsis, disabled, sections }: MenuProps): ReactNode {
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild disabled={disabled}>
        <IconButton icon={icon} label={label} />
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content
          className="popover"
          align="start"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={keepMovedFocus}
        >
          <MenuItems sections={sections} />
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}

export function MenuItems({ sections }: { sections: MenuItem[][] }): ReactNode {
  return sections
    .map((items) => items.filter(({ run }) => run))
    .filter((items) => items.length > 0)
    .map((items, at) => (
      <DropdownMenu.Group key={at} className="menu-section">
        {items.map(({ label, id = label, icon: Icon, checked, staysOpen, run }) => {
          const Item = checked === undefined ? DropdownMenu.Item : DropdownMenu.CheckboxItem;
          return (
            <Item
              key={id}
              className="menu-item"
              checked={checked}
              onSelect={(event) => {
                if (staysOpen) event.preventDefault();
                if (run) run();
              }}
            >
              {Icon && <Icon className="muted" />}
              {label}
              {checked && <Check className="menu-check" />}
            </Item>
          );
        })}
      </DropdownMenu.Group>
    ));
}
