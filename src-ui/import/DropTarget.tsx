import { FileUp } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { platform } from "../backend/call";
import { Empty } from "../design/states";
import { addFiles } from "./wizard";

/** Files can be dropped anywhere on the workbench. */
export function DropTarget(): ReactNode {
  const [isOver, setIsOver] = useState(false);
  useEffect(() => platform.onFileDrag(setIsOver, (files) => void addFiles(files)), []);
  if (!isOver) return null;
  return (
    <div className="drop-zone drop-overlay">
      <Empty icon={FileUp} title="Drop to import" />
    </div>
  );
}
