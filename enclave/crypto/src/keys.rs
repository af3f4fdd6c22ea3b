//! The key hierarchy: passphrase or recovery key, master key, table keys, segment keys.

use std::fmt;

use zeroize::{Zeroize, ZeroizeOnDrop, Zeroizing};

use crate::seal::{derive, mac, open, seal};
use crate::{Identity, Inauthentic, PublicIdentity, Sealed, SeriesOpener, SeriesSealer, labels, random};

pub const KEY_BYTES: usize = 32;

macro_rules! key {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Zeroize, ZeroizeOnDrop)]
        pub struct $name(pub(crate) [u8; KEY_BYTES]);

        impl $name {
            pub fn generate() -> Self {
                Self(random())
            }
        }

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str(concat!(stringify!($name), "(..)"))
            }
        }
    };
}

/// For a key that is part of a larger record.
macro_rules! spelled_in_hex {
    ($name:ident) => {
        impl serde::Serialize for $name {
            fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.serialize_str(&Zeroizing::new(hex::encode(self.0)))
            }
        }

        impl<'de> serde::Deserialize<'de> for $name {
            fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                hex::deserialize(deserializer).map(Self)
            }
        }
    };
}

pub(crate) use {key, spelled_in_hex};

macro_rules! wraps {
    ($outer:ident, $inner:ident, $label:expr) => {
        impl $outer {
            /// `context` names the key's place, and must be given again to unwrap it.
            pub fn wrap_key(&self, key: &$inner, context: &[u8]) -> Sealed {
                seal(&self.0, $label, context, &key.0)
            }

            pub fn unwrap_key(&self, wrapped: &Sealed, context: &[u8]) -> Result<$inner, Inauthentic> {
                open(&self.0, $label, context, wrapped)?.as_slice().try_into().map($inner).map_err(|_| Inauthentic)
            }
        }
    };
}

key!(
    /// A stretched passphrase.
    PassphraseKey
);
key!(
    /// Shown once, and opens the workspace in place of its passphrase.
    RecoveryKey
);
key!(
    /// Seals one workspace.
    MasterKey
);
key!(
    /// Wraps the keys of one table's segments. It leaves the workspace only sealed, for itself or for a colleague.
    TableKey
);
key!(
    /// Encrypts one segment, or the description in one manifest.
    SegmentKey
);

key!(
    /// Encrypts one strand of one segment, or what must be alike across segments: equal values, order and tokens.
    SchemeKey
);

wraps!(PassphraseKey, MasterKey, labels::MASTER_UNDER_PASSPHRASE);
wraps!(RecoveryKey, MasterKey, labels::MASTER_UNDER_RECOVERY);
wraps!(MasterKey, TableKey, labels::TABLE_KEY);
wraps!(TableKey, SegmentKey, labels::SEGMENT_KEY);

impl PassphraseKey {
    /// Lets `stretch` write the key in place, so that no copy of it is left behind.
    pub fn stretched<E>(stretch: impl FnOnce(&mut [u8]) -> Result<(), E>) -> Result<Self, E> {
        let mut key = Self([0; KEY_BYTES]);
        stretch(&mut key.0)?;
        Ok(key)
    }
}

impl RecoveryKey {
    pub fn spell(&self) -> Zeroizing<String> {
        Zeroizing::new(self.0.chunks(4).map(hex::encode_upper).collect::<Vec<_>>().join("-"))
    }

    pub fn parse(text: &str) -> Result<Self, Inauthentic> {
        let digits: Zeroizing<String> =
            text.chars().filter(|c| *c != '-' && !c.is_whitespace()).collect::<String>().into();
        let mut key = Self([0; KEY_BYTES]);
        hex::decode_to_slice(&*digits, &mut key.0).map_err(|_| Inauthentic)?;
        Ok(key)
    }
}

impl MasterKey {
    pub fn identity(&self) -> Identity {
        Identity::from_seed(&derive(&self.0, labels::WORKSPACE_IDENTITY))
    }

    /// Where the catalog keeps a named record, without showing the name.
    pub fn slot(&self, name: &[u8]) -> Vec<u8> {
        mac(&self.0, labels::CATALOG_SLOT, name).as_ref().to_vec()
    }

    /// Under a key for this one backup, which the salt names.
    pub fn seal_backup(&self) -> (SeriesSealer, [u8; 32]) {
        let salt = random();
        (SeriesSealer::new(&self.backup_key(&salt)), salt)
    }

