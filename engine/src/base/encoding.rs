//! Plain data as bytes, for a checkpoint or a peer.

/// Why what another process wrote makes no sense to this one.
#[derive(Clone, Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("it does not fit the model")]
    Malformed,
    /// Names something that the model reads, such as a file.
    #[error("{0} is not the same")]
    Input(String),
}

impl From<postcard::Error> for DecodeError {
    fn from(_: postcard::Error) -> Self {
        Self::Malformed
    }
}

pub fn to_bytes(item: &impl serde::Serialize) -> Vec<u8> {
    postcard::to_stdvec(item).expect("plain data can be written to memory")
}

pub fn from_bytes<T: serde::de::DeserializeOwned>(bytes: &[u8]) -> Result<T, DecodeError> {
    Ok(postcard::from_bytes(bytes)?)
}
