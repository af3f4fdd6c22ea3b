import type { AgreedDisclosure, CardState, Explanation } from "../../backend/generated";

/** Why a collaboration's query never runs by itself. */
export const JOINT_RUNS_WAIT =
  "Every member logs a run of a collaboration’s query, and it may spend from their budgets.";

/** Whether it is known to read a collaboration's tables, be it allowed or not. */
export const isJoint = ({ collaboration }: Explanation): boolean => collaboration !== null;

/** The cards that would ask a collaboration, if they were run. */
export const askedOfMembers = (cards: CardState[]): AgreedDisclosure[] =>
  cards.flatMap(({ disclosure }) => disclosure?.agreed ?? []);
