import { droppedItems } from "./folders";
import type { Failure } from "./generated";
import type { Platform, Reply } from "./platform";

const TOKEN = "hadal.token";

/** Moves the token out of the address, where the browser's history and a shared screen would show it. */
function takeToken(): boolean {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!token) return false;
  sessionStorage.setItem(TOKEN, token);
  history.replaceState(null, "", location.pathname);
  return true;
}

const failure = (message: string): Reply => ({ kind: "failure", value: { kind: "other", message, span: null } });

async function send(command: string, body: Uint8Array<ArrayBuffer>): Promise<Reply> {
  const headers = { Authorization: `Bearer ${sessionStorage.getItem(TOKEN) ?? ""}` };
  const response = await fetch(`/api/${command}`, { method: "POST", headers, body }).catch(() => null);
  if (!response) return failure("Hadal's engine does not answer. Start it again, and open the address that it prints.");
  if (response.status === 401) return failure("Open the whole address that Hadal printed, with its #token part.");

  const isJson = response.headers.get("Content-Type")?.startsWith("application/json");
  if (!response.ok) {
    if (!isJson) return failure(`The engine refused the request (${response.status} ${response.statusText}).`);
    return { kind: "failure", value: (await response.json()) as Failure };
  }
  if (isJson) return { kind: "json", value: await response.json() };
  return { kind: "bytes", value: new Uint8Array(await response.arrayBuffer()) };
}

/** A browser, talking to `hadal serve`. */
export function loopback(): Platform {
  takeToken();
  // A restarted engine on the same port differs only by its token, so the browser does not load the page again.
  addEventListener("hashchange", () => takeToken() && location.reload());

  return {
    send,
    chooseFiles: null,
    chooseFolders: null,
    chooseFile: null,
    onMenu: () => () => {},

    async save(fileName, write) {
      const url = URL.createObjectURL(new Blob([(await write(null)) as Uint8Array<ArrayBuffer>]));
      Object.assign(document.createElement("a"), { href: url, download: fileName }).click();
      setTimeout(() => URL.revokeObjectURL(url), 60_000);
      return true;
    },

    onFileDrag(hover, drop) {
      const listening = new AbortController();
      const on = (type: "dragover" | "dragleave" | "drop", handle: (event: DragEvent) => void) => {
        const listener = (event: DragEvent) => {
          if (!event.dataTransfer?.types.includes("Files")) return;
          // Otherwise the browser would open the file in place of the app, or the editor would paste its name.
          event.preventDefault();
          event.stopPropagation();
          handle(event);
        };
        addEventListener(type, listener, { capture: true, signal: listening.signal });
      };
      on("dragover", () => hover(true));
      on("dragleave", (event) => hover(event.relatedTarget !== null));
      on("drop", (event) => {
        hover(false);
        if (event.dataTransfer) void droppedItems(event.dataTransfer).then(drop);
      });
      return () => listening.abort();
    },
  };
}
