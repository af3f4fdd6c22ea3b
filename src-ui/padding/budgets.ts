import { refresh } from "../backend/queries";

/** After a budget has changed, or has been spent from: a plan may now be allowed, or refused. */
export const refreshBudgets = (): Promise<void> => refresh("tables", "explain", "outline", "log");
