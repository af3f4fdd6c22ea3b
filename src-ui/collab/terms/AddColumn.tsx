import { Plus } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button } from "../../design/Button";
import { Popover } from "../../design/Popover";
import { TypePicker } from "../../import/TypePicker";
import { NameForm } from "./NameForm";

export function AddColumn({
  taken,
  onAdd,
}: {
  taken: string[];
  onAdd: (name: string, type: string) => void;
}): ReactNode {
  const [type, setType] = useState("text");
  return (
    <div>
      <Popover label="New column" trigger={<Button icon={Plus}>Add a column</Button>}>
        {(close) => (
          <NameForm
            label="Name of the column"
            hint="Every member that contributes rows must have it."
            taken={taken}
            confirm="Add"
            onName={(name) => {
              onAdd(name, type);
              close();
            }}
          >
            <TypePicker column="the new column" type={type} onChange={setType} />
          </NameForm>
        )}
      </Popover>
    </div>
  );
}
