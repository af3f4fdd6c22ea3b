import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import path from "node:path";
import { environment, startServer, stop, uiFolder, type Server } from "./programs";

/** One test's folder and servers. */
export class Machine {
  readonly folder = mkdtempSync(path.join(tmpdir(), "hadal-"));
  readonly workspace = path.join(this.folder, "workspace");
  private readonly servers: Server[] = [];

  /** Another name gives another workspace, as on a colleague's computer or a new one. */
  startEngine(workspace: string = "workspace"): Promise<Server> {
    return this.start("hadal", ["serve", "--port", "0", "--ui", uiFolder], path.join(this.folder, workspace));
  }

  startSimulatedWorker(...identities: string[]): Promise<Server> {
    return this.startWorker(identities, ["--simulate"]);
  }

  /** A worker with no enclave, real or simulated. */
  startOrdinaryWorker(...identities: string[]): Promise<Server> {
    return this.startWorker(identities, []);
  }

  /** A simulated worker with the same storage as the others of its kind. It divides even the smallest table. */
  startPoolWorker(...identities: string[]): Promise<Server> {
    const shared = path.join(this.folder, "pool");
    mkdirSync(shared, { recursive: true });
    return this.startWorker(identities, ["--simulate", "--shared-folder", shared, "--pool-rows", "1"]);
  }

  /** Where this test's engines have served the app. */
  origins(): string[] {
    return this.servers.filter(({ url }) => url.startsWith("http:")).map(({ url }) => new URL(url).origin);
  }

  /** Writes a file, and returns its path. */
  file(name: string, contents: string | Uint8Array): string {
    writeFileSync(path.join(this.folder, name), contents);
    return path.join(this.folder, name);
  }

  async close(): Promise<void> {
    await Promise.all(this.servers.map(({ child }) => stop(child)));
    // A web view may still be writing its caches there. Unlike rmSync, this lists the folder anew at each try.
    await rm(this.folder, { recursive: true, force: true, maxRetries: 10 });
  }

  private startWorker(identities: string[], flags: string[]): Promise<Server> {
    const data = path.join(this.folder, `worker-${this.servers.length}`);
    const allowed = identities.flatMap((identity) => ["--allow", identity]);
    return this.start("hadal-worker", ["--listen", "127.0.0.1:0", "--data", data, ...allowed, ...flags]);
  }

  private async start(name: string, args: string[], workspace: string = this.workspace): Promise<Server> {
    const server = await startServer(name, args, environment(workspace));
    this.servers.push(server);
    return server;
  }
}
