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
