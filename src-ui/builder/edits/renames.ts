// When a step renames a column, the steps after it go on using that column.
import type { Condition, Kept, Operand, Step } from "../../backend/generated";
import { withIds } from "../custom/formula";
import { formerPlaces } from "./places";

type Rename = (id: string) => string;

const idOf = ({ column, name }: Kept) => name ?? column;

function among(pairs: [string, string][]): Rename | null {
  const changed = new Map(pairs.filter(([from, to]) => from !== to).map(([from, to]) => [from.toLowerCase(), to]));
  return changed.size > 0 ? (id) => changed.get(id.toLowerCase()) ?? id : null;
}

function namePairs(before: { name: string }[], after: { name: string }[], suffixes: string[]): [string, string][] {
  return formerPlaces(before, after).flatMap((was, at) =>
    was < 0 ? [] : suffixes.map((suffix): [string, string] => [before[was]!.name + suffix, after[at]!.name + suffix]),
  );
}

function renamedBy(before: Step, after: Step): Rename | null {
  if (before.kind === "custom" && after.kind === "custom") return among([[before.name, after.name]]);
  if (before.kind === "join" && after.kind === "join" && before.name !== after.name) {
    return (id) => (id.startsWith(`${before.name}.`) ? after.name + id.slice(before.name.length) : id);
  }
  if (before.kind === "summarize" && after.kind === "summarize") {
    const marked = (group: { into: unknown }) => group.into !== null;
    const suffixes = after.by.some(marked) ? ["", " is partial", " to"] : [""];
    return among([...namePairs(before.by, after.by, suffixes), ...namePairs(before.measures, after.measures, [""])]);
  }
  if (before.kind === "columns" && after.kind === "columns") {
    const places = formerPlaces(before.keep, after.keep);
    return among(
      after.keep.flatMap((kept, at) => (places[at]! < 0 ? [] : [[idOf(before.keep[places[at]!]!), idOf(kept)]])),
    );
  }
  return null;
}

function inOperand(operand: Operand, rename: Rename): Operand {
  return typeof operand === "object" && "column" in operand ? { column: rename(operand.column) } : operand;
}

function inCondition(condition: Condition, rename: Rename): Condition {
  switch (condition.kind) {
    case "all":
    case "any":
      return { ...condition, of: condition.of.map((part) => inCondition(part, rename)) };
    case "test": {
      const values = condition.values.map((value) => inOperand(value, rename));
      return { ...condition, column: rename(condition.column), values };
    }
    case "relative":
      return { ...condition, column: rename(condition.column) };
    case "formula":
      return { ...condition, formula: withIds(condition.formula, rename) };
  }
}

function inStep(step: Step, rename: Rename): Step {
  const inColumn = <T extends { column: string }>(part: T): T => ({ ...part, column: rename(part.column) });
  switch (step.kind) {
    case "join":
      return { ...step, on: step.on.map((on) => ({ ...on, left: rename(on.left) })) };
    case "custom":
      return { ...step, formula: withIds(step.formula, rename) };
    case "filter":
      return { ...step, condition: inCondition(step.condition, rename) };
    case "summarize": {
      const measures = step.measures.map((measure) => ({
        ...measure,
        column: measure.column && rename(measure.column),
        with: measure.with && rename(measure.with),
        only: measure.only && inCondition(measure.only, rename),
      }));
      return { ...step, by: step.by.map(inColumn), measures };
    }
    case "columns":
      return { ...step, keep: step.keep.map(inColumn) };
    case "sort":
      return { ...step, by: step.by.map(inColumn) };
    default:
      return step;
  }
}

/** What is left of a renaming after a step, which may give out ids of its own. */
function beyond(step: Step, rename: Rename): Rename | null {
  if (step.kind === "summarize") return null;
  if (step.kind === "custom") return (id) => (id === step.name ? id : rename(id));
  if (step.kind === "columns") return (id) => (step.keep.some(({ name }) => name === id) ? id : rename(id));
  return rename;
}

export function withStep(steps: Step[], at: number, edited: Step): Step[] {
  let rename = renamedBy(steps[at]!, edited);
  return steps.map((step, place) => {
    if (place === at) return edited;
    if (place < at || !rename) return step;
    const followed = inStep(step, rename);
    rename = beyond(step, rename);
    return followed;
  });
}
