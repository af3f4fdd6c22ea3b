import { ArrowDown, ArrowLeft, ArrowRight, ArrowUp, GripVertical, Pencil, Trash2 } from "lucide-react";
import { useId, useState, type KeyboardEvent, type ReactNode } from "react";
import type { Card } from "../../backend/generated";
import { Boundary } from "../../design/Boundary";
import { IconButton } from "../../design/Button";
import { verbatim } from "../../design/Field";
import { Menu, type MenuItem } from "../../design/Menu";
import { toast } from "../../design/toasts";
import { titleOf } from "../document/titles";
import { editReport } from "../drafts";
import { withCardBack, withCardEdit, withoutCard } from "../edits";
import { nudged, type Nudge } from "../layout";

/** What each arrow does alone, and with Shift. */
const ARROWS: Record<string, [Nudge, Nudge]> = {
  ArrowUp: ["up", "shorter"],
  ArrowDown: ["down", "taller"],
  ArrowLeft: ["left", "narrower"],
  ArrowRight: ["right", "wider"],
};

type FrameProps = { report: string; card: Card; actions?: MenuItem[]; status?: ReactNode; children: ReactNode };

export function CardFrame({ report, card, actions = [], status, children }: FrameProps): ReactNode {
  const [isRenaming, setRenaming] = useState(false);
  const placeId = useId();
  const title = titleOf(card);
  const { x, y, width, height } = card.place;

  const nudge = (step: Nudge) => editReport(report, (all) => ({ ...all, cards: nudged(all.cards, card.id, step) }));
  const onGripKey = (event: KeyboardEvent) => {
    const step = ARROWS[event.key]?.[event.shiftKey ? 1 : 0];
    if (!step) return;
    event.preventDefault();
    nudge(step);
  };
  const remove = () => {
    editReport(report, (all) => withoutCard(all, card.id));
    toast(`Removed ${title}.`, () => editReport(report, (all) => withCardBack(all, card)));
  };

  return (
    <article className={card.title || isRenaming ? "card" : "card untitled"} aria-label={title}>
      <header className="card-head row">
        {isRenaming ? (
          <input
            className="input"
            aria-label="Title of the card"
            {...verbatim}
            ref={focusSoon}
            value={card.title}
            onChange={({ target }) => editReport(report, (all) => withCardEdit(all, card.id, { title: target.value }))}
            onKeyDown={({ key }) => (key === "Enter" || key === "Escape") && setRenaming(false)}
            onBlur={() => setRenaming(false)}
          />
        ) : (
          card.title && (
            <h2 className="truncate" title={card.title} onDoubleClick={() => setRenaming(true)}>
              {card.title}
            </h2>
          )
        )}
        <div className="card-tools row push">
          <IconButton
            className="card-grip"
            icon={GripVertical}
            label="Move with the arrow keys. With Shift, resize"
            aria-describedby={placeId}
            onKeyDown={onGripKey}
          />
          <span id={placeId} className="unseen" aria-live="polite">
            Column {x + 1}, row {y + 1}, {width} wide, {height} high
          </span>
          <Menu
            label="Card actions"
            sections={[
              [...actions, { label: "Rename", icon: Pencil, run: () => setRenaming(true) }],
              [
                { label: "Move up", icon: ArrowUp, run: () => nudge("up") },
                { label: "Move down", icon: ArrowDown, run: () => nudge("down") },
                { label: "Move left", icon: ArrowLeft, run: () => nudge("left") },
                { label: "Move right", icon: ArrowRight, run: () => nudge("right") },
              ],
              [{ label: "Remove", icon: Trash2, run: remove }],
            ]}
          />
        </div>
      </header>
      <Boundary>{children}</Boundary>
      {status}
    </article>
  );
}

/** After the menu that led here has let go of the focus. */
export function focusSoon(field: HTMLElement | null): void {
  requestAnimationFrame(() => field?.focus());
}
