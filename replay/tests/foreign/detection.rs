use tempfile::tempdir;
use turnledger_replay::foreign::{Format, JournalError, audit, detect};

use crate::write;

const GLLA_LINE: &str = r#"{"type":"state","value":{},"at":"2027-01-01T00:00:00Z"}"#;

#[test]
fn a_file_is_known_by_its_first_readable_line() {
    let folder = tempdir().unwrap();
    let format = |content: &str| detect(write(folder.path(), "journal.txt", content)).unwrap();
    assert_eq!(format("\u{feff}\r\n{\"seq\":1,\"hash\":\"ab\"}\r\n"), Format::Turnledger);
    assert_eq!(format(&format!("cut\"}}\n{GLLA_LINE}")), Format::Glla);
}

#[test]
fn a_folder_is_known_by_its_names() {
    for (file, path, format) in [
        ("turnledger", "", Format::Turnledger),
        (".pi-glla/active.jsonl", "", Format::Glla),
        (".pi-glla/active.jsonl", ".pi-glla", Format::Glla),
        ("ledger-segments/segment-1-a.jsonl", "", Format::Glla),
        ("goals/demo/runs/index.jsonl", "", Format::Loopx),
        ("goals/demo/runs/index.jsonl", "goals", Format::Loopx),
        ("goals/demo/rollout-event-log.jsonl", "goals/demo", Format::Loopx),
    ] {
        let folder = tempdir().unwrap();
        write(folder.path(), file, "");
        assert_eq!(detect(folder.path().join(path)).unwrap(), format, "{file} from {path:?}");
    }
}

#[test]
fn anything_else_is_a_typed_error() {
    let folder = tempdir().unwrap();
    let error = |content: &str| audit(write(folder.path(), "file", content)).unwrap_err();
    for content in ["", "a,b\n1,2\n", r#"{"type":"module"}"#, "[1,2,3,4,5,6,7]"] {
        assert!(matches!(error(content), JournalError::UnknownFormat { .. }), "{content}");
    }
    assert!(matches!(error(r#"{"event_kind":"todo_add"}"#), JournalError::PartOfLoopx { .. }));
    assert!(matches!(error(r#"{"seq":1,"hash":"ab"}"#), JournalError::NotForeign { .. }));
    assert!(matches!(audit(folder.path()), Err(JournalError::UnknownFormat { .. })));
    assert!(matches!(audit(folder.path().join("absent")), Err(JournalError::Io { .. })));
}
