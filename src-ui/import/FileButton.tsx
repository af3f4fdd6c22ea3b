import { useRef, type ComponentProps, type ReactNode } from "react";
import { platform } from "../backend/call";
import { pickedFolder } from "../backend/folders";
import { Button } from "../design/Button";
import { toastError } from "../design/toasts";
import { addFiles } from "./wizard";

type ButtonProps = ComponentProps<typeof Button>;
type FileButtonProps = ButtonProps & {
  what: string;
  accept?: string;
  multiple?: boolean;
  directory?: boolean;
  onFiles: (files: File[]) => void;
};

/** A button that opens the browser's file chooser, unless it is given another `onClick`. */
export function FileButton(props: FileButtonProps): ReactNode {
  const { what, accept, multiple, directory, onFiles, onClick, ...button } = props;
  const input = useRef<HTMLInputElement>(null);
  return (
    <>
      <Button {...button} onClick={onClick ?? (() => input.current?.click())} />
      <input
        ref={input}
        type="file"
        hidden
        aria-label={what}
        accept={accept}
        multiple={multiple}
        {...(directory && { webkitdirectory: "" })}
        onChange={({ target }) => {
          onFiles([...(target.files ?? [])]);
          // So that the same file can be chosen again once it has been corrected.
          target.value = "";
        }}
      />
    </>
  );
}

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
