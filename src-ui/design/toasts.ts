import { create } from "zustand";
import { messageOf } from "../backend/failure";

type Toast = { id: number; message: string; tone?: "warning" | "error"; undo?: () => void };

/** The one toast on screen. A new one takes its place. */
export const useToast = create<{ current: Toast | null }>(() => ({ current: null }));

let lastId = 0;

export function toast(message: string, undo?: () => void): void {
  useToast.setState({ current: { id: ++lastId, message, undo } });
}

/** Stays until it is dismissed, or another takes its place. */
export function toastWarning(message: string): void {
  useToast.setState({ current: { id: ++lastId, message, tone: "warning" } });
}

export function toastError(error: unknown): void {
  useToast.setState({ current: { id: ++lastId, message: messageOf(error), tone: "error" } });
}

export function dismissToast(): void {
  useToast.setState({ current: null });
}
