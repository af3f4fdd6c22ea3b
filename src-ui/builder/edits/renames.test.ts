import { expect, test } from "vitest";
import type { Step } from "../../backend/generated";
import { withStep } from "./renames";

const custom = (name: string, formula: string): Step => ({ kind: "custom", name, formula });
const sort = (column: string): Step => ({ kind: "sort", by: [{ column, descending: false, emptyFirst: false }] });
const summary = (name: string, column: string): Step => ({
  kind: "summarize",
  by: [{ name, column, into: null }],
  measures: [],
});
const join = (name: string): Step => ({
  kind: "join",
  source: { kind: "table", name: "t" },
  name,
  how: "left",
  on: [],
});

const after = (steps: Step[], edited: Step) => withStep(steps, 0, edited).slice(1);

test("a rename reaches ids in formulas, and not text, parameters or functions", () => {
  const steps = [custom("abs", "1"), custom("b", `abs(abs) + "abs" + $abs + x.abs || 'abs'`)];
  expect(after(steps, custom("net cost", "1"))).toEqual([
    custom("b", `abs("net cost") + "net cost" + $abs + x.abs || 'abs'`),
  ]);
});

test("a join's columns follow its name", () => {
  const steps = [join("p"), custom("c", "p.age + pp.age"), sort("p.age")];
  expect(after(steps, join("people"))).toEqual([custom("c", "people.age + pp.age"), sort("people.age")]);
});

test("a rename stops where a later step gives out the same id", () => {
  const steps = [custom("a", "1"), summary("a", "a"), sort("a")];
  expect(after(steps, custom("b", "1"))).toEqual([summary("a", "b"), sort("a")]);
});

test("removing a group renames nothing", () => {
  const [a, b] = ["a", "b"].map((name) => ({ name, column: name, into: null }));
  const steps: Step[] = [{ kind: "summarize", by: [a!, b!], measures: [] }, sort("a")];
  expect(after(steps, { kind: "summarize", by: [b!], measures: [] })).toEqual([sort("a")]);
});
