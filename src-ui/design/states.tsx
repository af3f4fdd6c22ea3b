// What a view shows in place of its content: empty, loading, or failed.
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import { messageOf } from "../backend/failure";
import { Button } from "./Button";

type EmptyProps = { icon: LucideIcon; title: string; children?: ReactNode; actions?: ReactNode };

export function Empty({ icon: Icon, title, children, actions }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children && <p className="muted">{children}</p>}
      {actions && <div className="row">{actions}</div>}
    </div>
  );
}

export function Loading({ children = "Loading…" }: { children?: string }): ReactNode {
  return (
    <div className="empty late muted" role="status">
      <LoaderCircle className="spinner" />
      {children}
    </div>
  );
}

export function Failed({ title, error, retry }: { title: string; error: unknown; retry: () => void }): ReactNode {
  return (
    <div className="fill" role="alert">
      <Empty icon={CircleAlert} title={title} actions={<Button onClick={retry}>Try again</Button>}>
        {messageOf(error)}
      </Empty>
    </div>
  );
}

type LoadedProps<T> = { reply: UseQueryResult<T>; what: string; children: (data: T) => ReactNode };

/** Its children once the reply is here, and the loading or failed state until then. */
export function Loaded<T>({ reply, what, children }: LoadedProps<T>): ReactNode {
  if (reply.data !== undefined) return children(reply.data);
  if (reply.error)
    return <Failed title={`Cannot load ${what}`} error={reply.error} retry={() => void reply.refetch()} />;
  return <Loading />;
}
