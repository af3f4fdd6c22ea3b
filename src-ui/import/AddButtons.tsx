import type { ComponentProps, ReactNode } from "react";
import { platform } from "../backend/call";
import { pickedFolder } from "../backend/folders";
import type { Button } from "../design/Button";
import { FileButton } from "../design/FileButton";
import { toastError } from "../design/toasts";
import { addFiles } from "./wizard";

type ButtonProps = ComponentProps<typeof Button>;

/** In the window it asks for paths, so that the engine reads the files where they are. */
export function AddFilesButton(button: ButtonProps): ReactNode {
  const { chooseFiles } = platform;
  return (
    <FileButton
      {...button}
      what="Files to import"
      multiple
      onFiles={(files) => void addFiles(files)}
      onClick={chooseFiles ? () => void chooseFiles().then(addFiles, toastError) : undefined}
    />
  );
}

export function AddFolderButton(button: ButtonProps): ReactNode {
  const { chooseFolders } = platform;
  return (
    <FileButton
      {...button}
      what="Folder to import"
      directory
      onFiles={(files) => void addFiles([pickedFolder(files)])}
      onClick={chooseFolders ? () => void chooseFolders().then(addFiles, toastError) : undefined}
    />
  );
}
