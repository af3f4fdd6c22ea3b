// Sites and tables made through the engine's own commands, for tests of what becomes of them later.
import { readdirSync } from "node:fs";
import path from "node:path";
import type { ImportMode } from "../../../src-ui/backend/generated";
import type { Machine } from "./Machine";
import type { Seed } from "./Seed";

export async function identityOf(seed: Seed): Promise<string> {
  return (await seed.call("status", {})).identity ?? "";
}

export async function addSite(seed: Seed, name: string, url: string, { allowSimulated = true } = {}): Promise<void> {
  const policy = { measurements: [], acceptTcb: [], minSvn: 0, allowSimulated };
  await seed.call("addSite", { name, urls: [url], policy, replace: false });
}

/** At a worker of its own, which also serves the workspaces `others`. */
export async function addSimulatedSite(seed: Seed, machine: Machine, name: string, ...others: string[]): Promise<void> {
  await addSite(seed, name, (await machine.startSimulatedWorker(await identityOf(seed), ...others)).url);
}

/** Every column is high, unless the text of a policy file says otherwise. With no site, the rows are appended. */
export async function load(seed: Seed, csv: string, table: string, site?: string, policy?: string): Promise<void> {
  const mode: ImportMode = site ? "create" : "append";
  const id = await seed.call("beginUpload", { fileName: `${table}.csv` });
  await seed.call("appendUpload", { id }, new TextEncoder().encode(csv));
  const files = { sources: [{ kind: "upload" as const, id }], options: {} };
  const job = await seed.call("startImport", {
    tables: [
      { files, table, mode, policy: null, policyFile: policy ? { name: "policy.toml", text: policy } : undefined },
    ],
    site: site ?? null,
    protection: null,
  });
  await finish(seed, job);
}

export async function finish(seed: Seed, job: string): Promise<void> {
  for (;;) {
    const status = await seed.call("jobStatus", { job });
    if (status.state === "failed") throw new Error(status.failure.message);
    if (status.state === "done") return;
  }
}

export function segmentFiles(folder: string): string[] {
  const names = readdirSync(folder, { recursive: true, encoding: "utf8" });
  return names.filter((name) => name.endsWith(".parquet")).map((name) => path.join(folder, name));
}
