import { useMutation } from "@tanstack/react-query";
import { ImageDown } from "lucide-react";
import { DropdownMenu } from "radix-ui";
import { useState, type ReactNode } from "react";
import { call, platform } from "../../backend/call";
import { fileName } from "../../backend/fileName";
import type { Figure } from "../../backend/generated";
import { ActionDialog } from "../../design/ActionDialog";
import { Button } from "../../design/Button";
import { keepMovedFocus } from "../../design/Popover";
import { toast, toastError } from "../../design/toasts";
import { RawHighConsent } from "../../sensitivity/RawHighConsent";
import { rawHighOf } from "../columns";
import { pngOf } from "./png";
import { pictureOf } from "./svg";

type Image = { figure: Figure; title: string; warnings: string[]; format: "png" | "svg" };

async function saveImage({ figure, title, warnings, format }: Image): Promise<void> {
  const picture = pictureOf(figure, title, warnings);
  const bytes = format === "png" ? await pngOf(picture) : new TextEncoder().encode(picture.svg);
  const saved = await platform.save(fileName(title, format), (path) => call("saveFile", { path }, bytes));
  if (saved) toast("Saved. The file is not encrypted.");
}

type ImageMenuProps = { figure: Figure | undefined; title: string; warnings: string[] };

export function ImageMenu({ figure, title, warnings }: ImageMenuProps): ReactNode {
  const [trigger, setTrigger] = useState<HTMLButtonElement | null>(null);
  const [unconfirmed, setUnconfirmed] = useState<Image | null>(null);
  const save = useMutation({ mutationFn: saveImage, onError: toastError });

  function choose(format: Image["format"]): void {
    if (!figure) return;
    const image = { figure, title, warnings, format };
    if (rawHighOf(figure).length === 0) return save.mutate(image);
    // The dialog gives the focus back to what had it, and the menu's item will be gone.
    trigger?.focus();
    setUnconfirmed(image);
  }

  return (
    <>
      <DropdownMenu.Root modal={false}>
        <DropdownMenu.Trigger ref={setTrigger} asChild disabled={!figure}>
          <Button tone="quiet" icon={ImageDown} title="Save image" busy={save.isPending}>
            Save image
          </Button>
        </DropdownMenu.Trigger>
        <DropdownMenu.Portal>
          <DropdownMenu.Content className="popover" align="end" sideOffset={4} onCloseAutoFocus={keepMovedFocus}>
            <DropdownMenu.Label className="image-caution label">Images are not encrypted</DropdownMenu.Label>
            {(["png", "svg"] as const).map((format) => (
              <DropdownMenu.Item key={format} className="menu-item" onSelect={() => choose(format)}>
                {format.toUpperCase()}
              </DropdownMenu.Item>
            ))}
          </DropdownMenu.Content>
        </DropdownMenu.Portal>
      </DropdownMenu.Root>
      {unconfirmed && <Confirmation image={unconfirmed} onClose={() => setUnconfirmed(null)} />}
    </>
  );
}

function Confirmation({ image, onClose }: { image: Image; onClose: () => void }): ReactNode {
  const [allowHigh, setAllowHigh] = useState(false);
  return (
    <ActionDialog
      title="Save image"
      description="This chart shows raw values of high columns. Images are not encrypted."
      label={`Save ${image.format.toUpperCase()}`}
      disabled={!allowHigh}
      action={() => saveImage(image)}
      onClose={onClose}
    >
      <RawHighConsent
        places={rawHighOf(image.figure).map(({ name }) => name)}
        allowed={allowHigh}
        onToggle={setAllowHigh}
      />
    </ActionDialog>
  );
}
