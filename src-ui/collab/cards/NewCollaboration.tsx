import "../collab.css";
import { useMutation } from "@tanstack/react-query";
import { IdCard, X } from "lucide-react";
import { useState, type ReactNode } from "react";
import { call } from "../../backend/call";
import { useReply } from "../../backend/queries";
import { Button, IconButton } from "../../design/Button";
import { Choices } from "../../design/Choices";
import { Dialog } from "../../design/Dialog";
import { TextField } from "../../design/Field";
import { FileButton } from "../../design/FileButton";
import { ErrorNotice } from "../../design/Notice";
import { CARD_EXTENSION } from "../files";
import { ProgramField } from "../network/ProgramField";
import { USUAL_PROGRAM } from "../network/programs";
import { TermsEditor } from "../terms/TermsEditor";
import { CoordinatorNotice } from "./CoordinatorNotice";
import { isComplete, useOffer, writeCard } from "./offer";
import { OfferFields } from "./OfferFields";
import { readCard, type ReadCard } from "./read";

const KINDS = [
  ["tables", "Tables", "Agreed queries over all the members’ rows."],
  ["network", "A network", "One figure about the links between members, such as debts."],
] as const;

const isWord = (name: string) => /^\p{L}[\p{L}\p{N}_]*$/u.test(name);

/** Gathers the members' cards, and then gives way to the editor of the terms. */
export function NewCollaboration({ onClose }: { onClose: () => void }): ReactNode {
  const [name, setName] = useState("");
  const [kind, setKind] = useState<(typeof KINDS)[number][0]>("tables");
  const [program, setProgram] = useState(USUAL_PROGRAM);
  const isNetwork = kind === "network";
  const [chosen, change] = useOffer();
  const offer = { ...chosen, namesOnly: isNetwork };
  const [cards, setCards] = useState<ReadCard[]>([]);
  const identity = useReply("status", {}).data?.identity;

  const add = useMutation({
    async mutationFn(files: File[]) {
      for (const file of files) {
        const card = await readCard(file);
        if (card.member.identity === identity) throw new Error(`${file.name} is your own card, which is made above.`);
        setCards((all) => [...all.filter(({ member }) => member.identity !== card.member.identity), card]);
      }
    },
  });
  const start = useMutation({
    async mutationFn() {
      const own = new TextDecoder().decode(await writeCard(offer, null));
      const all = { name, cards: [own, ...cards.map(({ text }) => text)] };
      return isNetwork ? call("networkFromCards", { ...all, program }) : call("termsFromCards", all);
    },
  });
  if (start.data) return <TermsEditor start={start.data} cards={cards} collaboration={null} onClose={onClose} />;

  const coordinator = offer.tables.length === 0 ? "You" : cards.find(({ tables }) => tables.length === 0)?.member.name;

  function nextStep(): string | null {
    if (!isWord(name)) return "Name the collaboration.";
    if (!isComplete(offer)) return offer.site ? "Give your name." : "Choose your worker.";
    if (!isNetwork) return cards.length === 0 ? "Add another member’s card." : null;
    if (cards.length < 2) return "Add at least two other members’ cards.";
    return coordinator === undefined ? "One member must offer no table." : null;
  }
  const missing = nextStep();

  return (
    <Dialog
      title="New collaboration"
      description="Answer agreed queries together, without showing each other your rows."
      holdsWork={cards.length > 0}
      onClose={onClose}
    >
      <form
        className="dialog-form"
        onSubmit={(event) => {
          event.preventDefault();
          start.mutate();
        }}
      >
        <div className="dialog-body stack">
          <TextField
            label="Name of the collaboration"
            hint={`Letters, digits and _. It begins its ${isNetwork ? "questions" : "tables"}’ names, as in ${isWord(name) ? name : "study"}_${isNetwork ? "shortfall" : "patients"}.`}
            placeholder="study"
            aria-invalid={name !== "" && !isWord(name)}
            value={name}
            onText={setName}
          />
          <div className="two-choices">
            <Choices label="Kind of collaboration" value={kind} options={KINDS} onChoose={setKind} />
          </div>
          {isNetwork && <ProgramField value={program} onChoose={({ name }) => setProgram(name)} />}
          <OfferFields offer={offer} onChange={change} />
          {isNetwork && <CoordinatorNotice coordinator={coordinator} />}
          <fieldset className="stack tight">
            <legend>The other members</legend>
            <ul className="stack tight">
              {cards.map((card) => (
                <CardItem
                  key={card.member.identity}
                  card={card}
                  onRemove={() => setCards(cards.filter((other) => other !== card))}
                />
              ))}
            </ul>
            <div className="row">
              <FileButton
                icon={IdCard}
                what="Card files"
                accept={`.${CARD_EXTENSION}`}
                multiple
                busy={add.isPending}
                onFiles={add.mutate}
              >
                Add their cards
              </FileButton>
              <span className="muted small">Each saves one from My card, under Collaborations.</span>
            </div>
          </fieldset>
          <ErrorNotice error={add.error ?? start.error} />
        </div>
        <div className="dialog-foot">
          <span className="muted small">{missing}</span>
          <Button className="push" onClick={onClose}>
            Cancel
          </Button>
          <Button type="submit" tone="primary" busy={start.isPending} disabled={missing !== null}>
            Write the terms
          </Button>
        </div>
      </form>
    </Dialog>
  );
}

function CardItem({ card: { member, tables }, onRemove }: { card: ReadCard; onRemove: () => void }): ReactNode {
  return (
    <li className="copyable row">
      <strong className="truncate">{member.name}</strong>
      <span className="muted truncate">offers {tables.map(({ name }) => name).join(", ") || "no table"}</span>
      <IconButton className="push" icon={X} label={`Remove the card of ${member.name}`} onClick={onRemove} />
    </li>
  );
}