    pub fn open_backup(&self, salt: &[u8; 32]) -> SeriesOpener {
        SeriesOpener::new(&self.backup_key(salt))
    }

    fn backup_key(&self, salt: &[u8; 32]) -> Zeroizing<[u8; KEY_BYTES]> {
        derive(&self.0, &format!("{} {}", labels::BACKUP, hex::encode(salt)))
    }

    pub fn seal_record(&self, context: &[u8], record: &[u8]) -> Sealed {
        seal(&self.0, labels::CATALOG_RECORD, context, record)
    }

    pub fn open_record(&self, context: &[u8], sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
        open(&self.0, labels::CATALOG_RECORD, context, sealed)
    }
}

impl TableKey {
    pub fn address_to(&self, reader: &PublicIdentity, context: &[u8]) -> Result<Sealed, Inauthentic> {
        reader.seal(&[labels::TABLE_KEY.as_bytes(), context].concat(), &self.0)
    }

    pub fn addressed_to(reader: &Identity, sealed: &Sealed, context: &[u8]) -> Result<Self, Inauthentic> {
        let key = reader.open(&[labels::TABLE_KEY.as_bytes(), context].concat(), sealed)?;
        key.as_slice().try_into().map(Self).map_err(|_| Inauthentic)
    }
}

impl SchemeKey {
    /// For test vectors, and for a seed that a party is given.
    pub fn from_bytes(bytes: [u8; KEY_BYTES]) -> Self {
        Self(bytes)
    }

    /// For a scheme's cipher.
    pub fn expose(&self) -> &[u8; KEY_BYTES] {
        &self.0
    }

    /// An independent key, for a scheme that needs several.
    pub fn subkey(&self, number: u8) -> Self {
        Self(*derive(&self.0, &format!("{} {number}", labels::SUBKEY)))
    }
}

// A design holds its keys, and is only ever stored sealed.
spelled_in_hex!(SchemeKey);

impl SegmentKey {
    /// A segment's key is random and seals once, so no pad that comes from this is used twice.
    pub fn strand(&self, number: usize) -> SchemeKey {
        SchemeKey(*derive(&self.0, &format!("{} {number}", labels::STRAND)))
    }

    /// What one of a segment's three shares is drawn from.
    pub fn seed(&self, share: usize) -> SchemeKey {
        SchemeKey(*derive(&self.0, &format!("{} {share}", labels::SHARE_SEED)))
    }

    /// For a segment that is sealed in blocks, once.
    pub fn seal_blocks(&self, context: &[u8]) -> SeriesSealer {
        SeriesSealer::new(&self.blocks_key(context))
    }

    pub fn open_blocks(&self, context: &[u8]) -> SeriesOpener {
        SeriesOpener::new(&self.blocks_key(context))
    }

    fn blocks_key(&self, context: &[u8]) -> Zeroizing<[u8; KEY_BYTES]> {
        derive(&self.0, &format!("{} {}", labels::BLOCKS, hex::encode(context)))
    }

    pub fn from_released(bytes: &[u8; KEY_BYTES]) -> Self {
        Self(*bytes)
    }

    /// For Parquet's cipher, and for release to an attested worker.
    pub fn expose(&self) -> &[u8; KEY_BYTES] {
        &self.0
    }

    pub fn seal(&self, context: &[u8], plain: &[u8]) -> Sealed {
        seal(&self.0, labels::SEGMENT_CONTENT, context, plain)
    }

    pub fn open(&self, context: &[u8], sealed: &Sealed) -> Result<Zeroizing<Vec<u8>>, Inauthentic> {
        open(&self.0, labels::SEGMENT_CONTENT, context, sealed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_recovery_key_survives_being_retyped() {
        let (recovery, master) = (RecoveryKey::generate(), MasterKey::generate());
        let wrapped = recovery.wrap_key(&master, b"");
        let retyped = RecoveryKey::parse(&format!(" {}\n", recovery.spell().to_lowercase().replace('-', " "))).unwrap();
        assert_eq!(retyped.unwrap_key(&wrapped, b"").unwrap().0, master.0);
        assert!(RecoveryKey::generate().unwrap_key(&wrapped, b"").is_err());
        assert!(RecoveryKey::parse("1234").is_err());
    }

    #[test]
    fn debug_output_has_no_key_bytes() {
        assert_eq!(format!("{:?}", SegmentKey::generate()), "SegmentKey(..)");
    }
}
