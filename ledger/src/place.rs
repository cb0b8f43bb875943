//! Where a ledger is: a folder, an export file, or a `postgres://` URL.
//!
//! Every call that takes a path takes a URL as well. Show a place only through [`without_password`].

use std::path::Path;
use std::sync::Arc;

use crate::backend::{Backend, Source};
use crate::engine::Engine;
use crate::folder::{self, Folder};
use crate::scratch::scratch;
use crate::sharing::{self, SharedFolder};
use crate::store::{DiskStore, Store};
use crate::url::as_url;
pub use crate::url::{is_url, without_password};
use crate::{Result, database};

/// Makes a ledger of whatever `fill` commits. If that fails, there is no ledger.
pub(crate) fn create<T>(place: &Path, fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<T> {
    match as_url(place) {
        Some(url) => database::create(&url, fill),
        None => folder::create(place, fill),
    }
}

pub(crate) fn open(place: &Path) -> Result<Arc<dyn Backend>> {
    match as_url(place) {
        Some(url) => database::open(&url),
        None => Ok(Arc::new(SharedFolder::join(Folder::find(place)?)?)),
    }
}

/// Opens a ledger of whatever `fill` commits. It takes no commands, and lasts only while it is open.
pub(crate) fn open_temporary<T>(fill: impl FnOnce(&dyn Store) -> Result<T>) -> Result<Arc<dyn Backend>> {
    let folder = scratch()?;
    let store = DiskStore::create(folder.path())?;
    fill(&store)?;
    Ok(Arc::new(Engine::of_unpacked(Arc::new(store), folder)?))
}

pub(crate) fn read_only(place: &Path) -> Result<Arc<dyn Source>> {
    match as_url(place) {
        Some(url) => database::read_only(&url),
        None => sharing::read_only(Folder::find(place)?),
    }
}
