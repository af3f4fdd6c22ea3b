import { keepPreviousData, useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { call } from "../../../backend/call";
import type { CollaborationInfo, Neighbourhood, VertexProgram, VertexSource } from "../../../backend/generated";
import { sameName } from "../../../backend/names";
import { useReply } from "../../../backend/queries";
import { Notice } from "../../../design/Notice";
import { plural } from "../../../design/quantities";
import { Loaded } from "../../../design/states";
import { withCode } from "../../../design/withCode";
import { capitalized } from "../../../design/words";
import { showPage } from "../../../desk/desk";
import { fullAmount } from "../amounts";
import { Drawing, type Roles } from "./Drawing";
import { ranked } from "./layout";

type VertexProps = { collaboration: CollaborationInfo; program: VertexProgram; source: VertexSource };

export function OwnVertex({ collaboration: { id, agreements, dispute }, program, source }: VertexProps): ReactNode {
  const all = useReply("tables", {}).data;
  const [vertex, edges] = [source.vertex, source.edges].map((own) => all?.find(({ name }) => sameName(name, own)));
  // It queries the member's two tables, so it is asked again only when its answer could differ.
  const reply = useQuery({
    queryKey: ["neighbourhood", id, agreements.at(-1)?.digest, dispute, vertex?.updatedAt, edges?.updatedAt],
    queryFn: () => call("neighbourhood", { collaboration: id }),
    enabled: all !== undefined,
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 0,
  });
  return (
    <>
      <p className="muted">
        From your tables <TableLink name={source.vertex} stored={vertex?.name} /> and{" "}
        <TableLink name={source.edges} stored={edges?.name} />, as they are now. A run uses the version that you last
        published.
      </p>
      <Loaded reply={reply} what="your neighbourhood">
        {(own) => own && <Found own={own} program={program} />}
      </Loaded>
    </>
  );
}

function TableLink({ name, stored }: { name: string; stored: string | undefined }): ReactNode {
  if (stored === undefined) return name;
  return (
    <button className="link" onClick={() => showPage({ kind: "table", name: stored })}>
      {stored}
    </button>
  );
}

function Found({ own, program }: { own: Neighbourhood; program: VertexProgram }): ReactNode {
  const { figures, neighbours, most, problem } = own;
  const [outgoing = "", incoming = ""] = program.edge.map(([name]) => `You are the ${name}`);
  const roles = { outgoing, incoming };
  const notice = problem && (
    <Notice tone="error">
      <strong>Your tables cannot be published as they are.</strong>
      <p>{withCode(problem)}</p>
    </Notice>
  );
  // Tables that could not be read must not pass for a vertex with no edge.
  if (figures.length === 0) return notice;
  const stated = neighbours.filter(({ outgoing, incoming }) => outgoing + incoming > 0).length;
  return (
    <>
      {notice}
      <ul className="row wrapping" aria-label="Your figures">
        {figures.map(([name, amount]) => (
          <li key={name} title={program.figures.find(([own]) => own === name)?.[1]}>
            <span className="muted">{capitalized(name)}</span> <strong>{fullAmount(amount)}</strong>
          </li>
        ))}
        <li>
          <strong>{plural(stated, "neighbour")}</strong> <span className="muted">of at most {most}</span>
        </li>
      </ul>
      <Drawing own={own} roles={roles} />
      {neighbours.length > 0 && <EdgeSheet own={own} roles={roles} />}
    </>
  );
}

function EdgeSheet({ own, roles }: { own: Neighbourhood; roles: Roles }): ReactNode {
  return (
    <details className="folded">
      <summary>As a table, with exact amounts</summary>
      <table className="sheet" aria-label="Your edges">
        <thead>
          <tr>
            <th>Neighbour</th>
            <th className="amount">{roles.outgoing}</th>
            <th className="amount">{roles.incoming}</th>
          </tr>
        </thead>
        <tbody>
          {ranked(own.neighbours).map(({ member, outgoing, incoming, isDisputed }) => (
            <tr key={member}>
              <th scope="row">
                {member} {isDisputed && <span className="chip warning">disputed</span>}
              </th>
              <td className="amount">{fullAmount(outgoing)}</td>
              <td className="amount">{fullAmount(incoming)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </details>
  );
}
