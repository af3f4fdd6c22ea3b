"""Prints an `enclave` table as CSV without Hadal: python open_segments.py KEYS.json SITE_FOLDER

KEYS.json comes from `hadal export TABLE --keys`. It needs pyarrow 27 or later.
"""

import json
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import pyarrow.parquet as pq
from pyarrow.parquet.encryption import create_decryption_properties


def restored(stored: pa.Table, position: int, column: dict[str, str]) -> pa.Array:
    """A `high` column is stored padded, or beside a column that says which of its values are not NULL."""
    values = stored.column(position).combine_chunks()
    if column["type"] in ("text", "binary"):
        cells = values.cast(pa.binary()).to_pylist()
        if column["sensitivity"] == "high":
            cells = [cell.rstrip(b"\0")[:-1] if any(cell) else None for cell in cells]
        return pa.array(cells, pa.binary()).cast(pa.string() if column["type"] == "text" else pa.binary())
    if column["sensitivity"] == "high":
        return pc.if_else(stored[f"hadal:present:{position}"].combine_chunks(), values, None)
    return values


keys = json.loads(Path(sys.argv[1]).read_text(encoding="utf-8"))
for number, segment in enumerate(keys["segments"]):
    decryption = create_decryption_properties(bytes.fromhex(segment["key"]), aad_prefix=bytes.fromhex(segment["context"]))
    path = Path(sys.argv[2], keys["folder"], segment["id"] + ".parquet")
    stored = pq.ParquetFile(path, decryption_properties=decryption).read()
    rows = pa.table({column["name"]: restored(stored, at, column) for at, column in enumerate(keys["columns"])})
    pyarrow.csv.write_csv(rows, sys.stdout.buffer, pyarrow.csv.WriteOptions(include_header=number == 0))
