import "../../design/pickers.css";
import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Command } from "cmdk";
import { Check, Play, Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import { messageOf } from "../../backend/failure";
import type { Question } from "../../backend/generated";
import { ranked } from "../../design/ranked";
import { useSettled } from "../../design/useSettled";
import { useListingCaution } from "./useListingCaution";

type ValuePickerProps = {
  /** The steps that give the column. */
  question: Question;
  column: string;
  parameters: Record<string, string>;
  chosen: string[];
  /** Called for a chosen value too, which the caller may take as unchoosing it. */
  onPick: (value: string) => void;
};

const TYPING_PAUSE_MS = 250;
const FRESH_MS = 60_000;

/** A column's values, for a `Popover`. Drawing it may run a query. A value that is not listed can be typed. */
export function ValuePicker({ question, column, parameters, chosen, onPick }: ValuePickerProps): ReactNode {
  const [search, setSearch] = useState("");
  const settled = useSettled(search, TYPING_PAUSE_MS);
  const valuesWith = (search: string) => ({
    queryKey: ["columnValues", { question, column, search, parameters }],
    queryFn: () => call("columnValues", { question, column, search, parameters }),
    staleTime: FRESH_MS,
    refetchOnWindowFocus: false,
    refetchOnReconnect: false,
  });
  const { caution, isAgreed } = useListingCaution({ question, column, parameters });
  const [isAllowed, setAllowed] = useState(false);
  const mayAsk = isAllowed || caution === null;
  const commonest = useQuery({ ...valuesWith(""), enabled: mayAsk });
  // A list that is whole is searched here, and the site is asked nothing more.
  const asksAgain = mayAsk && commonest.data?.more === true && settled !== "";
  const searched = useQuery({ ...valuesWith(settled), enabled: asksAgain, placeholderData: keepPreviousData });
  const { data, error, isFetching } = asksAgain ? searched : commonest;

  // Unchosen values keep their places while the list is open.
  const [chosenAtFirst] = useState(chosen);
  const values = [...new Set([...chosenAtFirst, ...(data?.values ?? []), ...chosen])];
  const found = ranked(
    values.map((label) => ({ label })),
    search,
  );
  const pick = (value: string) => {
    onPick(value);
    setSearch("");
  };
  const waits = !mayAsk && caution !== undefined && (!data || data.more);

  function describe(): string | null {
    if (waits) return caution;
    if (error) return messageOf(error);
    if (isFetching || !data) return "Fetching values…";
    if (data.more) return "Type to search for more.";
    if (isAgreed && data.values.length === 0) return "The members’ values cannot be listed. Type one.";
    return values.length === 0 && search === "" ? "This column has no values." : null;
  }
  const note = describe();
  return (
    <Command label="Search or type a value" shouldFilter={false} loop vimBindings={false}>
      <Command.Input placeholder="Search or type a value" value={search} onValueChange={setSearch} />
      <Command.List label="Values">
        {found.map(({ label }) => (
          <Command.Item
            key={label}
            className="menu-item"
            value={JSON.stringify(label)}
            aria-checked={chosen.includes(label)}
            onSelect={() => pick(label)}
          >
            <span className="picker-tick">{chosen.includes(label) && <Check />}</span>
            {label === "" ? <span className="null">empty text</span> : <span className="truncate">{label}</span>}
          </Command.Item>
        ))}
        {search !== "" && !values.includes(search) && (
          <Command.Item className="menu-item" value="typed" onSelect={() => pick(search)}>
            <Plus className="muted" />
            <span className="truncate">Use “{search}”</span>
          </Command.Item>
        )}
        {waits && (
          <Command.Item className="menu-item" value="list" onSelect={() => setAllowed(true)}>
            <Play className="muted" />
            List the values
          </Command.Item>
        )}
      </Command.List>
      <p className={note ? "picker-note" : undefined} role="status">
        {note}
      </p>
    </Command>
  );
}
