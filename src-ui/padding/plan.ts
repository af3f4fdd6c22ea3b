// A query's plan under the analyst's choice of padding.
import { call } from "../backend/call";
import { messageOf } from "../backend/failure";
import type { Explanation, Failure, Padding, Spend } from "../backend/generated";
import { withOnly, type Query } from "../query/query";
import { needsEnclave } from "../sites/protections";

export const FULL_PADDING: Padding = { epsilon: null, delta: null, joinRows: null, isolatedCache: false };

/** What is known of a plan that has a padded stage. */
export type PaddedPlan = {
  /** What it was made with, and so what it must run with. */
  padding: Padding;
  tables: string[];
  /** Only an enclave has a cache to isolate. */
  hasEnclave: boolean;
  seconds: number | null;
  /** With no budget spent, and the other choices the same. */
  fullSeconds: number | null;
  spends: Spend[];
  /** Why a budget would not allow it to run. */
  refusal: Failure | null;
};

export const isFull = ({ epsilon, joinRows, isolatedCache }: Padding): boolean =>
  epsilon === null && joinRows === null && !isolatedCache;

const paddedStages = ({ disclosure }: Explanation) => disclosure?.sites.filter(({ sizes }) => sizes) ?? [];

function secondsOf(explanation: Explanation): number | null {
  const stages = paddedStages(explanation);
  return stages.length === 0 ? null : stages.reduce((sum, { sizes }) => sum + (sizes?.seconds ?? 0), 0);
}

/** `usual` is the query's explanation with no choices. A DELETE, an UPDATE or an agreed query takes none. */
export async function withPadding(
  query: Query,
  usual: Explanation,
  padding: Padding,
): Promise<{ explanation: Explanation; padded: PaddedPlan | null }> {
  const stages = paddedStages(usual);
  if (stages.length === 0 || usual.isEdit || usual.disclosure?.agreed) return { explanation: usual, padded: null };

  // The choice that failed must stay on screen, so that it can be changed.
  const failed = (error: unknown): Explanation => ({
    ...usual,
    disclosure: null,
    failure: { kind: "other", message: messageOf(error), span: null },
  });
  const explain = async (padding: Padding) =>
    isFull(padding) ? usual : call("explainPadded", { ...withOnly(usual.parameters, query), padding }).catch(failed);
  const full = await explain({ ...padding, epsilon: null });
  const explanation = padding.epsilon === null ? full : await explain(padding);
  const padded = {
    padding,
    tables: [...new Set(stages.flatMap(({ keys, columns }) => [...keys, ...columns]).map(({ table }) => table))],
    hasEnclave: stages.some(({ protection }) => needsEnclave(protection)),
    seconds: secondsOf(explanation),
    fullSeconds: secondsOf(full),
    spends: paddedStages(explanation).flatMap(({ sizes }) => sizes?.spends ?? []),
    refusal: explanation.disclosure && explanation.failure,
  };
  return { explanation, padded };
}
