import { useState, type ReactNode } from "react";
import type { Sizes } from "../backend/generated";
import { withoutFlags } from "../backend/sentences";
import { byteSize, count, plural } from "../design/quantities";
import { withCode } from "../design/withCode";
import { deltaText, epsilonText, predicted } from "../padding/amounts";

const UNFOLDED = 6;

/** Every size that the host will see, and what they cost in time and in budget. */
export function PaddedSizes({ sizes: { sizes, seconds, spends, notes, traffic } }: { sizes: Sizes }): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const folds = sizes.length > UNFOLDED + 2;
  // A noisy size is what the budget pays for, and the last is what comes back, so neither is folded away.
  const shown = sizes.filter(
    ({ isPrivate }, at) => !folds || showsAll || isPrivate || at < UNFOLDED - 1 || at === sizes.length - 1,
  );
  return (
    <>
      <table className="padded-sizes" aria-label="Sizes">
        <tbody>
          {shown.map(({ of, rows, isPrivate }, at) => (
            <tr key={at}>
              <th scope="row">{withCode(of)}</th>
              <td>
                {isPrivate && (
                  <>
                    <span className="chip" title="The true size plus noise">
                      noisy
                    </span>
                    {" ~"}
                  </>
                )}
                {plural(rows, "row")}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
      {folds && (showsAll || shown.length < sizes.length) && (
        <button className="link" aria-expanded={showsAll} onClick={() => setShowsAll(!showsAll)}>
          {showsAll ? "Show fewer" : `Show all ${count(sizes.length)} sizes`}
        </button>
      )}
      <p>
        The site computes for about {predicted(seconds)}.
        {traffic && ` Its workers send each other ${byteSize(traffic.bytes)} in ${plural(traffic.rounds, "round")}.`}
        {spends.map(({ table, epsilon, delta }, at) => (
          <span key={at}>
            {" "}
            A run spends <strong>ε&nbsp;{epsilonText(epsilon)}</strong> and δ&nbsp;{deltaText(delta)} of the budget of{" "}
            {table}.
          </span>
        ))}
      </p>
      {notes.map((note) => (
        <p key={note} className="muted small">
          {withCode(withoutFlags(note))}
        </p>
      ))}
    </>
  );
}
