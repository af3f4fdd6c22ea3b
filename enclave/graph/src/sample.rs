//! The stylized network of the dissertation's appendix B.3, for the demo, the benchmark and the tests. It describes no real bank.

use crate::{Link, Vertex};

/// The first `core` banks all lend to each other, and each other bank borrows from one or two of them. No bank has more than
/// `degree` neighbours. Amounts are in millions, and the figures are outside assets and outside debts.
///
/// Every bank has a cushion of a tenth of its assets, so the core absorbs a small shock to the others, and not a large one.
pub fn core_periphery(banks: usize, core: usize, degree: usize) -> Vec<Vertex> {
    let mut all = vec![Vertex::default(); banks];
    let mut link = |debtor: usize, creditor: usize, outgoing: u64, incoming: u64| {
        if [debtor, creditor].iter().all(|own| all[*own].links.len() < degree) {
            all[debtor].links.push(Link { neighbour: creditor, outgoing, incoming });
            all[creditor].links.push(Link { neighbour: debtor, outgoing: incoming, incoming: outgoing });
        }
    };
    let varied = |usual: u64, one: usize, other: usize| usual + usual * ((7 * one + 13 * other) % 10) as u64 / 20;
    for bank in core..banks {
        link(bank, bank % core, varied(24_000, bank, 0), varied(2_000, bank, 1));
    }
    for (one, other) in (1..core).flat_map(|apart| (0..core - apart).map(move |one| (one, one + apart))) {
        link(one, other, varied(12_000, one, other), varied(12_000, other, one));
    }
    for bank in (core..banks).step_by(2).filter(|_| core > 1) {
        link(bank, (bank + 1) % core, varied(10_000, bank, 2), 0);
    }
    for (bank, vertex) in all.iter_mut().enumerate() {
        let (owed, due) = (vertex.outgoing(), vertex.incoming());
        let assets = 2 * owed + varied(20_000, bank, 3);
        vertex.figures = vec![assets, (assets + due) * 9 / 10 - owed];
    }
    all
}
