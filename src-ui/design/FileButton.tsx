import { useRef, type ComponentProps, type ReactNode } from "react";
import { Button } from "./Button";

type FileButtonProps = ComponentProps<typeof Button> & {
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
