import { CircleHelp } from "lucide-react";
import type { ReactNode } from "react";
import { IconButton } from "../../design/Button";
import { Popover } from "../../design/Popover";

const EXAMPLES = {
  Arithmetic: "round(price * quantity / 12, 2)",
  "If, then, otherwise": "CASE WHEN price > 100 THEN 'dear' ELSE 'cheap' END",
  "A value in place of an empty one": "coalesce(discount, 0)",
  "Texts put together": "concat(city, ', ', country)",
  "Part of a text": "left(postcode, 3)",
  "Part of a date": "date_part('year', ordered)",
  "Days between dates": "CAST(shipped AS DATE) - CAST(ordered AS DATE)",
};

export function FormulaHelp(): ReactNode {
  return (
    <Popover label="How to write a formula" trigger={<IconButton icon={CircleHelp} label="How to write a formula" />}>
      {() => (
        <div className="formula-help picker-form stack tight" role="group" aria-label="Examples" tabIndex={0}>
          <p>
            Text goes in single quotes, and a column whose name has a space in double ones: <code>"unit price"</code>.
          </p>
          <dl className="stack tight">
            {Object.entries(EXAMPLES).map(([purpose, formula]) => (
              <div key={purpose}>
                <dt className="muted small">{purpose}</dt>
                <dd>
                  <code>{formula}</code>
                </dd>
              </div>
            ))}
          </dl>
        </div>
      )}
    </Popover>
  );
}
