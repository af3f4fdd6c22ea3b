import { CopyCheck } from "lucide-react";
import { useRef, useState, type ReactNode } from "react";
import type { NetworkTerms, VertexProgram, VertexSource } from "../../../backend/generated";
import { Button } from "../../../design/Button";
import { TableMapping } from "../TableMapping";
import { ownersOf, type TermsOfNetwork } from "./edits";
import { lackOf, sourceOf, withSource, withSourceForAll, type TablesOf } from "./sources";

type SourcesProps = {
  terms: TermsOfNetwork;
  program: VertexProgram;
  tablesOf: TablesOf;
  onChange: (network: NetworkTerms) => void;
};

/** One member's tables at a time, above a list of how all of them stand. */
export function SourcesForm({ terms, program, tablesOf, onChange }: SourcesProps): ReactNode {
  const [{ network }, owners] = [terms, ownersOf(terms)];
  const lack = (member: string) => lackOf(sourceOf(network, member), program, tablesOf(member));
  const [member, setMember] = useState(() => owners.find(lack) ?? owners[0]);
  const heading = useRef<HTMLHeadingElement>(null);
  if (member === undefined) return null;

  const [source, tables] = [sourceOf(network, member), tablesOf(member)];
  const set = (change: Partial<VertexSource>) => onChange(withSource(network, { ...source, ...change }));
  const mapped = { tables, mapping: source.columns, onMapping: (columns: VertexSource["columns"]) => set({ columns }) };

  function edit(name: string): void {
    setMember(name);
    heading.current?.focus();
  }

  return (
    <>
      <section className="stack">
        <div className="row">
          <h3 ref={heading} tabIndex={-1} className="truncate">
            Tables of {member}
          </h3>
          <Button
            className="push"
            icon={CopyCheck}
            onClick={() => onChange(withSourceForAll(network, source, tablesOf))}
          >
            Use for every member
          </Button>
        </div>
        {!tables && <p className="muted">No card with its tables is at hand. Type the names that it uses.</p>}
        <TableMapping
          {...mapped}
          label="Table of figures"
          hint="A single row."
          table={source.vertex}
          columns={program.figures}
          onTable={(vertex) => set({ vertex })}
        />
        <TableMapping
          {...mapped}
          label="Table of edges"
          hint="An edge is an amount between it and another member. A row for each, in both directions, with members named as here."
          table={source.edges}
          columns={program.edge}
          onTable={(edges) => set({ edges })}
        />
      </section>
      <section>
        <table className="sheet compact sources" aria-label="Each member’s tables">
          <thead>
            <tr>
              <th>Member</th>
              <th>Figures</th>
              <th>Edges</th>
              <th>Columns</th>
            </tr>
          </thead>
          <tbody>
            {owners.map((name) => (
              <tr key={name}>
                <th scope="row">
                  <button className="link" aria-current={name === member} onClick={() => edit(name)}>
                    {name}
                  </button>
                </th>
                <td>{sourceOf(network, name).vertex}</td>
                <td>{sourceOf(network, name).edges}</td>
                <td>
                  <span className={`chip ${lack(name) ? "warning" : tablesOf(name) ? "good" : ""}`}>
                    {lack(name) ?? (tablesOf(name) ? "All found" : "Checked when it signs")}
                  </span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </>
  );
}
