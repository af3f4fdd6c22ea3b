import { X } from "lucide-react";
import { Toast } from "radix-ui";
import type { ReactNode } from "react";
import { Button, IconButton } from "./Button";
import { dismissToast, useToast } from "./toasts";

export function Toaster(): ReactNode {
  const { current } = useToast();
  return (
    <Toast.Provider>
      {current && (
        <Toast.Root
          key={current.id}
          className={`toast ${current.tone ?? ""}`}
          duration={current.tone === "warning" ? Infinity : current.tone || current.undo ? 12_000 : 3_000}
          onOpenChange={dismissToast}
        >
          <Toast.Description>{current.message}</Toast.Description>
          {current.undo && (
            <Toast.Action altText="Undo" asChild>
              <Button onClick={current.undo}>Undo</Button>
            </Toast.Action>
          )}
          <IconButton icon={X} label="Dismiss" onClick={dismissToast} />
        </Toast.Root>
      )}
      <Toast.Viewport className="toasts" />
    </Toast.Provider>
  );
}
