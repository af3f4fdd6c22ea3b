import { create } from "zustand";
import { messageOf } from "../backend/failure";

type Toast = { id: number; message: string; isError?: boolean; undo?: () => void };

/** The one toast on screen. A new one takes its place. */
export const useToast = create<{ current: Toast | null }>(() => ({ current: null }));

let lastId = 0;

export function toast(message: string, undo?: () => void): void {
  useToast.setState({ current: { id: ++lastId, message, undo } });
}

export function toastError(error: unknown): void {
  useToast.setState({ current: { id: ++lastId, message: messageOf(error), isError: true } });
}

export function dismissToast(): void {
  useToast.setState({ current: null });
}
