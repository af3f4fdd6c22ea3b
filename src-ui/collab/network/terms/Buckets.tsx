import { Plus, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import type { DegreeBucket } from "../../../backend/generated";
import { Button } from "../../../design/Button";
import { CountField } from "../../../design/CountField";
import { MembersField } from "../../terms/fields";

export const MOST_DEGREE = 255;

type BucketsProps = {
  owners: string[];
  usual: number;
  buckets: DegreeBucket[];
  onChange: (buckets: DegreeBucket[]) => void;
};

export function Buckets({ owners, usual, buckets, onChange }: BucketsProps): ReactNode {
  const unplaced = (bucket: DegreeBucket) =>
    owners.filter((name) => buckets.every((own) => own === bucket || !own.members.includes(name)));
  return (
    <>
      {buckets.map((bucket, at) => (
        <fieldset key={at} className="contribution stack" aria-label={`Exception ${at + 1}`}>
          <div className="field-row">
            <CountField
              label={`Most neighbours under exception ${at + 1}`}
              most={MOST_DEGREE}
              value={bucket.degree || undefined}
              onCount={(degree = 0) => onChange(buckets.with(at, { ...bucket, degree }))}
            />
            <Button tone="quiet" icon={Trash2} onClick={() => onChange(buckets.toSpliced(at, 1))}>
              Remove it
            </Button>
          </div>
          <MembersField
            label="Its members"
            all={unplaced(bucket)}
            value={bucket.members}
            onChange={(members) => onChange(buckets.with(at, { ...bucket, members }))}
          />
        </fieldset>
      ))}
      <div className="row">
        <Button icon={Plus} onClick={() => onChange([...buckets, { degree: usual, members: [] }])}>
          Add an exception
        </Button>
        <span className="muted small">Another limit for some members. All then know who they are.</span>
      </div>
    </>
  );
}
