// The little of WebDriver that this suite needs. Playwright cannot drive WebKitGTK.
import { expect } from "@playwright/test";
import { spawn, type ChildProcess } from "node:child_process";
import { once } from "node:events";
import { createServer, type AddressInfo } from "node:net";
import { environment, program, stop } from "../app/harness/programs";

const ELEMENT = "element-6066-11e4-a52e-4f735466cecf";
const PATIENCE = { timeout: 60_000 };

async function freePorts(count: number): Promise<string[]> {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => String((server.address() as AddressInfo).port));
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

async function request<T>(method: string, url: string, body?: object): Promise<T> {
  const response = await fetch(url, { method, body: JSON.stringify(body) });
  const { value } = (await response.json()) as { value: T };
  if (!response.ok) throw new Error(`${method} ${url}: ${JSON.stringify(value)}`);
  return value;
}

/** The real window, under tauri-driver. Elements are named by XPath, and each step waits for its element. */
export class Window {
  private constructor(
    private readonly driver: ChildProcess,
    private readonly session: string,
  ) {}

  static async open(workspace: string, dataHome: string): Promise<Window> {
    const [port = "", nativePort = ""] = await freePorts(2);
    const driver = spawn(process.env.TAURI_DRIVER ?? "tauri-driver", ["--port", port, "--native-port", nativePort], {
      env: { ...environment(workspace), XDG_DATA_HOME: dataHome, XDG_CACHE_HOME: dataHome },
      stdio: ["ignore", "ignore", "inherit"],
    });
    await once(driver, "spawn");
    try {
      const base = `http://127.0.0.1:${port}`;
      await expect(() => request("GET", `${base}/status`)).toPass(PATIENCE);
      const capabilities = { alwaysMatch: { "tauri:options": { application: program("hadal-desktop") } } };
      const { sessionId } = await request<{ sessionId: string }>("POST", `${base}/session`, { capabilities });
      return new Window(driver, `${base}/session/${sessionId}`);
    } catch (error) {
      await stop(driver);
      throw error;
    }
  }

  click(xpath: string): Promise<void> {
    return this.act(xpath, "click", {});
  }

  /** Types text, or for a file input chooses the file. */
  type(xpath: string, text: string): Promise<void> {
    return this.act(xpath, "value", { text });
  }

  /** Presses keys together, wherever the focus is. */
  async press(...keys: string[]): Promise<void> {
    const actions = [
      ...keys.map((value) => ({ type: "keyDown", value })),
      ...keys.toReversed().map((value) => ({ type: "keyUp", value })),
    ];
    await request("POST", `${this.session}/actions`, { actions: [{ type: "key", id: "keyboard", actions }] });
  }

  /** The text of each element that a CSS selector finds. */
  texts(selector: string): Promise<string[]> {
    const script = "return [...document.querySelectorAll(arguments[0])].map((element) => element.textContent)";
    return request("POST", `${this.session}/execute/sync`, { script, args: [selector] });
  }

  async screenshot(): Promise<Buffer> {
    return Buffer.from(await request<string>("GET", `${this.session}/screenshot`), "base64");
  }

  async close(): Promise<void> {
    await request("DELETE", this.session).finally(() => stop(this.driver));
  }

  private act(value: string, action: string, body: object): Promise<void> {
    return expect(async () => {
      const found = await request<Record<string, string>>("POST", `${this.session}/element`, { using: "xpath", value });
      await request("POST", `${this.session}/element/${found[ELEMENT]}/${action}`, body);
    }).toPass(PATIENCE);
  }
}
