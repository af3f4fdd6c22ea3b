import { expect, test } from "vitest";
import type { SiteDisclosure } from "../backend/generated";
import { bySite } from "./stages";

const stage = (use: string, learns: string, given: Partial<SiteDisclosure> = {}): SiteDisclosure => ({
  ...{ site: "lab", protection: "ciphertext", trust: "ordinary", headline: "", keys: [], learns: ["sizes"] },
  steps: [use],
  columns: [{ table: "t", column: "a", sensitivity: "low", uses: [use], learns, scheme: "" }],
  ...given,
});

test("stages at one site are told together, and nothing that one reveals is lost", () => {
  const sites = bySite([stage("joined", "equality"), stage("sorted", "order"), stage("grouped", "equality")]);
  expect(sites).toMatchObject([
    {
      stages: [["joined"], ["sorted"], ["grouped"]],
      learns: ["sizes"],
      columns: [
        { learns: "equality", uses: ["joined", "grouped"] },
        { learns: "order", uses: ["sorted"] },
      ],
    },
  ]);
});

test("another site or protection is told apart", () => {
  const others = [{}, { site: "clinic" }, { protection: "enclave" as const }];
  expect(bySite(others.map((given) => stage("read", "", given)))).toHaveLength(3);
});

test("padded stages list all of their sizes, and add up their times and what they spend", () => {
  const sizes = {
    ...{ sizes: [{ of: "t, as stored", rows: 8, isPrivate: false }], seconds: 2, notes: ["A note."] },
    spends: [{ table: "t", epsilon: 0.25, delta: 0 }],
  };
  expect(bySite([stage("read", "", { sizes }), stage("read", "", { sizes })])[0]?.sizes).toEqual({
    ...{ sizes: [...sizes.sizes, ...sizes.sizes], seconds: 4, notes: ["A note."] },
    spends: [{ table: "t", epsilon: 0.5, delta: 0 }],
  });
});
