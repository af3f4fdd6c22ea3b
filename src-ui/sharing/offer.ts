// Opening a colleague's share file, whether it was chosen or dropped.
import { create } from "zustand";
import { call } from "../backend/call";
import type { ShareOffer } from "../backend/generated";
import { textOf } from "../backend/textOf";

export type OpenedShare = { text: string; offer: ShareOffer };

type Opening = { isOpen: boolean; opened: OpenedShare | null; error: unknown };

export const useOpening = create<Opening>(() => ({ isOpen: false, opened: null, error: null }));

export const askForShare = (): void => useOpening.setState({ isOpen: true });

export const closeShare = (): void => useOpening.setState(useOpening.getInitialState());

async function read(file: File): Promise<OpenedShare> {
  const text = await textOf(file, "a share file");
  return { text, offer: await call("readShare", { text }) };
}

export function openShare(file: File): void {
  useOpening.setState({ isOpen: true, opened: null, error: null });
  const settle = (change: Partial<Opening>) => useOpening.setState((now) => (now.isOpen ? change : now));
  read(file).then(
    (opened) => settle({ opened }),
    (error: unknown) => settle({ error }),
  );
}
