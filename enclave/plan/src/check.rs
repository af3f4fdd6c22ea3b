//! The checker. It only accepts or rejects, and shares no code with the rules that build plans.

use std::collections::{BTreeMap, BTreeSet};

use crate::{
    ColumnLeak, ColumnPolicy, ColumnRef, Input, Leakage, Operator, Place, Plan, Protection, Sensitivity, Sizes, Stage,
    TableFacts,
};

impl TableFacts {
    /// Holds what is stored to the policy, before any of it is uploaded.
    pub fn check_storage(&self, model: &dyn Leakage) -> Result<(), CheckError> {
        (0..self.policy.columns.len()).try_for_each(|column| self.allows(column, &model.storage(self, column).leaks))
    }

    fn allows<'a>(&self, column: usize, leaks: impl IntoIterator<Item = &'a ColumnLeak>) -> Result<(), CheckError> {
        let ColumnPolicy { name, sensitivity, .. } = &self.policy.columns[column];
        match leaks.into_iter().any(|leak| *sensitivity > leak.ceiling()) {
            true => {
                Err(CheckError::Exceeds { table: self.name.clone(), column: name.clone(), sensitivity: *sensitivity })
            }
            false => Ok(()),
        }
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum CheckError {
    #[error("the plan is in a format that this version does not read. Use one version of Hadal at both ends")]
    Encoding,
    #[error("the plan reads from a stage that does not come before it")]
    Order,
    #[error("the plan names a table, or a version of one, that was not supplied")]
    UnknownTable,
    #[error("the plan takes table {0} to a site or protection that is not its own")]
    Misplaced(String),
    #[error("the plan asks for table {0} and does not read it")]
    Unread(String),
    #[error("the plan uses a column of {0} that it does not read")]
    UnknownColumn(String),
    #[error("the plan sends a site something that it does not declare")]
    Undeclared,
    #[error("the plan would make a sum or a product comparable, which would let the site work out its value")]
    Oracle,
    #[error("the plan understates how far one row can move a size, so its noise would hide too little")]
    Understated,
    #[error("the protection {0} is not available in this version")]
    Unavailable(Protection),
    #[error("the plan would show more of {table}.{column} than its sensitivity, {sensitivity}, allows")]
    Exceeds { table: String, column: String, sensitivity: Sensitivity },
}

/// Proof that the checker has derived what a plan discloses, and found it within the policies.
pub struct CheckedPlan {
    plan: Plan,
    pub(crate) tables: Vec<TableFacts>,
    /// For each stage, what its site learns of each column that it reads.
    pub(crate) leaks: Vec<BTreeMap<ColumnRef, BTreeSet<ColumnLeak>>>,
    pub(crate) models: Vec<Option<&'static dyn Leakage>>,
    pub(crate) sizes: Vec<Option<Sizes>>,
}

impl CheckedPlan {
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// For each stage under a protection that pads: what its host sees, and what that costs.
    pub fn sizes(&self) -> impl Iterator<Item = (usize, &Sizes)> {
        self.sizes.iter().enumerate().filter_map(|(stage, sizes)| Some((stage, sizes.as_ref()?)))
    }

    /// What a worker may run. The body of a stage that is placed anywhere else has not been checked.
    pub fn only_stage(&self, under: Protection) -> Option<&Stage> {
        match &self.plan.stages[..] {
            [stage @ Stage { place: Place::Site { protection, .. }, .. }] if *protection == under => Some(stage),
            _ => None,
        }
    }

    /// What any stage shows of each column.
    pub fn leaks(&self) -> impl Iterator<Item = (&ColumnRef, &BTreeSet<ColumnLeak>)> {
        self.leaks.iter().flatten()
    }

    pub(crate) fn column(&self, column: &ColumnRef) -> Option<&ColumnPolicy> {
        self.table(column)?.policy.columns.get(column.position)
    }

    pub(crate) fn table(&self, column: &ColumnRef) -> Option<&TableFacts> {
        self.tables.iter().find(|table| table.name == column.table && column.position < table.policy.columns.len())
    }

    pub fn sensitivity(&self, column: &ColumnRef) -> Sensitivity {
        self.column(column).map_or(Sensitivity::High, |column| column.sensitivity)
    }

    fn check_inputs(&self, stage: &Stage, site: &str, protection: Protection) -> Result<(), CheckError> {
        let scans = stage.operators.iter().filter_map(|operator| match operator {
            Operator::Scan { table, .. } => Some(table),
            _ => None,
        });
        let mut scanned: BTreeSet<_> = scans.collect();
        for input in stage.inputs.iter().filter(|input| !matches!(input, Input::Supplied(_))) {
            // Rows that came from elsewhere have no declared leakage here, so they may not be sent on.
            let Input::Table { id, manifest } = input else { return Err(CheckError::Order) };
            let table = self.tables.iter().find(|table| table.id == *id && table.manifest == *manifest);
            let table = table.ok_or(CheckError::UnknownTable)?;
            if table.site != site || table.protection != protection {
                return Err(CheckError::Misplaced(table.name.clone()));
            }
            if !scanned.remove(&table.name) {
                return Err(CheckError::Unread(table.name.clone()));
            }
        }
        if scanned.is_empty() { Ok(()) } else { Err(CheckError::UnknownTable) }
    }

    fn derive(
        &self,
        stage: &Stage,
        model: &dyn Leakage,
    ) -> Result<BTreeMap<ColumnRef, BTreeSet<ColumnLeak>>, CheckError> {
        let unknown = |column: &ColumnRef| CheckError::UnknownColumn(column.table.clone());
        let mut leaks = BTreeMap::<ColumnRef, BTreeSet<ColumnLeak>>::new();
        for operator in &stage.operators {
            if let Operator::Scan { columns, .. } | Operator::Reencrypt { of: columns, .. } = operator {
                for column in columns {
                    let is_own = !matches!(operator, Operator::Scan { table, .. } if *table != column.table);
                    let table = self.table(column).filter(|_| is_own).ok_or_else(|| unknown(column))?;
                    leaks.entry(column.clone()).or_default().extend(model.storage(table, column.position).leaks);
                }
            }
            for (column, leak) in model.operator(operator, &|column| self.sensitivity(column)) {
                leaks.get_mut(column).ok_or_else(|| unknown(column))?.insert(leak);
            }
        }
        for (column, leaks) in &leaks {
            self.table(column).ok_or_else(|| unknown(column))?.allows(column.position, leaks)?;
        }
        Ok(leaks)
    }
}

pub fn check(
    plan: Plan,
    tables: Vec<TableFacts>,
    protections: &[&'static dyn Leakage],
) -> Result<CheckedPlan, CheckError> {
    let mut checked = CheckedPlan { plan, tables, leaks: Vec::new(), models: Vec::new(), sizes: Vec::new() };
    for (number, stage) in checked.plan.stages.iter().enumerate() {
        let (model, leaks) = match &stage.place {
            Place::Local if stage.inputs.iter().all(|input| matches!(input, Input::Stage(from) if *from < number)) => {
                (None, BTreeMap::new())
            }
            Place::Local => return Err(CheckError::Order),
            Place::Reencryptor { name, .. } => {
                checked.check_reencryptor(number, stage, name)?;
                (None, BTreeMap::new())
            }
            Place::Site { name, protection } => {
                let model = protections.iter().find(|model| model.protection() == *protection);
                let model = *model.ok_or(CheckError::Unavailable(*protection))?;
                checked.check_supplies(number, stage)?;
                checked.check_inputs(stage, name, *protection)?;
                (Some(model), checked.derive(stage, model)?)
            }
        };
        checked.sizes.push(model.map(|model| model.sizes(stage, &checked.tables)).transpose()?.flatten());
        checked.models.push(model);
        checked.leaks.push(leaks);
    }
    Ok(checked)
}

#[cfg(test)]
mod tests {
    use hadal_crypto::Digest;

    use super::*;
    use crate::{ColumnType, Storage, TablePolicy};

    /// A protection that shows the given leak of whatever it filters.
    struct Planted(ColumnLeak);

    impl Leakage for Planted {
        fn protection(&self) -> Protection {
            Protection::Enclave
        }
        fn always(&self) -> &'static [&'static str] {
            &[]
        }
        fn needs_keys(&self) -> bool {
            true
        }
        fn storage(&self, _: &TableFacts, _: usize) -> Storage {
            Storage { scheme: String::new(), leaks: vec![], caveats: vec![] }
        }
        fn operator<'a>(
            &self,
            operator: &'a Operator,
            _: &dyn Fn(&ColumnRef) -> Sensitivity,
        ) -> Vec<(&'a ColumnRef, ColumnLeak)> {
            let Operator::Filter { on } = operator else { return vec![] };
            on.iter().map(|column| (column, self.0)).collect()
        }
    }

    fn filter_on(sensitivity: Sensitivity) -> (Plan, TableFacts) {
        let columns = vec![ColumnPolicy::new("a", ColumnType::Text, sensitivity)];
        let policy = TablePolicy { columns, primary_key: vec![], row_tier: None };
        let table = TableFacts::sketch("t".into(), "here".into(), Protection::Enclave, policy);
        let on = BTreeSet::from([ColumnRef { table: "t".into(), position: 0 }]);
        let stage = Stage {
            place: Place::Site { name: "here".into(), protection: Protection::Enclave },
            inputs: vec![Input::Table { id: table.id, manifest: table.manifest }],
            operators: vec![Operator::Scan { table: "t".into(), columns: on.clone() }, Operator::Filter { on }],
            body: vec![1],
        };
        (Plan { parameters: vec![], stages: vec![stage] }, table)
    }

    fn verdict(
        sensitivity: Sensitivity,
        model: &'static Planted,
        change: fn(&mut Stage, &mut TableFacts),
    ) -> Option<CheckError> {
        let (mut plan, mut table) = filter_on(sensitivity);
        change(&mut plan.stages[0], &mut table);
        check(plan, vec![table], &[model]).err()
    }

    #[test]
    fn a_leak_passes_only_within_the_columns_sensitivity() {
        let exceeds =
            |sensitivity, model| matches!(verdict(sensitivity, model, |_, _| ()), Some(CheckError::Exceeds { .. }));
        assert!(exceeds(Sensitivity::High, &Planted(ColumnLeak::SkippedBlocks)));
        assert!(exceeds(Sensitivity::Low, &Planted(ColumnLeak::Values)));
        assert!(!exceeds(Sensitivity::Low, &Planted(ColumnLeak::SkippedBlocks)));
        assert!(!exceeds(Sensitivity::None, &Planted(ColumnLeak::Values)));
    }

    #[test]
    fn a_plan_must_match_its_tables() {
        let with = |change| verdict(Sensitivity::High, &Planted(ColumnLeak::WatchedMatches), change);
        assert_eq!(with(|_, _| ()), None);
        assert_eq!(with(|_, table| table.manifest = Digest::of(b"two")), Some(CheckError::UnknownTable));
        assert_eq!(with(|_, table| table.site = "there".into()), Some(CheckError::Misplaced("t".into())));
        assert_eq!(with(|_, table| table.policy.columns.clear()), Some(CheckError::UnknownColumn("t".into())));
        assert_eq!(with(|stage, _| stage.operators.clear()), Some(CheckError::Unread("t".into())));
        assert_eq!(with(|stage, _| stage.inputs.clear()), Some(CheckError::UnknownTable));
        assert_eq!(with(|stage, _| stage.place = Place::Local), Some(CheckError::Order));
    }

    #[test]
    fn only_a_lone_stage_that_was_checked_for_the_protection_may_run() {
        let may_run = |under, change: fn(&mut Vec<Stage>)| {
            let (mut plan, table) = filter_on(Sensitivity::High);
            change(&mut plan.stages);
            check(plan, vec![table], &[&Planted(ColumnLeak::WatchedMatches)]).unwrap().only_stage(under).is_some()
        };
        assert!(may_run(Protection::Enclave, |_| ()));
        assert!(!may_run(Protection::Oblivious, |_| ()));
        assert!(!may_run(Protection::Enclave, |stages| stages.push(stages[0].clone())));
        assert!(!may_run(Protection::Enclave, |stages| (stages[0].place, stages[0].inputs) = (Place::Local, vec![])));
    }

    #[test]
    fn only_the_canonical_encoding_is_read() {
        let (plan, _) = filter_on(Sensitivity::Low);
        assert_eq!(Plan::decode(&plan.encode()).unwrap(), plan);
        assert_eq!(Plan::decode(&[plan.encode(), b" ".to_vec()].concat()), Err(CheckError::Encoding));
        assert_eq!(Plan::decode(&[&[2], &plan.encode()[1..]].concat()), Err(CheckError::Encoding));
    }
}
