import "./disclosure.css";
import { Popover } from "radix-ui";
import type { ReactNode } from "react";
import type { ColumnDisclosure } from "../backend/generated";

/** What a site learns of one column, in plain words, with the scheme one click away. */
export function Learns({ leak }: { leak: ColumnDisclosure }): ReactNode {
  return (
    <p className="learns">
      {withCode(leak.learns)}{" "}
      <Popover.Root>
        <Popover.Trigger className="learns-how" aria-label={`How ${leak.column} is protected`}>
          How?
        </Popover.Trigger>
        <Popover.Portal>
          <Popover.Content className="popover padded" aria-label="Scheme" sideOffset={4} collisionPadding={12}>
            {withCode(leak.scheme)}
          </Popover.Content>
        </Popover.Portal>
      </Popover.Root>
    </p>
  );
}

/** The engine puts names between backticks. */
function withCode(sentence: string): ReactNode {
  return sentence.split(/`([^`]*)`/).map((part, at) => (at % 2 === 1 ? <code key={at}>{part}</code> : part));
}
