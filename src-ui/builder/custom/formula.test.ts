import { expect, test } from "vitest";
import { spelled, startOfId } from "./formula";

test("an id is quoted only where SQL needs it", () => {
  expect(["cost", "order", "my join.unit price"].map(spelled)).toEqual(["cost", '"order"', '"my join"."unit price"']);
});

test("completion replaces all of the id that is being typed", () => {
  const typed = (line: string) => line.slice(startOfId(line));
  expect(["2 * patients.inc", '"a b" + "Sum o', '"a b".', "1 + "].map(typed)).toEqual([
    "patients.inc",
    '"Sum o',
    '"a b".',
    "",
  ]);
});
