use datafusion::arrow::error::ArrowError;
use datafusion::error::DataFusionError;

/// The kinds of failure that a run can answer with something better than an error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trouble {
    /// Try again with wider types.
    Overflow,
    /// Try again frugally.
    Memory,
    Other,
}

impl Trouble {
    pub fn of(error: &DataFusionError) -> Self {
        match error.find_root() {
            DataFusionError::ResourcesExhausted(_) => Self::Memory,
            // Constant folding and some functions pass an overflow on as text alone.
            root if root.to_string().to_lowercase().contains("overflow") => Self::Overflow,
            root if root.message().starts_with("Timestamp ") && root.message().ends_with(" out of range") => {
                Self::Overflow
            }
            _ => Self::Other,
        }
    }
}

/// An error's cause, without the layers of "Execution error: Arrow error:" above it.
pub fn root_message(error: &DataFusionError) -> String {
    match error.find_root() {
        DataFusionError::ArrowError(error, _) => match &**error {
            ArrowError::DivideByZero => "division by zero. Write NULLIF(divisor, 0) to get NULL instead".to_owned(),
            // Arrow's own message quotes the operands.
            ArrowError::ArithmeticOverflow(_) => "arithmetic overflow".to_owned(),
            ArrowError::CastError(message) | ArrowError::ParseError(message) | ArrowError::ComputeError(message) => {
                message.clone()
            }
            other => other.to_string(),
        },
        other => other.message().into_owned(),
    }
}

/// What a bucket said, if the cause is that it could not be read. That says nothing of whether a segment is damaged.
pub fn outage(error: &(dyn std::error::Error + 'static)) -> Option<String> {
    use datafusion::object_store::Error::{Generic, PermissionDenied, Unauthenticated};
    let mut causes = std::iter::successors(Some(error), |error| error.source());
    let is_outage = |cause: &&(dyn std::error::Error + 'static)| {
        matches!(
            cause.downcast_ref(),
            Some(Generic { store: "S3", .. } | PermissionDenied { .. } | Unauthenticated { .. })
        )
    };
    causes.find(is_outage).map(ToString::to_string)
}
