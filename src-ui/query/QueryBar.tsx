import { Play, Square } from "lucide-react";
import type { ReactNode } from "react";
import type { Tab } from "../backend/generated";
import { Button } from "../design/Button";
import { verbatim } from "../design/Field";
import { shortcut } from "../design/keys";
import { useShortcut } from "../design/useShortcut";
import { editTab } from "../desk/desk";
import { isRunning, stopRun, useResults } from "../results/runs";
import { SaveControls } from "../saved/SaveControls";

type BarProps = { tab: Tab; runLabel?: string; canRun: boolean; onRun: () => void; children: ReactNode };

export function QueryBar({ tab, runLabel = "Run", canRun, onRun, children }: BarProps): ReactNode {
  const running = useResults((results) => isRunning(results[tab.id]));
  useShortcut("Enter", onRun);
  return (
    <div className="query-bar row">
      <input
        className="query-title"
        aria-label="Name of this tab"
        {...verbatim}
        value={tab.title}
        onChange={(event) => editTab(tab.id, { title: event.target.value })}
        onBlur={() => tab.title.trim() === "" && editTab(tab.id, { title: "Untitled" })}
      />
      {children}
      <SaveControls tab={tab} canSave={canRun} />
      {running && (
        <Button icon={Square} onClick={() => stopRun(tab.id)}>
          Stop
        </Button>
      )}
      <Button tone="primary" icon={Play} disabled={!canRun} onClick={onRun}>
        {runLabel}
        <kbd aria-hidden>{shortcut("↵")}</kbd>
      </Button>
    </div>
  );
}
