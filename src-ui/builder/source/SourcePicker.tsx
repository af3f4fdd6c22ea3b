import { Bookmark, ChevronDown, ListTree, SquareCode, Table2 } from "lucide-react";
import type { ReactNode } from "react";
import type { Step, StepSource, TableInfo } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { useCollaborations } from "../../collab/api";
import { Popover } from "../../design/Popover";
import { plural } from "../../design/quantities";
import { SearchList, type Choice } from "../../design/SearchList";
import { useSavedQueries } from "../../saved/api";
import { isUnchosen } from "../kinds";
import { useSetting } from "../setting";
import { relatedTables } from "./related";

const ICONS = { table: Table2, saved: Bookmark, steps: ListTree, sql: SquareCode };

type PickerProps = {
  source: StepSource;
  startsOpen: boolean;
  /** The steps that it is joined to. Tables that a reference links to theirs come first. */
  joinedTo?: Step[];
  /** `name` is what the source is called, where it has a name. */
  onChoose: (source: StepSource, name: string | null) => void;
};

export function SourcePicker({ source, startsOpen, joinedTo = [], onChoose }: PickerProps): ReactNode {
  const tables = useReply("tables", {}).data ?? [];
  const collaborations = useCollaborations().data?.filter(({ network }) => !network) ?? [];
  const saved = useSavedQueries().data;
  const { saved: self } = useSetting();

  function describe(): string {
    if (source.kind === "table") return source.name || "Choose a table or a saved query";
    if (source.kind !== "saved") return source.kind === "sql" ? "SQL" : "Steps";
    return saved?.find(({ id }) => id === source.id)?.name ?? (saved ? "A deleted query" : "A saved query");
  }

  function choices(close: () => void): Choice[] {
    const choice = (group: string, label: string, to: StepSource, note?: string): Choice => {
      const Icon = ICONS[to.kind];
      const choose = () => {
        close();
        onChoose(to, to.kind === "table" || to.kind === "saved" ? label : null);
      };
      return { group, label, note, icon: <Icon className="muted" />, choose };
    };
    const nested: StepSource = { kind: "steps", steps: [{ kind: "data", source }] };
    const table = (group: string, { name, rows, owner }: TableInfo) =>
      choice(group, name, { kind: "table", name }, `${owner ? "read-only · " : ""}${plural(rows, "row")}`);
    const related = relatedTables(tables, joinedTo);
    return [
      ...related.map((one) => table("Related tables", one)),
      ...tables.filter((one) => !related.includes(one)).map((one) => table("Tables", one)),
      ...collaborations.flatMap(({ members, tables }) =>
        tables.map(({ name }) =>
          choice("Collaborations", name, { kind: "table", name }, plural(members.length, "member")),
        ),
      ),
      ...(saved ?? [])
        .filter(({ id }) => id !== self)
        .map(({ id, name, folder }) => choice("Saved queries", name, { kind: "saved", id }, folder)),
      ...(source.kind === "steps" ? [] : [choice("Written here", "Steps of its own", nested)]),
      ...(source.kind === "sql" ? [] : [choice("Written here", "SQL", { kind: "sql", sql: "" })]),
    ];
  }

  const Icon = ICONS[source.kind];
  const trigger = (
    <button type="button" className={isUnchosen(source) ? "pill unset" : "pill"} aria-label={`Source: ${describe()}`}>
      {!isUnchosen(source) && <Icon />}
      <span className="truncate">{describe()}</span>
      <ChevronDown />
    </button>
  );
  return (
    <Popover label="Source" trigger={trigger} startsOpen={startsOpen}>
      {(close) => <SearchList label="Find a table or a saved query" choices={choices(close)} />}
    </Popover>
  );
}
