import { hashKey } from "@tanstack/react-query";

/** The engine and this page order an object's keys differently. */
export const isSame = (a: unknown, b: unknown): boolean => hashKey([a]) === hashKey([b]);
