import type { Failure } from "./generated";

export type Reply =
  { kind: "json"; value: unknown } | { kind: "bytes"; value: Uint8Array } | { kind: "failure"; value: Failure };

/** A file that the analyst chose. The window knows its path; a browser has only its contents. */
export type ChosenFile = File | { path: string };

/** A folder as a browser gives it. In the window a folder is a path like any other. */
export type ChosenFolder = { folder: string; files: File[] };

export type Chosen = ChosenFile | ChosenFolder;

export type Unsubscribe = () => void;

/** All that differs between the window and a browser. */
export interface Platform {
  send(command: string, envelope: Uint8Array<ArrayBuffer>): Promise<Reply>;
  /** Null where there is no native dialog, and a file input has to do. */
  chooseFiles: (() => Promise<ChosenFile[]>) | null;
  chooseFolders: (() => Promise<ChosenFile[]>) | null;
  chooseFile: ((title: string, filter: { name: string; extensions: string[] }) => Promise<ChosenFile | null>) | null;
  /** `write` gets a path to write to, or null to return the bytes. False means that the analyst cancelled. */
  save(fileName: string, write: (path: string | null) => Promise<Uint8Array>): Promise<boolean>;
  onFileDrag(hover: (over: boolean) => void, drop: (chosen: Chosen[]) => void): Unsubscribe;
  onMenu(choose: (action: string) => void): Unsubscribe;
}
