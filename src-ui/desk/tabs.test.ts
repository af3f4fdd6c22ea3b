import { expect, test } from "vitest";
import { BLANK, untitled, withoutTab, withUnsaved } from "./tabs";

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

test("unsaved text wins over the stored, and no tab of either is lost", () => {
  const edited = { ...BLANK, id: "2", title: "Query 2", sql: "SELECT 2" };
  const desk = withUnsaved({ tabs, active: "1" }, { tabs: [edited], active: "2" });
  expect(desk).toEqual({ tabs: [edited, tabs[0], tabs[2]], active: "2" });
});
