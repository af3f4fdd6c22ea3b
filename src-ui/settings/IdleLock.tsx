import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../backend/call";
import type { Preferences } from "../backend/generated";
import { refresh, useReply } from "../backend/queries";
import { ErrorNotice } from "../design/Notice";
import { plural } from "../design/quantities";
import { Setting } from "./Setting";

const MINUTES = [1, 5, 15, 30, 60, 240];

const after = (minutes: number) =>
  `After ${minutes % 60 === 0 ? plural(minutes / 60, "hour") : plural(minutes, "minute")}`;

export function IdleLock(): ReactNode {
  const stored = useReply("preferences", {});
  const save = useMutation({
    mutationFn: (preferences: Preferences) => call("savePreferences", { preferences }),
    onSettled: () => refresh("preferences"),
  });
  const shown = save.isPending ? save.variables : stored.data;
  // The command line can set any number.
  const choices = [...new Set([...MINUTES, stored.data?.idleMinutes ?? 0])].filter(Boolean).sort((a, b) => a - b);
  return (
    <>
      <Setting title="Lock when idle" text="Your tabs are kept. It waits for running work to end.">
        {shown && (
          <select
            className="input"
            aria-label="Lock when idle"
            value={shown.idleMinutes}
            onChange={(event) => save.mutate({ ...shown, idleMinutes: Number(event.target.value) })}
          >
            {choices.map((minutes) => (
              <option key={minutes} value={minutes}>
                {after(minutes)}
              </option>
            ))}
            <option value={0}>Never</option>
          </select>
        )}
      </Setting>
      <ErrorNotice error={stored.error ?? save.error} />
    </>
  );
}
