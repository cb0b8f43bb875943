//! Random bytes, for ids and salts.

use crate::{Error, Result};

pub(crate) fn random<const N: usize>() -> Result<[u8; N]> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes).map_err(|error| Error::Storage(format!("no random numbers: {error}").into()))?;
    Ok(bytes)
}
