import type { ReactNode } from "react";
import type { Status } from "../backend/generated";

type GateFormProps = { title: string; lead: string; status?: Status; onSubmit: () => void; children: ReactNode };

export function GateForm({ title, lead, status, onSubmit, children }: GateFormProps): ReactNode {
  return (
    <main className="gate">
      <form
        className="stack"
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit();
        }}
      >
        <img src="/icon.svg" alt="Hadal" width={40} height={40} />
        <div className="stack tight">
          <h1>{title}</h1>
          <p className="muted">{lead}</p>
        </div>
        {children}
      </form>
      {status && (
        <p className="muted small">
          {status.path}
          <br />
          Hadal {status.version}
          {status.quickBuild && ", quick build"}
        </p>
      )}
    </main>
  );
}
