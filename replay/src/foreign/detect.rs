//! Tells which tool wrote a path: a folder by the names in it, a file by the keys of its lines.

use std::path::Path;
use std::{fmt, fs};

use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};

use super::error::JournalError;
use super::lines::{Lines, parse_object};
use super::source::Source;
use super::{glla, loopx};

/// How many lines may be damaged or unfamiliar before a file is taken for something else.
const LINES_SAMPLED: usize = 1_000;

/// The tool that wrote a journal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Format {
    /// A Turnledger ledger folder or export.
    Turnledger,
    /// A `.pi-glla` folder, the project folder that holds one, or one of its JSON Lines files.
    Glla,
    /// A LoopX runtime folder, its `goals` folder, or the folder of one goal.
    Loopx,
}

/// The tool's name, as it spells it.
impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(match self {
            Self::Turnledger => "Turnledger",
            Self::Glla => "GLLA",
            Self::Loopx => "LoopX",
        })
    }
}

/// Tells the format of the journal at `path`, which may be a file or a folder.
///
/// # Errors
///
/// Fails if the path cannot be read or is no journal.
pub fn detect(path: impl AsRef<Path>) -> Result<Format, JournalError> {
    Ok(match Layout::of(path.as_ref())? {
        Layout::Turnledger => Format::Turnledger,
        Layout::Glla(_) => Format::Glla,
        Layout::Loopx(_) => Format::Loopx,
    })
}

/// A format, with the parts that its reader needs.
pub(super) enum Layout {
    Turnledger,
    /// The files, oldest first.
    Glla(Vec<Source>),
    /// The goal folders.
    Loopx(Vec<Source>),
}

impl Layout {
    pub(super) fn of(path: &Path) -> Result<Self, JournalError> {
        let metadata = fs::metadata(path).map_err(JournalError::reading(path))?;
        let layout = if metadata.is_dir() {
            Self::of_folder(&Source::root(path))?
        } else if metadata.is_file() {
            Self::of_file(path)?
        } else {
            return Err(JournalError::NotAFile { path: path.to_owned() });
        };
        layout.ok_or_else(|| JournalError::UnknownFormat { path: path.to_owned() })
    }

    fn of_folder(folder: &Source) -> Result<Option<Self>, JournalError> {
        if folder.path.join("turnledger").is_file() {
            return Ok(Some(Self::Turnledger));
        }
        for candidate in [folder, &folder.join(".pi-glla")] {
            let files = glla::files(candidate)?;
            if !files.is_empty() {
                return Ok(Some(Self::Glla(files)));
            }
        }
        let goals = loopx::goal_folders(folder)?;
        Ok((!goals.is_empty()).then_some(Self::Loopx(goals)))
    }

    fn of_file(path: &Path) -> Result<Option<Self>, JournalError> {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let file = Source { path: path.to_owned(), name };
        match sample(&file).map_err(JournalError::reading(path))? {
            Some(Format::Turnledger) => Ok(Some(Self::Turnledger)),
            Some(Format::Glla) => Ok(Some(Self::Glla(vec![file]))),
            Some(Format::Loopx) => Err(JournalError::PartOfLoopx { path: path.to_owned() }),
            None => Ok(None),
        }
    }
}

/// The format of the first line that has one.
fn sample(file: &Source) -> std::io::Result<Option<Format>> {
    let mut lines = Lines::new(file.open()?);
    for _ in 0..LINES_SAMPLED {
        let Some(line) = lines.next_line()? else { break };
        if let Some(format) = line.text.and_then(parse_object).ok().and_then(Keys::format) {
            return Ok(Some(format));
        }
    }
    Ok(None)
}

/// The keys that tell the formats apart.
#[derive(Deserialize)]
struct Keys {
    seq: Option<IgnoredAny>,
    hash: Option<IgnoredAny>,
    r#type: Option<IgnoredAny>,
    value: Option<IgnoredAny>,
    at: Option<IgnoredAny>,
    event_kind: Option<IgnoredAny>,
    json_path: Option<IgnoredAny>,
}

impl Keys {
    fn format(self) -> Option<Format> {
        match self {
            Self { seq: Some(_), hash: Some(_), .. } => Some(Format::Turnledger),
            Self { r#type: Some(_), value: Some(_), at: Some(_), .. } => Some(Format::Glla),
            Self { event_kind: Some(_), .. } | Self { json_path: Some(_), .. } => Some(Format::Loopx),
            _ => None,
        }
    }
}
