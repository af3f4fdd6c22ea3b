//! Every pair of rows that match. With a key this is Krastnikov's join, to a padded size: each side's rows are copied as
//! often as they match, and one side is then sorted to face the other. With none it is nested loops.

use hadal_circuit::{Field, Wire, ZERO};
use hadal_machine::{Column, Fold, MAX_ROWS};

use super::cargo::Cargo;
use super::frame::{Frame, each};
use super::lookup::Merged;
use super::rows::Rows;
use crate::{Failed, Join, Size};

pub(super) fn pairs<'a>(sides: [Rows<'a>; 2], join: &Join, bound: u64, label: &'a str) -> Result<Rows<'a>, Failed> {
    let mut rows = if join.on.is_empty() { product(sides)? } else { expansion(sides, join, bound, label)? };
    rows.frame.context.saw(label, rows.frame.rows, false);
    rows.valid = join.filter.as_ref().map_or(Ok(rows.valid), |filter| rows.satisfying(filter, rows.valid))?;
    if let Size::Declared(declared) = join.size
        && declared < rows.most as u64
    {
        rows.most = declared.max(1) as usize;
        rows.frame.context.hold(&rows.frame.count(rows.valid), rows.most);
    }
    Ok(Rows { label, ..rows })
}

/// Two tables of one length, side by side.
fn abreast<'a>(frame: Frame<'a>, sides: [(&Rows, &Cargo, Vec<Column>); 2], valid: Option<Wire>) -> Rows<'a> {
    let wirings = sides.map(|(rows, cargo, words)| (rows, cargo.unload(&frame, &frame.words(words))));
    let valid = valid.unwrap_or_else(|| frame.all(wirings.iter().map(|(rows, wiring)| wiring.of(rows.valid))));
    let values = wirings.iter().flat_map(|(rows, wiring)| wiring.values(&rows.values)).collect();
    Rows::new(frame, valid, values)
}

fn product(sides: [Rows; 2]) -> Result<Rows, Failed> {
    let [left, right] = sides.map(|side| side.shrunk(true));
    let (context, counts) = (left.frame.context, [left.frame.rows, right.frame.rows]);
    let rows = counts[0].checked_mul(counts[1]).filter(|rows| *rows < MAX_ROWS).ok_or(Failed::TooLarge)?;
    let cargoes = [&left, &right].map(|side| side.cargo(&[], &[]));
    let repeated = |side: &Rows, cargo: &Cargo, each, times| {
        Vec::from_iter(cargo.load(&side.frame).iter().map(|word| context.machine.repeat(word, each, times)))
    };
    let (above, below) = (repeated(&left, &cargoes[0], counts[1], 1), repeated(&right, &cargoes[1], 1, counts[0]));
    Ok(abreast(context.frame(rows), [(&left, &cargoes[0], above), (&right, &cargoes[1], below)], None))
}

fn expansion<'a>(sides: [Rows<'a>; 2], join: &Join, bound: u64, label: &str) -> Result<Rows<'a>, Failed> {
    let bound = bound.min((sides[0].most as u64).saturating_mul(sides[1].most as u64));
    // The second side is sorted once more, so it should be the narrower.
    let bits = |side: &Rows| side.values.values().flat_map(|value| value.kind.widths()).sum::<u32>();
    let is_left_first = bits(&sides[0]) >= bits(&sides[1]);
    let merged = Merged::of(sides, join, is_left_first)?;
    let (c, front) = (&merged.frame, merged.front(&merged.words));
    let (context, machine, (heads, tails)) = (c.context, c.context.machine, c.stretches(&front.key));
    let is_of = front.is_of.map(|is_of| c.and(is_of, front.can_match));
    let ranks = c.scan(heads, &each(Fold::Sum, &is_of));
    let counts = c.scan_back(tails, &each(Fold::First, &ranks));
    let made = c.select(tails, c.multiply(counts[0], counts[1]), ZERO);
    let through = c.scan(ZERO, &[(Fold::Sum, made)])[0];
    let (base, total) = (c.subtract(through, made), machine.slice(&c.emit(&[through])[0], c.rows - 1..c.rows));
    let size = match &join.size {
        Size::Derived => bound,
        Size::Declared(declared) => bound.min(*declared).max(1),
        Size::Private(private) => {
            context.padded(&total, bound.min(MAX_ROWS as u64 - 1) as usize, private, label)? as u64
        }
    };
    let size = usize::try_from(size).ok().filter(|size| *size < MAX_ROWS).ok_or(Failed::TooLarge)?;
    context.hold(&total, size);

    let place_bits = usize::BITS - size.leading_zeros();
    // For each side: its rows, each with the place of its first copy, of its first pair, and the step between its pairs.
    let [(first, _), (second, [start, place, step])] = [0, 1].map(|at| {
        let (side, before) = (&merged.sides[at], c.subtract(ranks[at], is_of[at]));
        let start = c.add(base, c.multiply(before, counts[1 - at]));
        let valid = c.all([is_of[at], c.nonzero(counts[1 - at]), c.below(start, size as u64)]);
        let values = side.cargo.unload(c, &merged.words).values(&side.values);
        let places = [start, c.add(base, before), counts[1]].map(|wire| c.low(wire, place_bits));
        copies(&Rows { most: side.most, ..Rows::new(c.clone(), valid, values) }, &places[..1 + 2 * at], size)
    });
    let is_pair = |c: &Frame| c.less(c.position(), c.scalar(&total, 64));
    let c = &second.frame;
    let place = c.add(place, c.multiply(c.subtract(c.position(), start), step));
    let place = Field::new(c.low(c.select(is_pair(c), place, c.position()), place_bits), place_bits);
    let cargoes = [first.cargo(&[], &[]), second.cargo(&[place], &[])];
    let facing = machine.sort(&cargoes[1].load(c), cargoes[1].key_bits, usize::MAX);
    let frame = context.frame(size);
    let valid = is_pair(&frame);
    Ok(abreast(
        frame,
        [(&first, &cargoes[0], cargoes[0].load(&first.frame)), (&second, &cargoes[1], facing)],
        Some(valid),
    ))
}

/// Each real row, copied from the first of its `places` up to the next row's. The places come too.
fn copies<'a>(rows: &Rows<'a>, places: &[Wire], size: usize) -> (Rows<'a>, [Wire; 3]) {
    let (machine, cargo) = (rows.frame.context.machine, rows.cargo(&[], places));
    let packed = machine.compact(&cargo.load(&rows.frame), &rows.frame.emit(&[rows.valid])[0], size.min(rows.most));
    let (front, wiring) = rows.moved(&cargo, packed.clone());
    let steering = front.frame.emit(&[front.valid, wiring.of(places[0])]);
    let spread = machine.expand(&packed, &steering[0], &steering[1], size);
    let (apart, _) = rows.moved(&cargo, spread.clone());
    let filled = machine.scan(
        &apart.frame.emit(&[apart.valid])[0],
        &Vec::from_iter(spread.into_iter().map(|word| (Fold::First, word))),
    );
    let (copies, wiring) = rows.moved(&cargo, filled);
    (copies, std::array::from_fn(|at| places.get(at).map_or(ZERO, |place| wiring.of(*place))))
}
