import { expect, test } from "vitest";
import { withoutFlags } from "./sentences";

test("flags and commands in brackets go, and other brackets stay", () => {
  expect(withoutFlags("The others (--sheet) are beds (2).")).toBe("The others are beds (2).");
  expect(withoutFlags("Resume it, or abandon it (`hadal table resume`, `hadal table abandon`)")).toBe(
    "Resume it, or abandon it",
  );
  expect(withoutFlags("Read (-7.25) and (--) as written.")).toBe("Read (-7.25) and (--) as written.");
});
