import type { Planning } from "../backend/generated";

/** What the analyst says of the queries to come, as typed. */
export type PlanningForm = { source: "saved" | "given"; sql: string; budget: string };

export const USUAL_PLANNING: PlanningForm = { source: "saved", sql: "", budget: "" };

const budgetOf = ({ budget }: PlanningForm) => (budget.trim() === "" ? null : Number(budget));

export function budgetFault(form: PlanningForm): string | null {
  const budget = budgetOf(form);
  return budget === null || (budget >= 1 && budget <= 1000) ? null : "The storage budget is a number from 1 to 1000.";
}

export function planningOf(form: PlanningForm): Planning {
  return { workload: form.source === "given" ? form.sql : null, parameters: {}, budget: budgetOf(form) };
}
