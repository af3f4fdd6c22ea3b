import { expect, test } from "vitest";
import type { SiteInfo, Trust } from "../backend/generated";
import { formOf, miscount } from "./form";
import { condensed, workersOf } from "./pool";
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
  isPool: false,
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

const POOL = { ...site("sgx"), isPool: true, urls: ["hadal://a:1/aa", "hadal://[::1]:2/bb", "hadal://c:3/cc"] };

test("a pool of three holds no shares, and stays a pool when it is edited", () => {
  expect(mismatch(POOL, "enclave") ?? mismatch(POOL, "ciphertext")).toBeNull();
  expect(mismatch(POOL, "shares")).toContain("is a pool");
  expect(formOf(POOL).kind).toBe("pool");
  expect(formOf({ ...POOL, isPool: false }).kind).toBe("parties");
});

test("the number of URLs never changes the kind of site that was chosen", () => {
  expect(miscount({ ...formOf(POOL), urls: "a" })).toBeNull();
  expect(miscount({ ...formOf(POOL), kind: "parties" })).toBeNull();
  expect(miscount({ ...formOf(POOL), kind: "single" })).toContain("not 3");
  expect(miscount({ ...formOf(POOL), kind: "parties", urls: "a\nb" })).toContain("not 2");
});

test("a worker is said to have answered only after a check that was accepted", () => {
  const last = {
    at: 0,
    trust: POOL.trust,
    measurement: null,
    tcbStatus: null,
    advisories: [],
    refusal: null,
    absent: [],
  };
  const seen = (attestation: SiteInfo["attestation"]) =>
    workersOf({ ...POOL, attestation }).map(({ attendance }) => attendance);
  expect(seen({ ...last, absent: ["[::1]:2"] })).toEqual(["answered", "absent", "answered"]);
  expect(seen({ ...last, refusal: "another measurement" })).not.toContain("answered");
  expect(seen(null)).not.toContain("answered");
});

test("what is found alike of a pool's workers is said once", () => {
  const found = (step: string, text = "Fine.") => ({ step, verdict: "passed" as const, text });
  const findings = [1, 2, 3].flatMap((n) => [
    found(`worker ${n}: identity`),
    found(`worker ${n}: clock`, n === 2 ? "Slow." : "Fine."),
  ]);
  expect(condensed([...findings, found("pool")], 3).map(({ step }) => step)).toEqual([
    "each worker: identity",
    "workers 1, 3: clock",
    "worker 2: clock",
    "pool",
  ]);
});
