import { expect, test } from "vitest";
import { missingParameters } from "./missing";

const named = (values: Record<string, string>) => Object.entries(values).map(([name, value]) => ({ name, value }));

test("two dates that are a range's ends become one parameter", () => {
  const found = missingParameters([], named({ seen_from: "2024-01-01", home_ward: "B", seen_to: "2024-03-31" }));
  expect(found).toMatchObject([
    { name: "seen", kind: "dateRange", default: "2024-01-01..2024-03-31" },
    { name: "home_ward", label: "Home ward", kind: "text", default: "B" },
  ]);
  expect(missingParameters(found, named({ seen_to: "", home_ward: "C" }))).toEqual([]);
});

test("the ends of a range of numbers stay apart", () => {
  const found = missingParameters([], named({ age_from: "18", age_to: "65" }));
  expect(found.map(({ name }) => name)).toEqual(["age_from", "age_to"]);
});
