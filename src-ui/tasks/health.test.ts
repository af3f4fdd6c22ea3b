import { expect, test } from "vitest";
import type { TableHealth } from "../backend/generated";
import { verdict } from "./health";

const sound: TableHealth = { table: "staff", site: "local", segments: 3, damaged: [], failure: null };

test("neither damage nor an unread table passes for sound", () => {
  const damaged = { ...sound, damaged: [{ segment: "a1", rows: 5, state: "missing" }] };
  const unread = { ...sound, failure: "lab does not answer" };
  expect([[sound], [sound, damaged], [sound, unread]].map(verdict)).toEqual([
    { isSound: true, text: "Read 3 segments of staff, and found no damage." },
    { isSound: false, text: "1 of 6 segments is damaged." },
    { isSound: false, text: "1 table could not be read." },
  ]);
});
