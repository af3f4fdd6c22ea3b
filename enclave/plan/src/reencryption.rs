//! Re-encryption in the middle of a query, and the checker's rules for it.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use crate::{CheckError, CheckedPlan, Columns, Input, Operator, Place, Scheme, Stage};

/// Some ciphertexts are decrypted, and their site is sent something else in their place.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reencryption {
    pub from: BTreeSet<Scheme>,
    pub to: Target,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Target {
    /// Which rows meet a condition.
    Matches,
    Deterministic,
    Paillier,
}

impl Target {
    pub fn is_comparable(self) -> bool {
        self != Self::Paillier
    }
}

impl Reencryption {
    /// A site could add 1 to a sum until it compared equal to something known.
    pub fn check(&self) -> Result<(), CheckError> {
        let is_oracle = self.to.is_comparable() && self.from.iter().any(|scheme| scheme.is_arithmetic());
        if is_oracle { Err(CheckError::Oracle) } else { Ok(()) }
    }
}

impl Stage {
    pub fn reencryptions(&self) -> impl Iterator<Item = (&Columns, &Reencryption)> {
        self.operators.iter().filter_map(|operator| match operator {
            Operator::Reencrypt { of, how } => Some((of, how)),
            _ => None,
        })
    }
}

impl CheckedPlan {
    /// Rows that are sent to a site come from this machine or from the site's re-encryptor, and the site's stage
    /// declares all that they depend on.
    pub(crate) fn check_supplies(&self, number: usize, stage: &Stage) -> Result<(), CheckError> {
        stage.reencryptions().try_for_each(|(_, how)| how.check())?;
        let mut declared = stage.reencryptions();
        for input in &stage.inputs {
            let Input::Supplied(from) = input else { continue };
            let source = self.plan().stages[..number].get(*from).ok_or(CheckError::Order)?;
            let (of, how) = declared.next().ok_or(CheckError::Undeclared)?;
            let is_declared = match source.place {
                Place::Site { .. } => return Err(CheckError::Order),
                Place::Local => source.operators.iter().flat_map(Operator::uses).all(|(_, used)| used.is_subset(of)),
                Place::Reencryptor { .. } => {
                    source.reencryptions().eq([(of, how)]) && self.asked_by(*from, source)?.place == stage.place
                }
            };
            if !is_declared {
                return Err(CheckError::Undeclared);
            }
        }
        Ok(())
    }

    /// The one stage whose rows a re-encryptor takes.
    pub(crate) fn asked_by(&self, number: usize, stage: &Stage) -> Result<&Stage, CheckError> {
        let [Input::Stage(from)] = stage.inputs[..] else { return Err(CheckError::Order) };
        let asked = self.plan().stages[..number].get(from);
        asked.filter(|asked| matches!(asked.place, Place::Site { .. })).ok_or(CheckError::Order)
    }

    /// An enclave gets keys only of tables whose site the owner has given it for a re-encryptor.
    pub(crate) fn check_reencryptor(&self, number: usize, stage: &Stage, name: &str) -> Result<(), CheckError> {
        self.asked_by(number, stage)?;
        let [Operator::Reencrypt { of, .. }] = &stage.operators[..] else { return Err(CheckError::Undeclared) };
        of.iter().try_for_each(|column| {
            let table = self.table(column).ok_or_else(|| CheckError::UnknownColumn(column.table.clone()))?;
            let is_named = table.reencryptor.as_deref() == Some(name);
            if is_named { Ok(()) } else { Err(CheckError::Misplaced(table.name.clone())) }
        })
    }
}
