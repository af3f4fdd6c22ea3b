use datafusion::arrow::array::{ArrayRef, RecordBatch};
use datafusion::arrow::error::ArrowError;
use hadal_protocol::{BatchDecoder, BatchEncoder};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};

/// Every value that a column can have. It travels as an Arrow IPC stream.
#[derive(Clone)]
pub struct List(pub ArrayRef);

impl Serialize for List {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let encode = || {
            let batch = RecordBatch::try_from_iter([("values", self.0.clone())])?;
            BatchEncoder::new(&batch.schema())?.encode(&batch)
        };
        hex::serialize(encode().map_err(|error: ArrowError| ser::Error::custom(error))?, serializer)
    }
}

impl<'de> Deserialize<'de> for List {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let bytes: Vec<u8> = hex::deserialize(deserializer)?;
        let batches = BatchDecoder::default().decode(bytes.into()).map_err(de::Error::custom)?;
        let values = batches.first().and_then(|batch| batch.columns().first().cloned());
        values.map(Self).ok_or_else(|| de::Error::custom("a list has no values"))
    }
}
