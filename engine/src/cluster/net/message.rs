//! What one process sends to another in an exchange.

use serde::{Deserialize, Serialize};

use crate::base::words::Word;

/// Runs of words, which go beside the value that all processes get.
pub(crate) type Bulk = Vec<Vec<Word>>;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Message {
    pub from: usize,
    pub to: usize,
    /// Its sender will write no more.
    pub is_final: bool,
    pub value: Vec<u8>,
    #[serde(with = "as_bytes")]
    pub bulk: Bulk,
}

/// Words are copied as they lie in memory, which is several times as fast as one by one.
mod as_bytes {
    use serde::{Deserialize, Deserializer, Serialize, Serializer};

    use super::Bulk;

    struct Bytes<'a>(&'a [u8]);

    impl Serialize for Bytes<'_> {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            serializer.serialize_bytes(self.0)
        }
    }

    pub fn serialize<S: Serializer>(bulk: &Bulk, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(bulk.iter().map(|run| Bytes(bytemuck::cast_slice(run))))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Bulk, D::Error> {
        let runs = Vec::<&[u8]>::deserialize(deserializer)?;
        Ok(runs.into_iter().map(bytemuck::pod_collect_to_vec).collect())
    }
}
