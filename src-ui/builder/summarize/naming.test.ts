import { expect, test } from "vitest";
import { editedMeasure, newMeasure } from "./naming";

const sum = newMeasure("sum", { column: "cost" }, [], []);

test("a default name is unique, and follows the measure until it is changed by hand", () => {
  const second = newMeasure("sum", { column: "cost" }, [], ["sum of COST"]);
  expect([sum.name, second.name]).toEqual(["Sum of cost", "Sum of cost 2"]);
  expect(editedMeasure(second, { total: "average" }, [], []).name).toBe("Average of cost");
  expect(editedMeasure({ ...sum, name: "Spend" }, { total: "average" }, [], []).name).toBe("Spend");
});

test("a condition's value stays out of the name", () => {
  const { name } = editedMeasure(
    sum,
    { only: { kind: "test", column: "diagnosis", test: "is", values: ["Asthma"] } },
    [],
    [],
  );
  expect(name).toBe("Conditional sum of cost");
});
