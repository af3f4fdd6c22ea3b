import type { ReactNode } from "react";
import { useReply } from "../backend/queries";
import { Copyable } from "../design/Copyable";

export function OwnIdentity(): ReactNode {
  const identity = useReply("status", {}).data?.identity;
  return identity && <Copyable what="identity" text={identity} />;
}
