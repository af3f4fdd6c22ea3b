// The answers are about the servers at hand, so they hold for every table until the window closes.
import { create } from "zustand";
import type { Servers } from "../backend/generated";

const useGiven = create<{ servers: Servers | null }>(() => ({ servers: null }));

export const useAnswers = (assumed: Servers): Servers => useGiven((given) => given.servers) ?? assumed;

export const giveAnswers = (servers: Servers): void => useGiven.setState({ servers });
