import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import { withoutFlags } from "../backend/sentences";

const ICONS = { info: Info, good: CircleCheck, warning: TriangleAlert, error: CircleAlert };

type Tone = keyof typeof ICONS;

export function Notice({ tone, children }: { tone: Tone; children: ReactNode }): ReactNode {
  const Icon = ICONS[tone];
  return (
    <div className={`notice ${tone}`} role={tone === "error" ? "alert" : undefined}>
      <Icon />
      <div>{children}</div>
    </div>
  );
}

/** The engine's notes or warnings, a paragraph each. With none, nothing. */
export function Remarks({ tone, sentences }: { tone: Tone; sentences: string[] }): ReactNode {
  if (sentences.length === 0) return null;
  return (
    <Notice tone={tone}>
      {sentences.map((sentence, at) => (
        <p key={at}>{withoutFlags(sentence)}</p>
      ))}
    </Notice>
  );
}

/** Nothing, until there is an error. */
export function ErrorNotice({ error }: { error: unknown }): ReactNode {
  return error ? <Notice tone="error">{messageOf(error)}</Notice> : null;
}
