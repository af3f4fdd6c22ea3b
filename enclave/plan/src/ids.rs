//! The names under which a site knows things. They are random, so they say nothing, and hexadecimal, so they are safe in a path.

use std::fmt;

use serde::{Deserialize, Serialize};

macro_rules! id {
    ($name:ident) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        pub struct $name(#[serde(with = "hex")] pub [u8; 16]);

        impl $name {
            pub fn generate() -> Self {
                Self(hadal_crypto::random())
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(&hex::encode(self.0))
            }
        }
    };
}

id!(TableId);
id!(SegmentId);

impl SegmentId {
    /// Within its table's folder, whatever the protection.
    pub fn file_name(self) -> String {
        format!("{self}.parquet")
    }
}
