import "./sites.css";
import { useMutation } from "@tanstack/react-query";
import { useState, type ReactNode } from "react";
import { call } from "../backend/call";
import type { SiteInfo } from "../backend/generated";
import { refreshCatalog } from "../backend/queries";
import { Button } from "../design/Button";
import { Choices } from "../design/Choices";
import { Dialog } from "../design/Dialog";
import { Checkbox, LinesField, TextField } from "../design/Field";
import { ErrorNotice, Notice } from "../design/Notice";
import { toggled } from "../design/toggled";
import { showPage } from "../desk/desk";
import { OwnIdentity } from "../sharing/OwnIdentity";
import {
  formOf,
  isOrdinary,
  miscount,
  requestOf,
  TCB_STATUSES,
  workerCount,
  type SiteForm,
  type SiteKind,
} from "./form";
import { ONE_STORAGE } from "./pool";
import { PARTIES } from "./protections";
import { checkSite } from "./verification";

const KINDS = [
  ["single", "One worker", "Runs each query by itself."],
  ["pool", "A pool", "Several divide each query."],
  ["parties", "Three for shares", "None can read the data alone."],
] as const;

const URL_HINTS: Record<SiteKind, string> = {
  single: "The first line that hadal-worker prints.",
  pool: `Any number, one on each line. ${ONE_STORAGE}`,
  parties: "The first line that each hadal-worker prints, one on each line.",
};

/** Adds a site, or with `site` changes one. */
export function SiteDialog({ site, onClose }: { site?: SiteInfo; onClose: () => void }): ReactNode {
  const [form, setForm] = useState(() => formOf(site));
  const edit = (change: Partial<SiteForm>) => setForm({ ...form, ...change });
  const accept = (status: string, accepted: boolean) => edit({ acceptTcb: toggled(form.acceptTcb, status, accepted) });

  const save = useMutation({
    mutationFn() {
      const fault = miscount(form);
      if (fault) throw new Error(fault);
      return call(form.kind === "pool" ? "addPool" : "addSite", requestOf(form, site !== undefined));
    },
    async onSuccess({ name }) {
      await refreshCatalog();
      checkSite(name);
      showPage({ kind: "site", name });
      onClose();
    },
  });

  const measurements = (
    <LinesField
      label="Accepted measurements"
      hint="Only for an enclave. A measurement identifies one build of the worker: get it from whoever built or reviewed that. One on each line: 64 digits for SGX, or tdx:… for TDX."
      mono
      rows={2}
      value={form.measurements}
      onText={(measurements) => edit({ measurements })}
    />
  );

  return (
    <Dialog
      title={site ? `Edit ${site.name}` : "Add a site"}
      description="A site stores encrypted tables and runs queries. It gets keys only if it proves to be an enclave."
      onClose={onClose}
    >
      <form
        id="site-form"
        className="dialog-body stack"
        onSubmit={(event) => {
          event.preventDefault();
          save.mutate();
        }}
      >
        {!site && <TextField label="Name" required value={form.name} onText={(name) => edit({ name })} />}
        <Choices
          label="Kind of site"
          value={form.kind}
          options={KINDS}
          onChoose={(kind) => {
            edit({ kind });
            save.reset();
          }}
        />
        <LinesField
          label={form.kind === "single" ? "Worker URL" : "Worker URLs"}
          hint={URL_HINTS[form.kind]}
          placeholder="hadal://host:port/fingerprint"
          mono
          required
          rows={2 * Math.min(PARTIES, Math.max(form.kind === "single" ? 1 : 2, workerCount(form)))}
          value={form.urls}
          onText={(urls) => edit({ urls })}
        />
        <div className="field">
          <span className="field-label">Your identity</span>
          <OwnIdentity />
          <p className="muted small">
            Send it to each worker’s administrator, who must let it in before you can connect.
          </p>
        </div>
        {form.kind !== "parties" && measurements}
        {form.kind === "parties" && (
          <Notice tone="info">
            Three workers hold tables under the protection shares, and need no measurement. Each must have an operator
            of its own, and be able to reach the others at these addresses. Keep them in this order.
          </Notice>
        )}
        {form.kind !== "parties" && isOrdinary(form) && (
          <Notice tone="info">
            With no measurement, this is an ordinary server. It never gets a key, and holds only tables under the
            protection ciphertext.
          </Notice>
        )}

        <details
          className="site-advanced"
          open={site && (site.policy.allowSimulated || site.policy.acceptTcb.length > 0)}
        >
          <summary>Attestation policy</summary>
          <div className="stack">
            {form.kind === "parties" && measurements}
            <TextField
              label="Minimum security version (SVN)"
              hint="Only for SGX: it has no effect under TDX. A host can sign with any version. To shut out an old build, remove its measurement."
              type="number"
              min={0}
              max={65535}
              value={form.minSvn}
              onText={(minSvn) => edit({ minSvn })}
            />
            <fieldset className="stack tight">
              <legend>Besides a processor that is up to date, accept one that</legend>
              {Object.entries(TCB_STATUSES).map(([status, meaning]) => (
                <Checkbox key={status} checked={form.acceptTcb.includes(status)} onToggle={(on) => accept(status, on)}>
                  <span>
                    {meaning} <span className="muted small">{status}</span>
                  </span>
                </Checkbox>
              ))}
            </fieldset>
            <fieldset className="stack tight">
              <legend>For testing</legend>
              <Checkbox checked={form.allowSimulated} onToggle={(allowSimulated) => edit({ allowSimulated })}>
                Allow a simulated enclave
              </Checkbox>
            </fieldset>
            {form.allowSimulated && (
              <Notice tone="warning">
                A simulated enclave has no hardware protection. Its administrator can read everything.
              </Notice>
            )}
          </div>
        </details>
      </form>
      {save.error && (
        <div className="site-error">
          <ErrorNotice error={save.error} />
        </div>
      )}
      <div className="dialog-foot">
        <Button onClick={onClose}>Cancel</Button>
        <Button type="submit" form="site-form" tone="primary" busy={save.isPending}>
          {site ? "Save and verify" : "Add and verify"}
        </Button>
      </div>
    </Dialog>
  );
}
