//! What stands for PostgreSQL in a build without it.

use std::sync::Arc;

use crate::backend::{Backend, Source};
use crate::store::Store;
use crate::{Error, Result};

pub(crate) fn open(_: &str) -> Result<Arc<dyn Backend>> {
    Err(absent())
}

pub(crate) fn read_only(_: &str) -> Result<Arc<dyn Source>> {
    Err(absent())
}

pub(crate) fn create<T>(_: &str, _: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    Err(absent())
}

fn absent() -> Error {
    Error::BadPlace("a URL needs the cargo feature `postgres` of the turnledger crate, which this build lacks".into())
}
