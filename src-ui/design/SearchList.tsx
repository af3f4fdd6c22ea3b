import "./pickers.css";
import { Command } from "cmdk";
import { useState, type ReactNode } from "react";
import { count } from "./quantities";
import { ranked } from "./ranked";

export type Choice = {
  label: string;
  group?: string;
  icon?: ReactNode;
  note?: string;
  /** Shown even at the end of a list that is cut short. */
  isPinned?: boolean;
  choose: () => void;
};

/** The same choices, each of which first closes its popover. */
export const closing = (choices: Choice[], close: () => void): Choice[] =>
  choices.map((choice) => ({
    ...choice,
    choose() {
      close();
      choice.choose();
    },
  }));

/** Drawing hundreds of rows would make each key slow. */
const MOST_SHOWN = 60;

export function SearchList({ label, choices }: { label: string; choices: Choice[] }): ReactNode {
  const [search, setSearch] = useState("");
  const found = ranked(
    choices.map((choice, at) => ({ ...choice, at })),
    search,
  );
  const shown = found.filter(({ isPinned }, at) => isPinned || at < MOST_SHOWN);
  return (
    <Command label={label} shouldFilter={false} loop vimBindings={false}>
      <Command.Input placeholder={label} value={search} onValueChange={setSearch} />
      <Command.List label={label}>
        {[...new Set(shown.map(({ group }) => group))].map((heading) => (
          <Command.Group key={heading ?? ""} heading={heading && <span className="label">{heading}</span>}>
            {shown
              .filter(({ group }) => group === heading)
              .map(({ at, label, icon, note, choose }) => (
                <Command.Item key={at} className="menu-item" value={String(at)} onSelect={choose}>
                  {icon}
                  <span className="truncate">{label}</span>
                  {note && <span className="push muted small">{note}</span>}
                </Command.Item>
              ))}
          </Command.Group>
        ))}
      </Command.List>
      {found.length === 0 && <p className="picker-note">{search ? "Nothing has that name." : "Nothing to choose."}</p>}
      {found.length > shown.length && (
        <p className="picker-note">Type to search {count(found.length - shown.length)} more.</p>
      )}
    </Command>
  );
}
