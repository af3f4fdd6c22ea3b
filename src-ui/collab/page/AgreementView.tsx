import { useEffect, type ReactNode } from "react";
import type { AgreementInfo, CollaborationInfo } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { Button } from "../../design/Button";
import { Loaded } from "../../design/states";
import { AgreementText } from "../AgreementText";
import { Difference } from "../Difference";
import { useReading } from "../reading";
import { Decision } from "./Decision";
import { Signatures } from "./Signatures";

const read = (agreement: string) => useReading.setState({ agreement });

function standingOf({ isInForce, signatures }: AgreementInfo): string {
  return isInForce ? "in force" : signatures.some(({ stance }) => stance === "declined") ? "declined" : "proposed";
}

export function AgreementView({ collaboration }: { collaboration: CollaborationInfo }): ReactNode {
  const { id, agreements } = collaboration;
  const chosen = useReading(({ agreement }) => agreement);
  const info = agreements.find(({ digest }) => digest === chosen) ?? agreements.at(-1)!;
  const { digest, version, drafter } = info;
  // A version that comes later must not take the place of the one that is being read, and signed.
  useEffect(() => read(digest), [digest, chosen]);
  const reply = useReply("agreement", { collaboration: id, agreement: digest });

  return (
    <div className="stack roomy">
      <div className="stack tight">
        <div className="row wrapping">
          <h2>
            Version {version}, drafted by {drafter}
          </h2>
          {agreements.length > 1 && (
            <div className="agreement-versions push" role="group" aria-label="Versions">
              {agreements.map((own) => (
                <Button key={own.digest} tone="quiet" aria-pressed={own === info} onClick={() => read(own.digest)}>
                  Version {own.version}, {standingOf(own)}
                </Button>
              ))}
            </div>
          )}
        </div>
        <p className="muted small">
          Its digest, the same in every member’s copy: <code>{digest}</code>
        </p>
      </div>
      <Signatures signatures={info.signatures} />
      <Loaded reply={reply} what="the agreement">
        {({ sections, changes, objections, terms }) => (
          <>
            {changes ? (
              <>
                <h2>What this amendment changes</h2>
                <Difference changes={changes} sections={sections} />
                <details className="folded">
                  <summary>The whole agreement, as amended</summary>
                  <AgreementText sections={sections} />
                </details>
              </>
            ) : (
              <AgreementText sections={sections} />
            )}
            <Decision
              key={digest}
              collaboration={collaboration}
              info={info}
              network={terms.network}
              objections={objections}
            />
          </>
        )}
      </Loaded>
    </div>
  );
}
