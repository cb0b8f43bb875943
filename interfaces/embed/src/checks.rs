//! The calls that read the journal itself: its head, its export, replay and the regression kit.

use std::fs::File;
use std::io::{BufReader, BufWriter, Write};
use std::path::Path;

use turnledger_replay::regression::{self, Strictness};
use turnledger_replay::{Source, replay, verify};

use crate::answer::Head;
use crate::call::Options;
use crate::connection::Shared;
use crate::failure::Result;
use crate::{Answer, Failure};

pub(crate) fn run(shared: &Shared, method: &str, options: &Options) -> Result<Answer> {
    if let Some(place) = &options.place {
        return check(place.as_str().into(), method, options);
    }
    shared.with_ledger(|ledger| match method {
        "head" => {
            let turnledger::Head { seq, hash } = ledger.head()?;
            Answer::of("Head", &Head { seq, hash })
        }
        "export" => {
            let end = written_whole(&options.file, |file| Ok(ledger.journal().export(file, drop)?))?;
            Answer::of("Head", &Head { seq: end.records, hash: end.head })
        }
        _ => check(ledger.into(), method, options),
    })
}

fn check(source: Source, method: &str, Options { file, strict, .. }: &Options) -> Result<Answer> {
    match method {
        "verify" => Answer::of("Report", &verify(source)?),
        "replay" => Answer::of("Report", &replay(source)?),
        "trace" => Answer::of("Trace", &regression::trace(source)?),
        "record" => Answer::of("Report", &written_whole(file, |file| Ok(regression::record(source, file)?))?),
        "compare" => {
            let baseline = BufReader::new(File::open(file).map_err(|error| Failure::file(file, error))?);
            let strictness = if *strict { Strictness::Strict } else { Strictness::Values };
            Answer::of("Comparison", &regression::compare(source, baseline, strictness)?)
        }
        unknown => Err(Failure::invalid(format_args!("there is no method {unknown}"))),
    }
}

/// Replaces the file only once all of it is on the disk. Only this user can read it.
fn written_whole<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let failed = |error: std::io::Error| Failure::file(path, error);
    let draft = tempfile::NamedTempFile::new_in(path.parent().unwrap_or(path)).map_err(failed)?;
    let mut file = BufWriter::new(draft.as_file());
    let written = write(&mut file)?;
    file.flush().and_then(|()| draft.as_file().sync_all()).map_err(failed)?;
    drop(file);
    draft.persist(path).map_err(|error| failed(error.error))?;
    Ok(written)
}
