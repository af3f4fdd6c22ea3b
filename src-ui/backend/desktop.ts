import { invoke } from "@tauri-apps/api/core";
import { listen, TauriEvent } from "@tauri-apps/api/event";
import { open, save } from "@tauri-apps/plugin-dialog";
import { DATA_EXTENSIONS } from "./dataFiles";
import type { Failure } from "./generated";
import type { Platform, Reply, Unsubscribe } from "./platform";

const BYTES = 1;
const FAILURE = 2;

const ANY_FILE = { name: "All files", extensions: ["*"] };

async function send(command: string, envelope: Uint8Array): Promise<Reply> {
  const request = new Uint8Array(1 + command.length + envelope.length);
  request[0] = command.length;
  request.set(new TextEncoder().encode(command), 1);
  request.set(envelope, 1 + command.length);

  let reply: Uint8Array;
  try {
    reply = new Uint8Array(await invoke<ArrayBuffer>("relay", request));
  } catch (error) {
    return { kind: "failure", value: { kind: "other", message: String(error), span: null } };
  }
  // A copy, since Arrow needs its buffers aligned.
  if (reply[0] === BYTES) return { kind: "bytes", value: reply.slice(1) };
  const value: unknown = JSON.parse(new TextDecoder().decode(reply.subarray(1)));
  return reply[0] === FAILURE ? { kind: "failure", value: value as Failure } : { kind: "json", value };
}

function stopAll(...listeners: Promise<Unsubscribe>[]): Unsubscribe {
  return () => listeners.forEach((listener) => void listener.then((stop) => stop()));
}

/** The Tauri window, which relays to `hadal serve --stdio`. */
export function desktop(): Platform {
  return {
    send,

    async chooseFiles() {
      const filters = [{ name: "Data files", extensions: DATA_EXTENSIONS }, ANY_FILE];
      const paths = await open({ title: "Import files", multiple: true, filters });
      return (paths ?? []).map((path) => ({ path }));
    },

    async chooseFolders() {
      const paths = await open({ title: "Import a folder", multiple: true, directory: true });
      return (paths ?? []).map((path) => ({ path }));
    },

    async chooseFile(title, filter) {
      const path = await open({ title, filters: [filter, ANY_FILE] });
      return path === null ? null : { path };
    },

    async save(fileName, write) {
      const path = await save({ defaultPath: fileName });
      if (path !== null) await write(path);
      return path !== null;
    },

    onFileDrag: (hover, drop) =>
      stopAll(
        listen<{ paths: string[] }>(TauriEvent.DRAG_ENTER, ({ payload }) => hover(payload.paths.length > 0)),
        listen(TauriEvent.DRAG_LEAVE, () => hover(false)),
        listen<{ paths: string[] }>(TauriEvent.DRAG_DROP, ({ payload }) => {
          hover(false);
          drop(payload.paths.map((path) => ({ path })));
        }),
      ),

    onMenu: (choose) => stopAll(listen<string>("menu", ({ payload }) => choose(payload))),
  };
}
