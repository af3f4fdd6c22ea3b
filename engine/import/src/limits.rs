//! Far above real use. docs/files.md states them.

use std::io;

pub(crate) const COLUMNS: usize = 10_000;
pub(crate) const CELL_BYTES: usize = 16 << 20;
pub(crate) const ROW_BYTES: usize = 64 << 20;
pub(crate) const NESTING: usize = 64;
/// What a workbook's reader holds whole: the shared text of an .xlsx, or all of an .xls or an .ods.
pub(crate) const HELD_BYTES: u64 = 512 << 20;

const EXPANSION: u64 = 250;
const FREE_BYTES: u64 = 128 << 20;

/// Real tables shrink 5 to 50 times. Only a repeated byte or line comes near this.
pub(crate) fn refuse_bomb(packed: u64, unpacked: u64) -> io::Result<()> {
    if unpacked <= FREE_BYTES || unpacked / EXPANSION <= packed {
        return Ok(());
    }
    let why = format!(
        "it unpacks to more than {EXPANSION} times its size. If it is genuine, unpack it or save it as CSV first"
    );
    Err(io::Error::new(io::ErrorKind::FileTooLarge, why))
}

pub(crate) fn too_wide() -> String {
    format!("there are more than {COLUMNS} columns. Split the table, or turn columns into rows")
}

pub(crate) fn too_deep() -> String {
    format!("a value is nested more than {NESTING} levels deep. Flatten it")
}

/// How many cells that much text may stand for at once, empty ones included.
pub(crate) fn cells_in(bytes: usize) -> usize {
    8 * bytes + (4 << 20)
}
