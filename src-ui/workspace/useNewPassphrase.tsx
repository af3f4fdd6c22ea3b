import { useState, type ReactNode } from "react";
import { TextField } from "../design/Field";
import { MIN_LENGTH, passphraseFault } from "./passphrase";

/** The two fields for choosing a passphrase. `read` throws if it cannot be used. */
export function useNewPassphrase(label: string, autoFocus: boolean): { fields: ReactNode; read: () => string } {
  const [passphrase, setPassphrase] = useState("");
  const [repeated, setRepeated] = useState("");
  const secret = { type: "password", autoComplete: "new-password" };
  const hint = `At least ${MIN_LENGTH} characters. Several unrelated words work well.`;
  return {
    fields: (
      <>
        <TextField
          {...secret}
          label={label}
          hint={hint}
          autoFocus={autoFocus}
          value={passphrase}
          onText={setPassphrase}
        />
        <TextField {...secret} label="Repeat it" value={repeated} onText={setRepeated} />
      </>
    ),
    read() {
      const fault = passphraseFault(passphrase, repeated);
      if (fault) throw new Error(fault);
      return passphrase;
    },
  };
}
