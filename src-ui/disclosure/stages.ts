import type { ColumnDisclosure, SiteDisclosure, Sizes } from "../backend/generated";
import { grouped } from "./grouped";

/** All of a query's stages at one site under one protection. `stages` has the steps of each. */
export type SiteStages = Omit<SiteDisclosure, "steps"> & { stages: string[][] };

/** A column of which two stages reveal different things is listed for each. */
function merged(columns: ColumnDisclosure[]): ColumnDisclosure[] {
  return grouped(columns, ({ table, column, learns, scheme }) => [table, column, learns, scheme]).map((same) => ({
    ...same[0],
    uses: [...new Set(same.flatMap(({ uses }) => uses))],
  }));
}

/** The padded stages run one after another. */
function summed(stages: Sizes[]): Sizes | undefined {
  if (stages.length === 0) return undefined;
  const traffics = stages.flatMap(({ traffic }) => traffic ?? []);
  return {
    sizes: stages.flatMap(({ sizes }) => sizes),
    seconds: stages.reduce((sum, { seconds }) => sum + seconds, 0),
    traffic:
      traffics.length > 0
        ? traffics.reduce((sum, { bytes, rounds }) => ({ bytes: sum.bytes + bytes, rounds: sum.rounds + rounds }))
        : undefined,
    spends: grouped(
      stages.flatMap(({ spends }) => spends),
      ({ table }) => [table],
    ).map((same) =>
      same.reduce((sum, { epsilon, delta }) => ({ ...sum, epsilon: sum.epsilon + epsilon, delta: sum.delta + delta })),
    ),
    notes: [...new Set(stages.flatMap(({ notes }) => notes))],
  };
}

/** A site sees all of its stages, so what they have in common is said once. */
export function bySite(stages: SiteDisclosure[]): SiteStages[] {
  return grouped(stages, ({ site, protection, reencryptsFor }) => [site, protection, reencryptsFor]).map((own) => {
    const { site, protection, trust, headline, reencryptsFor } = own[0];
    const keys = own.flatMap(({ keys }) => keys);
    return {
      site,
      protection,
      trust,
      headline,
      reencryptsFor,
      stages: own.map(({ steps }) => steps).filter((steps) => steps.length > 0),
      keys: grouped(keys, ({ table }) => [table]).map(([first]) => first),
      learns: [...new Set(own.flatMap(({ learns }) => learns))],
      columns: merged(own.flatMap(({ columns }) => columns)),
      sizes: summed(own.flatMap(({ sizes }) => sizes ?? [])),
    };
  });
}
