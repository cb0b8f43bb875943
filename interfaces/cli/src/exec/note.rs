//! Saying what `exec` or `work` is doing. Standard output is the command's.

use crate::output::{FAINT, Page};

pub(crate) fn note(text: impl AsRef<str>) {
    Page::for_log().labelled(FAINT, "turnledger:", text).eprint();
}
