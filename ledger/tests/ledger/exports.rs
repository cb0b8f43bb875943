//! Out to JSON Lines, and back.

use anyhow::Result;
use turnledger::journal::restore;
use turnledger::prelude::*;

use crate::common::{export_of, paid_turn, with_a_budget};

fn sample() -> Result<String> {
    let ledger = with_a_budget(Ledger::in_memory(), 12)?;
    ledger.batch(["t1", "t2"].into_iter().flat_map(paid_turn))?;
    let terms = LoopSettings::new().direction(Direction::Min).baseline(0.1 + 0.2);
    ledger
        .send(GoalOpen::new("loop", "Snow \u{2603} and \u{2028}\n\"quotes\"").kind(GoalKind::Loop).r#loop(terms))?
        .accepted()?;
    let readings = ["2.2250738585072011e-308", "-0.0", "1.7976931348623157e308"];
    ledger.batch(readings.map(|reading| LoopMeasure::new("loop").exit_code(0).stdout(reading)))?;
    export_of(&ledger)
}

#[test]
fn export_restore_and_export_again_gives_the_same_bytes() -> Result<()> {
    let export = sample()?;
    let as_windows_saves_it = format!("\u{feff}{}\r\n", export.replace('\n', " \r\n\r\n"));
    for file in [&export, &as_windows_saves_it] {
        let folder = tempfile::tempdir()?;
        restore(file.as_bytes(), &folder, drop)?;
        assert_eq!(export_of(&Ledger::open(&folder)?)?, export);
        assert!(matches!(restore(file.as_bytes(), &folder, drop), Err(Error::Exists(_))));
    }
    Ok(())
}

#[test]
fn an_export_that_is_not_whole_fails_at_its_line_and_leaves_nothing() -> Result<()> {
    let export = sample()?;
    let lines: Vec<_> = export.lines().collect();
    let reordered = |order: &[usize]| {
        order.iter().map(|index| lines[*index]).chain(lines[6..].iter().copied()).collect::<Vec<_>>().join("\n")
    };
    let cases = [
        ("edited", export.replace("\"tokens\":7", "\"tokens\":1"), 5),
        ("given other words", export.replace("\"rule\":", "\"message\":\"Fine.\",\"rule\":"), 6),
        ("given a field", export.replacen("\"seq\":3,", "\"seq\":3,\"note\":1,", 1), 3),
        ("missing", reordered(&[0, 1, 2, 4, 5]), 4),
        ("repeated", reordered(&[0, 1, 2, 3, 3, 4, 5]), 5),
        ("reordered", reordered(&[0, 1, 2, 4, 3, 5]), 4),
        ("cut", lines[..7].join("\n"), 8),
        ("cut before its last line", [&lines[..7], &lines[11..]].concat().join("\n"), 8),
        ("doubled", export.repeat(2), 13),
        ("empty", String::new(), 1),
    ];
    for (name, file, expected) in cases {
        let root = tempfile::tempdir()?;
        let error = restore(file.as_bytes(), root.path().join("new"), drop).unwrap_err();
        assert!(matches!(error, Error::BadExport { line, .. } if line == expected), "{name}: {error}");
        assert_eq!(root.path().read_dir()?.count(), 0, "{name}");
    }
    let newer = export.replacen("\"format\":2", "\"format\":3,\"novel\":true", 1);
    assert_eq!(restore(newer.as_bytes(), tempfile::tempdir()?, drop), Err(Error::NewerFormat(3)));
    Ok(())
}

#[test]
fn an_export_can_be_looked_at_and_takes_no_commands() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, sample()?)?;
    let ledger = Ledger::open(&file)?.acting_as("owner:o");
    assert_eq!(ledger.view(BudgetView::new("b"))?.spent, 7);
    assert_eq!(ledger.send(GoalStop::new("g")).unwrap_err(), Error::ReadOnly);
    Ok(())
}
