import { call } from "../../backend/call";
import { messageOf } from "../../backend/failure";
import type { AgreedTable, Member } from "../../backend/generated";
import { textOf } from "../../backend/textOf";

export type ReadCard = { text: string; member: Member; tables: AgreedTable[] };

export async function readCard(file: File): Promise<ReadCard> {
  const text = await textOf(file, "a card");
  try {
    const { members, tables } = await call("termsFromCards", { name: "", cards: [text] });
    return { text, member: members[0]!, tables };
  } catch (error) {
    throw new Error(`${file.name}: ${messageOf(error)}`, { cause: error });
  }
}
