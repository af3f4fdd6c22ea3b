//! Changes of type that keep sums from wrapping. Each does nothing to a type that does not need it, so the planner
//! can apply them before it knows any type.

use std::sync::Arc;

use datafusion::arrow::array::{Array, ArrayRef, AsArray};
use datafusion::arrow::compute::{CastOptions, cast_with_options};
use datafusion::arrow::datatypes::{
    DataType, Decimal128Type, Decimal256Type, FieldRef, Int64Type, IntervalMonthDayNanoType, IntervalUnit, TimeUnit,
};
use datafusion::arrow::error::ArrowError;
use datafusion::common::plan_err;
use datafusion::common::utils::take_function_args;
use datafusion::error::Result;
use datafusion::logical_expr::simplify::{ExprSimplifyResult, SimplifyContext};
use datafusion::logical_expr::{
    ColumnarValue, Expr, ReturnFieldArgs, ScalarFunctionArgs, ScalarUDF, ScalarUDFImpl, Signature, Volatility,
};

/// What integers become when 64 bits do not hold a result.
pub const WIDE_INTEGER: DataType = DataType::Decimal128(38, 0);

/// DataFusion gives a sum ten digits more than its terms, so terms of this many digits cannot overflow it.
const TERM_DIGITS: u8 = 28;
const WIDE_TERM_DIGITS: u8 = 66;
/// Integers are summed in a precision of their own, by which their total is known again.
const INTEGER_TERM: DataType = DataType::Decimal128(27, 0);
const INTEGER_TOTAL: DataType = DataType::Decimal128(37, 0);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Conversion {
    /// A term of a sum: given room to be added up, or refused as an overflow.
    Term,
    /// A sum of `Term`s, back in the type that SQL gives it.
    Total,
    WideTerm,
    WideTotal,
    /// An operand, in the next wider type.
    Wide,
    /// An operand of unary minus: the least integer has no opposite.
    Negatable,
    /// An argument of a statistic whose result lies between its inputs.
    Float,
    /// A length of time in nanoseconds, with a month as 30 days, so that it can be compared.
    Elapsed,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct Function(Conversion, Signature);

impl Conversion {
    pub const ALL: [Self; 8] = [
        Self::Term,
        Self::Total,
        Self::WideTerm,
        Self::WideTotal,
        Self::Wide,
        Self::Negatable,
        Self::Float,
        Self::Elapsed,
    ];

    pub fn udf(self) -> Arc<ScalarUDF> {
        Arc::new(Function(self, Signature::any(1, Volatility::Immutable)).into())
    }

    pub fn name(self) -> &'static str {
        match self {
            Self::Term => "hadal_term",
            Self::Total => "hadal_total",
            Self::WideTerm => "hadal_wide_term",
            Self::WideTotal => "hadal_wide_total",
            Self::Wide => "hadal_wide",
            Self::Negatable => "hadal_negatable",
            Self::Float => "hadal_float",
            Self::Elapsed => "hadal_elapsed",
        }
    }

    /// `None` where the value passes untouched.
    fn target(self, from: &DataType) -> Option<DataType> {
        use DataType::{Decimal128, Decimal256, Float64, Int64, Null};
        match (self, from) {
            (Self::Term | Self::WideTerm, Null) => Some(Float64),
            (Self::Term, _) if from.is_integer() => Some(INTEGER_TERM),
            (Self::Term, &Decimal128(digits, scale)) if digits > TERM_DIGITS && scale <= TERM_DIGITS as i8 => {
                Some(Decimal128(TERM_DIGITS, scale))
            }
            (Self::WideTerm, _) if from.is_integer() => Some(Decimal128(TERM_DIGITS, 0)),
            (Self::Term | Self::WideTerm, &Decimal128(digits, scale)) if digits > TERM_DIGITS => {
                Some(Decimal256(WIDE_TERM_DIGITS, scale))
            }
            (Self::Term | Self::WideTerm, &Decimal256(digits, scale)) if digits > WIDE_TERM_DIGITS => {
                Some(Decimal256(WIDE_TERM_DIGITS, scale))
            }
            (Self::Total, &INTEGER_TOTAL) => Some(Int64),
            (Self::WideTotal, Decimal256(_, 0)) => Some(WIDE_INTEGER),
            (Self::Wide, _) if from.is_integer() => Some(WIDE_INTEGER),
            (Self::Wide, &Decimal128(digits, scale)) if *from != WIDE_INTEGER => Some(Decimal256(digits, scale)),
            (Self::Elapsed, _) => Some(WIDE_INTEGER),
            (Self::Negatable, _) if from.is_integer() => Some(Int64),
            (Self::Float, _) if from.is_integer() || from.is_decimal() => Some(Float64),
            _ => None,
        }
    }
}

