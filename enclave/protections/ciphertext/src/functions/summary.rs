//! Aggregates of ciphertexts. Each is written once, for groups, and its state is its answer.

use std::fmt;
use std::sync::Arc;

use datafusion::arrow::array::{ArrayRef, BooleanArray};
use datafusion::arrow::datatypes::{DataType, Field, FieldRef};
use datafusion::common::{ScalarValue, not_impl_err};
use datafusion::error::Result;
use datafusion::logical_expr::function::{AccumulatorArgs, StateFieldsArgs};
use datafusion::logical_expr::{
    Accumulator, AggregateUDF, AggregateUDFImpl, EmitTo, GroupsAccumulator, Signature, Volatility,
};

use super::extreme::Extremes;
use super::paillier::PaillierSums;
use super::sum::Sums;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Summary {
    /// Of a row's id and any number of its ASHE strands.
    Sum,
    /// Of a Paillier strand, a plain factor, and the key's modulus.
    ScaledSum,
    Least,
    Greatest,
}

/// Which group each row is in. `None` puts them all in the first.
pub(super) type Groups<'a> = Option<&'a [usize]>;

pub(super) trait Fold: Send + Sync {
    fn add(&mut self, values: &[ArrayRef], groups: Groups, count: usize) -> Result<()>;
    fn merge(&mut self, states: &ArrayRef, groups: Groups, count: usize) -> Result<()>;
    fn emit(&mut self, emit_to: EmitTo) -> Result<ArrayRef>;
    fn bytes(&self) -> usize;
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Function(Summary, Signature);

struct Folding {
    start: Arc<dyn Fn() -> Box<dyn Fold> + Send + Sync>,
    fold: Box<dyn Fold>,
}

impl Summary {
    pub const ALL: [Self; 4] = [Self::Sum, Self::ScaledSum, Self::Least, Self::Greatest];

    pub fn udaf(self) -> Arc<AggregateUDF> {
        Arc::new(Function(self, Signature::variadic_any(Volatility::Immutable)).into())
    }

    fn folding(self, args: &AccumulatorArgs) -> Folding {
        let (lanes, cell) = (args.exprs.len() - 1, args.return_field.data_type().clone());
        let start = move || match self {
            Self::Sum => Box::new(Sums::new(lanes)) as Box<dyn Fold>,
            Self::ScaledSum => Box::<PaillierSums>::default(),
            Self::Least | Self::Greatest => Box::new(Extremes::new(cell.clone(), self == Self::Greatest)),
        };
        Folding { fold: start(), start: Arc::new(start) }
    }
}

impl AggregateUDFImpl for Function {
    fn name(&self) -> &str {
        match self.0 {
            Summary::Sum => "hadal_sum",
            Summary::ScaledSum => "hadal_scaled_sum",
            Summary::Least => "hadal_least",
            Summary::Greatest => "hadal_greatest",
        }
    }

    fn signature(&self) -> &Signature {
        &self.1
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        match (self.0, types) {
            (Summary::Sum, [DataType::UInt64, lanes @ ..])
                if lanes.iter().all(|lane| matches!(lane, DataType::UInt32 | DataType::UInt64)) =>
            {
                Ok(DataType::LargeBinary)
            }
            (
                Summary::ScaledSum,
                [DataType::BinaryView, DataType::Int64 | DataType::Decimal128(..), DataType::BinaryView],
            ) => Ok(DataType::LargeBinary),
            (Summary::Least | Summary::Greatest, [cell]) => Ok(cell.clone()),
            _ => not_impl_err!("{} was given the wrong kind of strand", self.name()),
        }
    }

    fn state_fields(&self, args: StateFieldsArgs) -> Result<Vec<FieldRef>> {
        Ok(vec![Arc::new(Field::new(format!("{}[state]", args.name), args.return_field.data_type().clone(), true))])
    }

    fn accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn Accumulator>> {
        let mut folding = self.0.folding(&args);
        folding.fold.merge(&datafusion::arrow::array::new_empty_array(args.return_field.data_type()), None, 1)?;
        Ok(Box::new(folding))
    }

    fn groups_accumulator_supported(&self, _: AccumulatorArgs) -> bool {
        true
    }

    fn create_groups_accumulator(&self, args: AccumulatorArgs) -> Result<Box<dyn GroupsAccumulator>> {
        Ok(Box::new(self.0.folding(&args)))
    }
}

impl fmt::Debug for Folding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Folding")
    }
}

impl Accumulator for Folding {
    fn update_batch(&mut self, values: &[ArrayRef]) -> Result<()> {
        self.fold.add(values, None, 1)
    }

    fn merge_batch(&mut self, states: &[ArrayRef]) -> Result<()> {
        self.fold.merge(&states[0], None, 1)
    }

    fn evaluate(&mut self) -> Result<ScalarValue> {
        ScalarValue::try_from_array(&self.fold.emit(EmitTo::All)?, 0)
    }

    fn state(&mut self) -> Result<Vec<ScalarValue>> {
        Ok(vec![Accumulator::evaluate(self)?])
    }

    fn size(&self) -> usize {
        self.fold.bytes()
    }
}

fn refuse(filter: Option<&BooleanArray>) -> Result<()> {
    filter.map_or(Ok(()), |_| not_impl_err!("an aggregate of ciphertexts takes no FILTER"))
}

impl GroupsAccumulator for Folding {
    fn update_batch(
        &mut self,
        values: &[ArrayRef],
        groups: &[usize],
        filter: Option<&BooleanArray>,
        count: usize,
    ) -> Result<()> {
        refuse(filter).and_then(|()| self.fold.add(values, Some(groups), count))
    }

    fn merge_batch(&mut self, states: &[ArrayRef], groups: &[usize], count: usize) -> Result<()> {
        self.fold.merge(&states[0], Some(groups), count)
    }

    fn evaluate(&mut self, emit_to: EmitTo) -> Result<ArrayRef> {
        self.fold.emit(emit_to)
    }

    fn state(&mut self, emit_to: EmitTo) -> Result<Vec<ArrayRef>> {
        Ok(vec![self.fold.emit(emit_to)?])
    }

    fn convert_to_state(&self, values: &[ArrayRef], filter: Option<&BooleanArray>) -> Result<Vec<ArrayRef>> {
        let (mut fold, each) = ((self.start)(), Vec::from_iter(0..values[0].len()));
        refuse(filter).and_then(|()| fold.add(values, Some(&each), each.len()))?;
        Ok(vec![fold.emit(EmitTo::All)?])
    }

    fn size(&self) -> usize {
        self.fold.bytes()
    }
}
