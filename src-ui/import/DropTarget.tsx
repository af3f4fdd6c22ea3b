import { FileUp } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { platform } from "../backend/call";
import type { Chosen } from "../backend/platform";
import { Empty } from "../design/states";
import { openShare } from "../sharing/offer";
import { addFiles } from "./wizard";

function receive(chosen: Chosen[]): void {
  const [first] = chosen;
  if (chosen.length === 1 && first instanceof File && first.name.endsWith(".hadal-share")) openShare(first);
  else void addFiles(chosen);
}

/** Files can be dropped anywhere on the workbench. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => platform.onFileDrag(setIsOver, receive), []);
  if (!isOver) return null;
  return (
    <div className="drop-zone drop-overlay">
      <Empty icon={FileUp} title="Drop to import" />
    </div>
  );
}
