import { expect, test } from "vitest";
import type { SiteInfo, Trust } from "../backend/generated";
import { mismatch } from "./protections";
import { lineUnder, lookUnder } from "./trust";

const site = (trust: Trust): SiteInfo => ({
  ...{
    name: "lab",
    urls: [],
    tables: [],
    attestation: null,
    trust,
    trustLine: "Its administrator can read everything",
  },
  reencryptor: null,
  policy: { measurements: [], acceptTcb: [], minSvn: 0, allowSimulated: trust === "simulated" },
});

test("a simulated enclave is a warning unless nothing in use sends it a key", () => {
  expect(lookUnder("simulated", ["ciphertext"]).label).toBe("ordinary");
  expect(lineUnder(site("simulated"), ["ciphertext"])).toContain("no key");
  expect(lookUnder("simulated", []).tone).toBe("warning");
  expect(lookUnder("simulated", ["enclave", "ciphertext"]).tone).toBe("warning");
  expect(lineUnder(site("simulated"), ["enclave", "ciphertext"])).toContain("can read everything");
});

test("an ordinary server cannot take a protection that needs an enclave", () => {
  expect(mismatch(site("ordinary"), "enclave")).toContain("cannot take enclave");
  expect(mismatch(site("ordinary"), "ciphertext")).toBeNull();
  expect(mismatch(site("sgx"), "enclave")).toBeNull();
});

test("shares need three workers, and at local are only a trial", () => {
  const trio = { ...site("onehost"), urls: ["a", "b", "c"] };
  expect(mismatch(trio, "shares") ?? mismatch(site("local"), "shares")).toBeNull();
  expect(mismatch(trio, "ciphertext")).toContain("Choose shares");
  expect(mismatch(site("sgx"), "shares")).toContain("does not have three workers");
  expect(lookUnder("onehost", ["shares"]).tone).toBe("warning");
  expect(lineUnder(site("local"), ["enclave", "shares"])).toContain("protects nothing");
});
