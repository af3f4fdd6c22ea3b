// Each kind of step: what it is called, and how it begins.
import {
  ArrowDownUp,
  BetweenHorizontalEnd,
  Blend,
  Columns3,
  ListEnd,
  ListFilter,
  Sigma,
  SquareFunction,
  Table2,
  type LucideIcon,
} from "lucide-react";
import type { Step, StepColumn, StepOutline, StepSource } from "../backend/generated";
import { unique } from "../backend/names";

export type StepOf<Kind extends Step["kind"]> = Extract<Step, { kind: Kind }>;

export type StepProps<Kind extends Step["kind"]> = {
  step: StepOf<Kind>;
  /** Missing for a moment after the step is added. */
  outline: StepOutline | undefined;
  /** The steps before it, and the columns that they give. */
  before: Step[];
  columns: StepColumn[];
  isFresh: boolean;
  onChange: (step: StepOf<Kind>) => void;
};

export const STEP_KINDS: Record<Step["kind"], { label: string; icon: LucideIcon }> = {
  data: { label: "Data", icon: Table2 },
  join: { label: "Join", icon: Blend },
  custom: { label: "Custom column", icon: SquareFunction },
  filter: { label: "Filter", icon: ListFilter },
  summarize: { label: "Summarize", icon: Sigma },
  columns: { label: "Columns", icon: Columns3 },
  sort: { label: "Sort", icon: ArrowDownUp },
  limit: { label: "Limit", icon: ListEnd },
  append: { label: "Append", icon: BetweenHorizontalEnd },
};

export const ADDABLE = ["join", "custom", "filter", "summarize", "columns", "sort", "limit", "append"] as const;

export const NO_SOURCE: StepSource = { kind: "table", name: "" };

export const isUnchosen = (source: StepSource): boolean => source.kind === "table" && source.name === "";

export function newStep(kind: (typeof ADDABLE)[number], columns: StepColumn[]): Step {
  switch (kind) {
    case "join":
      return { kind, source: NO_SOURCE, name: "", how: "left", on: [] };
    case "custom":
      return {
        kind,
        name: unique(
          "Custom",
          columns.map(({ id }) => id),
        ),
        formula: "",
      };
    case "filter":
      return { kind, condition: { kind: "all", of: [] } };
    case "summarize":
      return { kind, by: [], measures: [] };
    case "columns":
      return { kind, keep: [] };
    case "sort":
      return { kind, by: [] };
    case "limit":
      return { kind, rows: 100, skip: 0 };
    case "append":
      return { kind, source: NO_SOURCE };
  }
}

export const isNumber = ({ kind }: StepColumn): boolean => kind === "integer" || kind === "number";

export const isTime = ({ kind }: StepColumn): boolean => ["date", "timestamp", "zonedTimestamp"].includes(kind);
