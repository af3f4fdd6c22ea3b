import { Plus, Type } from "lucide-react";
import type { ReactNode } from "react";
import { KIND_ICONS } from "../../charts/settings/KindPicker";
import { Button } from "../../design/Button";
import { Popover } from "../../design/Popover";
import { closing, SearchList, type Choice } from "../../design/SearchList";
import { toastError } from "../../design/toasts";
import { useSavedQueries } from "../../saved/api";
import { addQuery } from "../api";
import { editReport } from "../drafts";
import { TEXT_CARD, withCard } from "../edits";

export function AddCard({ report }: { report: string }): ReactNode {
  const { data: queries = [] } = useSavedQueries();
  const choices: Choice[] = [
    {
      label: "Text",
      icon: <Type className="muted" />,
      note: "Markdown",
      choose: () => editReport(report, (all) => withCard(all, TEXT_CARD)),
    },
    ...queries.map((saved) => {
      const Icon = KIND_ICONS[saved.chart.kind];
      const choose = () => void addQuery(report, saved).catch(toastError);
      return {
        label: saved.name,
        group: "Saved queries",
        icon: <Icon className="muted" />,
        note: saved.folder,
        choose,
      };
    }),
  ];
  return (
    <Popover
      label="Add a card"
      trigger={
        <Button tone="quiet" icon={Plus}>
          Add a card
        </Button>
      }
    >
      {(close) => <SearchList label="Search saved queries" choices={closing(choices, close)} />}
    </Popover>
  );
}
