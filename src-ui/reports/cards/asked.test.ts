import { expect, test } from "vitest";
import type { Condition, Query, Report, Step } from "../../backend/generated";
import { askedBy } from "./asked";

const is = (parameter: string): Condition => ({ kind: "test", column: "c", test: "is", values: [{ parameter }] });
const filter = (kind: "all" | "any", ...of: Condition[]): Step => ({ kind: "filter", condition: { kind, of } });

test("a card is drilled in its report's zone, without the filters that have no value there", () => {
  const parameters = ["ward", "region"].map((name) => ({ name, kind: "text" }));
  const report = { timeZone: "Asia/Tokyo", parameters } as Report;
  const steps = [
    filter("all", is("ward"), is("region")),
    filter("any", is("ward"), is("region")),
    filter("all", is("region")),
  ];
  const query: Query = { kind: "steps", question: { steps, timeZone: null } };
  const saved = { query, parameters: { ward: "A", region: "North" } };
  expect(askedBy(report, saved, { ward: "B" })).toEqual({
    query: { kind: "steps", question: { steps: [filter("all", is("ward"))], timeZone: "Asia/Tokyo" } },
    parameters: { ward: "B" },
  });
});
