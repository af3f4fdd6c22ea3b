import { expect, test } from "vitest";
import { erasure } from "./erasure";

test("values travel as parameters, once each, and names are quoted", () => {
  expect(erasure("order", "full name", " O'Neil\r\n\nSato\nO'Neil")).toEqual({
    sql: 'DELETE FROM "order" WHERE "full name" IN ($value1, $value2)',
    parameters: { value1: "O'Neil", value2: "Sato" },
  });
});

test("nothing can be erased without a column and a value", () => {
  expect([erasure("staff", "id", " \n").sql, erasure("staff", "", "1").sql]).toEqual(["", ""]);
});
