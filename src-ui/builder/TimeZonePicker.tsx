import { Globe } from "lucide-react";
import type { ReactNode } from "react";
import { Button } from "../design/Button";
import { Popover } from "../design/Popover";
import { SearchList } from "../design/SearchList";

type PickerProps = { zone: string | null; onChange: (zone: string | null) => void };

export function TimeZonePicker({ zone, onChange }: PickerProps): ReactNode {
  const trigger = (
    <Button
      tone="quiet"
      icon={Globe}
      aria-label={`Time zone: ${zone ?? "UTC"}`}
      title="The time zone of periods and relative dates"
    >
      {zone?.split("/").at(-1)?.replaceAll("_", " ") ?? "UTC"}
    </Button>
  );
  return (
    <Popover label="Time zone" trigger={trigger}>
      {(close) => {
        const here = Intl.DateTimeFormat().resolvedOptions().timeZone;
        const choices = [...new Set(["UTC", here, ...Intl.supportedValuesOf("timeZone")])].map((name) => ({
          label: name.replaceAll("_", " "),
          note: name === here ? "this computer" : undefined,
          choose() {
            close();
            onChange(name === "UTC" ? null : name);
          },
        }));
        return <SearchList label="Find a time zone" choices={choices} />;
      }}
    </Popover>
  );
}
