//! The steps that go through the rows once, a block at a time.

use std::ops::Range;

use hadal_circuit::Circuit;

use super::rope::{self, Piece, Source};
use super::{BLOCK_ROWS, EnclaveMachine, blocks};
use crate::kernel::{Narrow, Program, Registers, Scan, TILE};
use crate::{Column, Fold, Machine};

impl EnclaveMachine {
    fn run_block(
        &self,
        program: &Program,
        inputs: &[Column],
        rows: Range<usize>,
        store: &mut dyn FnMut(usize, &[u64]),
    ) -> Registers {
        let mut readers: Vec<_> = inputs.iter().map(|input| self.reader(input, rows.clone())).collect();
        let mut registers = program.registers();
        for start in rows.clone().step_by(TILE) {
            let tile = (start, TILE.min(rows.end - start));
            program.run(
                self.settings.path,
                &mut registers,
                tile,
                |input, words| readers[input].read(words),
                &mut *store,
            );
        }
        registers
    }

    /// Columns, from what each block gives of every one. A machine that has halted does no work.
    pub(super) fn by_blocks<I: Send>(
        &self,
        count: usize,
        blocks: Vec<(I, usize)>,
        work: &(dyn Fn(I) -> Vec<Piece> + Sync),
    ) -> Vec<Column> {
        let block = |(item, rows)| {
            if self.has_halted() { vec![Piece::whole(Source::Same(0), rows); count] } else { work(item) }
        };
        let blocks = self.each(blocks, &block);
        (0..count).map(|at| rope::column(blocks.iter().map(|pieces| pieces[at].clone()))).collect()
    }

    pub(super) fn by_rows(
        &self,
        count: usize,
        rows: usize,
        work: &(dyn Fn(Range<usize>) -> Vec<Piece> + Sync),
    ) -> Vec<Column> {
        self.by_blocks(
            count,
            blocks(rows, BLOCK_ROWS).into_iter().map(|rows| (rows.clone(), rows.len())).collect(),
            work,
        )
    }

    pub(super) fn mapped(&self, circuit: &Circuit, inputs: &[Column], rows: usize) -> Vec<Column> {
        let (program, path) = (Program::of(circuit, &[]), self.settings.path);
        let widths: Vec<_> = circuit.outputs.iter().map(|wire| Self::width_for(circuit.bits[wire.index()])).collect();
        self.by_rows(widths.len(), rows, &|rows| {
            let mut outputs: Vec<_> = widths.iter().map(|width| Vec::with_capacity(rows.len() * width)).collect();
            let store =
                &mut |at: usize, words: &[u64]| path.run(Narrow { words, width: widths[at], bytes: &mut outputs[at] });
            self.run_block(&program, inputs, rows, store);
            outputs.into_iter().zip(&widths).map(|(bytes, width)| self.keep(bytes, *width)).collect()
        })
    }

    pub(super) fn folded(
        &self,
        circuit: &Circuit,
        inputs: &[Column],
        rows: Range<usize>,
        folds: &[Fold],
    ) -> Vec<Column> {
        let program = Program::of(circuit, folds);
        let blocks = self.each(blocks(rows.len(), 4 * BLOCK_ROWS), &|own| {
            let rows = rows.start + own.start..rows.start + own.end;
            let registers =
                self.run_block(&program, inputs, if self.has_halted() { 0..0 } else { rows }, &mut |_, _| ());
            Vec::from_iter((0..folds.len()).map(|output| registers.totals(output)))
        });
        let total = |(output, fold): (usize, &Fold)| {
            self.total(*fold, blocks.iter().flat_map(|totals| totals[output]).collect())
        };
        folds.iter().enumerate().map(total).collect()
    }

    /// One row.
    pub(super) fn total(&self, fold: Fold, mut words: Vec<u64>) -> Column {
        let mut total = 0;
        self.settings.path.run(Scan { fold, heads: &vec![0; words.len()], words: &mut words, carried: &mut total });
        self.constant(total, 1)
    }

    pub(super) fn scanned(&self, fold: Fold, heads: &Column, column: &Column) -> Column {
        let (path, mut carried) = (self.settings.path, 0);
        let (mut starts, mut tile) = ([0; 4 * TILE], [0; 4 * TILE]);
        let block = |rows: Range<usize>| {
            if self.has_halted() {
                return Piece::whole(Source::Same(0), rows.len());
            }
            let [mut heads, mut own] = [heads, column].map(|column| self.reader(column, rows.clone()));
            let mut bytes = Vec::with_capacity(8 * rows.len());
            for start in rows.clone().step_by(tile.len()) {
                let count = tile.len().min(rows.end - start);
                heads.read(&mut starts[..count]);
                own.read(&mut tile[..count]);
                path.run(Scan { fold, heads: &starts, words: &mut tile[..count], carried: &mut carried });
                path.run(Narrow { words: &tile[..count], width: 8, bytes: &mut bytes });
            }
            self.keep(bytes, 8)
        };
        rope::column(blocks(column.rows, BLOCK_ROWS).into_iter().map(block))
    }

    pub(super) fn repeated(&self, column: &Column, each: usize, times: usize) -> Column {
        if column.rows == 1 {
            return self.constant(self.words(column)[0], each * times);
        }
        let once = self.by_rows(1, column.rows * each, &|rows| {
            let first = rows.start / each;
            let words = self.words(&self.slice(column, first..rows.end.div_ceil(each)));
            vec![self.keep(rows.flat_map(|row| words[row / each - first].to_le_bytes()).collect(), 8)]
        });
        if times == 1 || once[0].rows >= BLOCK_ROWS {
            return self.concat(&vec![once[0].clone(); times]);
        }
        let words = self.words(&once[0]);
        let cycle = |rows: Range<usize>| {
            vec![self.keep(rows.flat_map(|row| words[row % words.len()].to_le_bytes()).collect(), 8)]
        };
        self.by_rows(1, words.len() * times, &cycle).remove(0)
    }
}
