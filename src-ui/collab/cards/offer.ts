// What this workspace puts on its card.
import { useState } from "react";
import { call } from "../../backend/call";
import type { SiteInfo } from "../../backend/generated";
import { useReply } from "../../backend/queries";
import { LOCAL_SITE } from "../../sites/trust";
import { useCollaborations } from "../api";

export type Offer = { member: string; site: string; tables: string[]; namesOnly: boolean };

/** The others must be able to reach it, and it must be one worker. */
export const canActForMember = ({ name, urls }: SiteInfo): boolean => name !== LOCAL_SITE && urls.length === 1;

export const isComplete = ({ member, site }: Offer): boolean => member.trim() !== "" && site !== "";

export const writeCard = (offer: Offer, path: string | null): Promise<Uint8Array> =>
  call("writeCard", { ...offer, path });

/** Begins with the name that was last used, and the site if there is no choice. */
export function useOffer(): [Offer, (change: Partial<Offer>) => void] {
  const [chosen, setChosen] = useState<Partial<Offer>>({});
  const sites = useReply("sites", {}).data?.filter(canActForMember) ?? [];
  const member = useCollaborations().data?.at(-1)?.me ?? "";
  const usual = { member, site: sites.length === 1 ? sites[0]!.name : "", tables: [], namesOnly: false };
  return [{ ...usual, ...chosen }, (change) => setChosen({ ...chosen, ...change })];
}
