import type { ReactNode } from "react";
import type { WhatIfAnswer } from "../../backend/generated";
import { count } from "../../design/quantities";
import { fullAmount } from "./amounts";

const MOST_SHOWN = 500;

export function WhatIfParts({ answer, total, unit, vertices }: WhatIfAnswer): ReactNode {
  return (
    <section className="stack tight" aria-label="Answer">
      <p className="row what-if-total" role="status">
        <span>Total {answer}</span> <strong className="push">{fullAmount(total)}</strong>
      </p>
      <p className="muted small">Amounts are rounded to the nearest {fullAmount(unit)}.</p>
      <div className="what-if-parts" tabIndex={0} role="group" aria-label="Each member’s part">
        <table className="sheet">
          <thead>
            <tr>
              <th>Member</th>
              <th className="amount">Its part</th>
            </tr>
          </thead>
          <tbody>
            {vertices.slice(0, MOST_SHOWN).map(([name, part]) => (
              <tr key={name}>
                <th scope="row">{name}</th>
                <td className="amount">{fullAmount(part)}</td>
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {vertices.length > MOST_SHOWN && (
        <p className="muted small">
          The largest {MOST_SHOWN} of {count(vertices.length)}.
        </p>
      )}
    </section>
  );
}
