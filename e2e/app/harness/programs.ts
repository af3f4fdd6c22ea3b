// The real programs, from $HADAL_BIN or else bin/.
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import path from "node:path";
import { createInterface } from "node:readline";

export const repository = path.resolve(import.meta.dirname, "../../..");

export const program = (name: string): string => path.resolve(repository, process.env.HADAL_BIN ?? "bin", name);

/** The built UI, from $HADAL_UI or else bin/ui. */
export const uiFolder = path.resolve(repository, process.env.HADAL_UI ?? "bin/ui");

/** This process's environment, with nothing that could lead to the developer's own workspace. */
export function environment(workspace: string): NodeJS.ProcessEnv {
  const viewer = path.join(uiFolder, "hadal-viewer.js");
  return { ...process.env, HADAL_WORKSPACE: workspace, HADAL_PASSPHRASE: undefined, HADAL_VIEWER: viewer };
}

export async function stop(child: ChildProcess, signal: NodeJS.Signals = "SIGTERM"): Promise<void> {
  if (child.kill(signal)) await once(child, "exit");
}

export type Server = { url: string; child: ChildProcess };

/** Both servers print their URL as their first line. */
export async function startServer(name: string, args: string[], env: NodeJS.ProcessEnv): Promise<Server> {
  const child = spawn(program(name), args, { env });
  let complaints = "";
  child.stderr.on("data", (chunk) => (complaints += String(chunk)));
  const url = await new Promise<string>((resolve, reject) => {
    createInterface(child.stdout).once("line", resolve);
    child.once("error", reject);
    child.once("close", () => reject(new Error(`${name} ended before it printed its URL: ${complaints}`)));
  });
  return { url, child };
}
