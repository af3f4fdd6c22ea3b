use std::collections::BTreeSet;

use hadal_plan::{
    ColumnLeak, ColumnRef, Columns, Design, Leakage, Operator, Protection, Scheme, Sensitivity, Shape, Storage, Strand,
    TableFacts,
};

pub struct CiphertextLeakage;

pub fn scheme_name(scheme: Scheme) -> &'static str {
    match scheme {
        Scheme::Plain => "Not encrypted",
        Scheme::Randomized => "Randomized (AES-256 in counter mode)",
        Scheme::Deterministic => "Deterministic (a keyed permutation: equal values are stored alike)",
        Scheme::Unique => "Deterministic, under a key of its own, for values that never repeat",
        Scheme::Order => "Order-revealing (Chenette, Lewi, Weis and Wu)",
        Scheme::Token => "Searchable (tested for one value at a time, by its token)",
        Scheme::Search => "Word search (a keyed Bloom filter for each row)",
        Scheme::Ashe => "ASHE (added up by the site, and decrypted here)",
        Scheme::Splashe => "SPLASHE (ASHE, spread over one sum for each listed value of a grouping column)",
        Scheme::Paillier => "Paillier (3072 bits: added up, and multiplied by plain numbers, by the site)",
        Scheme::ElGamal => "ElGamal (3072 bits: multiplied by another such column by the site)",
    }
}

/// What a strand shows of the columns that it is made from.
pub fn leaks_of(strand: &Strand) -> Vec<ColumnLeak> {
    let own = match strand.scheme {
        Scheme::Plain => Some(ColumnLeak::Values),
        Scheme::Deterministic if strand.of.len() > 1 => Some(ColumnLeak::Comparison),
        Scheme::Deterministic if strand.is_part => Some(ColumnLeak::EqualParts),
        Scheme::Deterministic => Some(ColumnLeak::Equality),
        Scheme::Order => Some(ColumnLeak::Order),
        Scheme::Token => Some(ColumnLeak::Tokens),
        Scheme::Search => Some(ColumnLeak::Words),
        Scheme::Randomized | Scheme::Unique | Scheme::Ashe | Scheme::Splashe => None,
        Scheme::Paillier | Scheme::ElGamal => None,
    };
    own.into_iter().chain((strand.shows_nulls && strand.scheme != Scheme::Plain).then_some(ColumnLeak::Nulls)).collect()
}

impl Leakage for CiphertextLeakage {
    fn protection(&self) -> Protection {
        Protection::Ciphertext
    }

    fn always(&self) -> &'static [&'static str] {
        &[
            "How many rows each table has, and each column's sensitivity, schemes and stored width. No names.",
            "The query's shape, which rows take part in each step, and whether a constant is one that it has seen before.",
            "Constants that are used with a column marked none, and numbers that are used with a count or a limit.",
            "When the query runs, how long it takes, and the size of its answer.",
        ]
    }

    fn needs_keys(&self) -> bool {
        false
    }

    fn storage(&self, table: &TableFacts, column: usize) -> Storage {
        let strands: Vec<_> = table.design.iter().flat_map(|design| design.layout.strands_of(column)).collect();
        let schemes: BTreeSet<_> = strands.iter().map(|strand| strand.scheme).collect();
        let is_high = table.policy.columns[column].sensitivity == Sensitivity::High;
        let lengths = strands.iter().any(|strand| strand.shape == Shape::Bytes).then_some(match is_high {
            true => {
                "Stored sizes show roughly how long the longest value is, and the length of each one past 255 bytes."
            }
            false => "Stored sizes show each value's length, to within 16 bytes.",
        });
        let kept = schemes.contains(&Scheme::Unique).then_some(
            "A value is stored alike each time that it is uploaded, so the server can follow a row through updates, and sees a repeat even in an import that is refused.",
        );
        let splays = schemes
            .contains(&Scheme::Splashe)
            .then_some("Totals are stored for each listed value of a column that they are grouped by, so the server sees how long that list is.");
        let design = table.design.as_deref();
        let exposed = design.is_some_and(|own| own.exposed.contains(&column)).then_some(Design::EXPOSED);
        // The narrow ones are places in the column's own list, and their keys are never shared.
        let may_share = |strand: &&Strand| {
            leaks_of(strand).contains(&ColumnLeak::Equality) && !matches!(strand.shape, Shape::U8 | Shape::U32)
        };
        let joined = strands.iter().any(may_share).then(|| match design.is_some_and(|own| own.linked.contains(&column)) {
            true => "It shares a key with the columns that it joins, so the stored data alone shows which of their rows match its rows. If the site knows those columns' values, say from having held them in the clear, it learns this one's too.",
            false => "If a join shares its key with another column, the stored data alone shows which rows of the two match.",
        });
        Storage {
            scheme: schemes.into_iter().map(scheme_name).collect::<Vec<_>>().join(". "),
            leaks: strands.into_iter().flat_map(leaks_of).collect(),
            caveats: [exposed, joined, lengths, kept, splays].into_iter().flatten().collect(),
        }
    }

    fn operator<'a>(
        &self,
        operator: &'a Operator,
        sensitivity: &dyn Fn(&ColumnRef) -> Sensitivity,
    ) -> Vec<(&'a ColumnRef, ColumnLeak)> {
        let hidden = |columns: &'a Columns| columns.iter().filter(|column| sensitivity(column) != Sensitivity::None);
        match operator {
            Operator::Filter { on } => hidden(on).map(|column| (column, ColumnLeak::Matches)).collect(),
            Operator::Join { on } => hidden(on).map(|column| (column, ColumnLeak::Pairs)).collect(),
            Operator::Reencrypt { of, how } => {
                hidden(of).filter(|_| how.to.is_comparable()).map(|column| (column, ColumnLeak::Reencrypted)).collect()
            }
            // With no key, these can use only what the strands show anyway.
            Operator::Aggregate { .. } | Operator::Sort { .. } | Operator::Window { .. } | Operator::Unnest { .. } => {
                vec![]
            }
            Operator::Scan { .. } | Operator::Limit | Operator::Union | Operator::Recurse => vec![],
        }
    }
}
