import { expect, test } from "vitest";
import { budgetFault, planningOf, USUAL_PLANNING } from "./planning";

test("typed queries count only while they are the chosen workload", () => {
  const form = { ...USUAL_PLANNING, sql: "SELECT 1" };
  expect(planningOf(form)).toEqual({ workload: null, parameters: {}, budget: null });
  expect(planningOf({ ...form, source: "given", budget: " 2.5" })).toMatchObject({ workload: "SELECT 1", budget: 2.5 });
});

test.each(["0", "0.9", "1001", "-3", "lots", "2,5"])("a budget of %s is refused", (budget) => {
  expect(budgetFault({ ...USUAL_PLANNING, budget })).not.toBeNull();
});