impl ScalarUDFImpl for Function {
    fn name(&self) -> &str {
        self.0.name()
    }

    fn signature(&self) -> &Signature {
        &self.1
    }

    fn return_type(&self, types: &[DataType]) -> Result<DataType> {
        let [from] = take_function_args(self.name(), types)?;
        if matches!(self.0, Conversion::Term | Conversion::WideTerm)
            && !(from.is_numeric() || from.is_null() || matches!(from, DataType::Duration(_) | DataType::Interval(_)))
        {
            return plan_err!(
                "SUM and AVG take numbers, and this is {}. Cast it, or correct the column's type",
                hadal_plan::ColumnType::nearest(from).map_or_else(|| from.to_string(), String::from)
            );
        }
        Ok(self.0.target(from).unwrap_or_else(|| from.clone()))
    }

    fn return_field_from_args(&self, args: ReturnFieldArgs) -> Result<FieldRef> {
        let [from] = take_function_args(self.name(), args.arg_fields)?;
        let to = self.return_type(std::slice::from_ref(from.data_type()))?;
        Ok(Arc::new(from.as_ref().clone().with_name(self.name()).with_data_type(to)))
    }

    fn simplify(&self, args: Vec<Expr>, context: &SimplifyContext) -> Result<ExprSimplifyResult> {
        let [value] = take_function_args(self.name(), args)?;
        Ok(match self.0.target(&context.get_data_type(&value)?) {
            Some(_) => ExprSimplifyResult::Original(vec![value]),
            None => ExprSimplifyResult::Simplified(value),
        })
    }

    fn invoke_with_args(&self, args: ScalarFunctionArgs) -> Result<ColumnarValue> {
        let [value] = take_function_args(self.name(), args.args)?;
        let Some(to) = self.0.target(&value.data_type()) else { return Ok(value) };
        let overflow = || ArrowError::ArithmeticOverflow(format!("a value does not fit {to}"));
        let from = value.into_array(args.number_rows)?;
        let converted = match (from.data_type(), &to) {
            _ if self.0 == Conversion::Elapsed => elapsed(&from)?,
            // The hot cases, which need no arithmetic.
            (DataType::Int64, DataType::Decimal128(..)) => Arc::new(
                from.as_primitive::<Int64Type>().unary::<_, Decimal128Type>(i128::from).with_data_type(to.clone()),
            ),
            (DataType::Decimal128(..), &DataType::Decimal128(digits, _)) => {
                let (terms, limit) = (from.as_primitive::<Decimal128Type>(), 10u128.pow(digits.into()));
                // What lies under a NULL is arbitrary, so only a hit is looked at closely.
                if terms.values().iter().any(|term| term.unsigned_abs() >= limit) {
                    terms.validate_decimal_precision(digits).map_err(|_| overflow())?;
                }
                Arc::new(terms.clone().with_data_type(to.clone()))
            }
            _ => cast_or_fail(&from, &to).map_err(|_| overflow())?,
        };
        let fits = match to {
            DataType::Decimal256(digits, _) => {
                converted.as_primitive::<Decimal256Type>().validate_decimal_precision(digits).is_ok()
            }
            DataType::Int64 if self.0 == Conversion::Negatable => {
                converted.as_primitive::<Int64Type>().iter().all(|value| value != Some(i64::MIN))
            }
            _ => true,
        };
        if fits { Ok(converted.into()) } else { Err(overflow().into()) }
    }
}

/// Arrow's usual cast gives NULL for what does not fit.
fn cast_or_fail(values: &dyn Array, to: &DataType) -> Result<ArrayRef, ArrowError> {
    cast_with_options(values, to, &CastOptions { safe: false, ..Default::default() })
}

fn elapsed(lengths: &dyn Array) -> Result<ArrayRef, ArrowError> {
    const DAY: i128 = 86_400_000_000_000;
    let nanos = match lengths.data_type() {
        DataType::Duration(unit) => {
            let step = match unit {
                TimeUnit::Second => 1_000_000_000,
                TimeUnit::Millisecond => 1_000_000,
                TimeUnit::Microsecond => 1_000,
                TimeUnit::Nanosecond => 1,
            };
            cast_or_fail(lengths, &DataType::Int64)?
                .as_primitive::<Int64Type>()
                .unary::<_, Decimal128Type>(|count| i128::from(count) * step)
        }
        _ => cast_or_fail(lengths, &DataType::Interval(IntervalUnit::MonthDayNano))?
            .as_primitive::<IntervalMonthDayNanoType>()
            .unary(|length| {
                (i128::from(length.months) * 30 + i128::from(length.days)) * DAY + i128::from(length.nanoseconds)
            }),
    };
    Ok(Arc::new(nanos.with_data_type(WIDE_INTEGER)))
}
