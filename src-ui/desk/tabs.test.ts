import { expect, test } from "vitest";
import { BLANK, untitled, withoutTab } from "./tabs";

const tabs = ["1", "2", "3"].map((id) => ({ ...BLANK, id, title: `Query ${id}` }));

test("closing the active tab shows its neighbour, and closing another does not", () => {
  expect(withoutTab({ tabs, active: "2" }, "2").active).toBe("3");
  expect(withoutTab({ tabs, active: "3" }, "3").active).toBe("2");
  expect(withoutTab({ tabs, active: "1" }, "2").active).toBe("1");
  expect(withoutTab({ tabs: tabs.slice(0, 1), active: "1" }, "1").active).toBeNull();
});

test("a new tab takes the first free number", () => {
  expect(untitled(withoutTab({ tabs, active: null }, "2"))).toBe("Query 2");
});
