import type { Chart } from "../backend/generated";

/** What was clicked in a figure: the cells that name its group, and the measure, if it was one. */
export type Target = { cells: Record<string, string | null>; measure: string | null };

/** `x` and `y` are client coordinates. */
export type Pick = Target & { x: number; y: number };

/** The bins that a histogram makes for itself are in no column of the result. */
export const canDrill = ({ kind, values }: Chart): boolean => kind !== "histogram" || values.length > 0;
