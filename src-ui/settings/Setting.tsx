import type { ReactNode } from "react";

/** One line of the settings: what it is, and its control. */
export function Setting({ title, text, children }: { title: string; text: string; children: ReactNode }): ReactNode {
  return (
    <div className="setting">
      <div>
        <h3>{title}</h3>
        <p className="muted">{text}</p>
      </div>
      {children}
    </div>
  );
}
