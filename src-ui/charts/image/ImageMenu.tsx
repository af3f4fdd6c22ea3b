import { useMutation } from "@tanstack/react-query";
import { ImageDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import type { ReactNode } from "react";
import { call, platform } from "../../backend/call";
import { fileName } from "../../backend/fileName";
import type { Figure } from "../../backend/generated";
import { Button } from "../../design/Button";
import { toast, toastError } from "../../design/toasts";
import { pngOf } from "./png";
import { pictureOf } from "./svg";

type ImageMenuProps = { figure: Figure | undefined; title: string; warnings: string[] };

export function ImageMenu({ figure, title, warnings }: ImageMenuProps): ReactNode {
  const save = useMutation({
    async mutationFn(format: "png" | "svg") {
      if (!figure) return;
      const picture = pictureOf(figure, title, warnings);
      const bytes = format === "png" ? await pngOf(picture) : new TextEncoder().encode(picture.svg);
      const saved = await platform.save(fileName(title, format), (path) => call("saveFile", { path }, bytes));
      if (saved) toast("Saved. The file is not encrypted.");
    },
    onError: toastError,
  });
  const showsHigh = figure?.columns.some(({ rawHigh }) => rawHigh);
  return (
    <DropdownMenu.Root modal={false}>
      <DropdownMenu.Trigger asChild disabled={!figure}>
        <Button tone="quiet" icon={ImageDown} busy={save.isPending}>
          Save image
        </Button>
      </DropdownMenu.Trigger>
      <DropdownMenu.Portal>
        <DropdownMenu.Content className="popover" align="end" sideOffset={4}>
          <DropdownMenu.Label className="image-caution label">
            {showsHigh ? "Shows raw high values, unencrypted" : "Images are not encrypted"}
          </DropdownMenu.Label>
          {(["png", "svg"] as const).map((format) => (
            <DropdownMenu.Item key={format} className="menu-item" onSelect={() => save.mutate(format)}>
              {format.toUpperCase()}
            </DropdownMenu.Item>
          ))}
        </DropdownMenu.Content>
      </DropdownMenu.Portal>
    </DropdownMenu.Root>
  );
}
