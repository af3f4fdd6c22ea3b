import { expect, test } from "vitest";
import type { Role, StepColumn } from "../../backend/generated";
import { aimOf } from "./target";

const roles: Record<string, Role> = {
  age: { kind: "bin" },
  "age to": { kind: "binEnd", of: "age" },
  people: { kind: "measure", adds: true, fraction: false },
};
const columns = Object.entries(roles).map(([heading, role]) => ({ heading, role }) as StepColumn);

test("a cell is filtered by its own value, and leads to the rows of its whole group", () => {
  const cells = { age: "10", "age to": "20", people: "7" };
  expect(aimOf({ cells, column: "people", x: 0, y: 0 }, columns)).toEqual({
    picked: { people: "7" },
    groups: { age: "10", "age to": "20" },
    measure: "people",
    isSummary: true,
  });
});
