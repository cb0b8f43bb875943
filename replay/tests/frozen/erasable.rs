//! Format 2's erasable text, tried on the commands of the frozen ledger, which has every kind.

use std::fs;

use anyhow::Result;
use turnledger::internal::seal;
use turnledger::journal::{self, ExportWriter, chain};
use turnledger::prelude::*;
use turnledger_replay::{replay, verify};

use crate::{entries, export_of, open};

const CARD: &str = "card 4111 1111 1111 1111";

fn frozen_records() -> Result<Vec<Record>> {
    let export = fs::read_to_string(export_of("closed"))?;
    Ok(export.lines().filter_map(|line| Entry::from_json(line).ok()).map(|entry| entry.record).collect())
}

fn sent_again() -> Result<Ledger> {
    let ledger = Ledger::in_memory();
    for record in frozen_records()? {
        if let Some(Submission { by, command, .. }) = record.submission {
            drop(ledger.send(command.by(by).at(record.at))?);
        }
    }
    Ok(ledger)
}

fn run(ledger: &Ledger, script: &str) -> Result<Vec<Entry>> {
    for line in script.lines() {
        let Request::Command(order) = Request::from_json(&line.replace("CARD", CARD), Some(&"owner:o".into()))? else {
            panic!("{line} is no command");
        };
        let Submission { by, command, .. } = order.submission;
        ledger.send(command.by(by))?.accepted()?;
    }
    entries(ledger)
}

fn exported(entries: &[Entry]) -> Result<String> {
    let mut export = Vec::new();
    let mut writer = ExportWriter::new(&mut export);
    for entry in entries {
        writer.write(entry)?;
    }
    writer.finish()?;
    Ok(String::from_utf8(export)?)
}

fn verifies(export: &str) -> Result<bool> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, export)?;
    Ok(verify(file.path())?.ok)
}

/// Erases the text of some records, and gives the journal as it then is.
fn erase(ledger: &Ledger, records: &[Seq]) -> Result<Vec<Entry>> {
    let erase = TextErase::new("asked").records(records.iter().copied());
    ledger.send(erase.by("owner:o"))?.accepted()?;
    entries(ledger)
}

#[test]
fn any_text_of_any_record_can_go_and_the_hash_stays() -> Result<()> {
    let mut previous = Hash::default();
    let mut erased_texts = 0;
    for Entry { hash, mut record } in entries(&sent_again()?)? {
        assert!(!record.lacks_text());
        let mut left = record.texts().all();
        assert_eq!(Vec::from_iter(seal::texts(&record.to_bytes())), Vec::from_iter(left.iter().map(Text::as_str)));
        while let Some(text) = left.pop() {
            record = record.erased(|it| text == it).expect("the record has that text");
            let bytes = record.to_bytes();
            assert_eq!((chain(&previous, &bytes), record.texts().all()), (hash, left.clone()));
            assert!(record.lacks_text() && seal::lacks_text(&bytes));
            let entry = Entry { hash, record: record.clone() };
            assert_eq!(Entry::from_json(&serde_json::to_string(&entry.exported())?)?, entry);
            erased_texts += 1;
        }
        assert_eq!(record.erased(|_| true), None);
        previous = hash;
    }
    assert!(erased_texts > 300, "only {erased_texts} texts were tried");
    Ok(())
}

#[test]
fn format_1_keeps_its_text_and_a_record_with_none_is_no_larger_in_format_2() -> Result<()> {
    for record in frozen_records()? {
        assert_eq!(record.erased(|_| true), None);
        if record.texts().all().is_empty() {
            let mut bytes = Vec::new();
            record.encode_new(|| panic!("it needs no seed"), &mut bytes);
            assert_eq!(bytes, record.to_bytes());
        }
    }
    Ok(())
}

const TWO_GOALS: &str = r#"{"op":"goal.open","goal":"a","objective":"Ship"}
    {"op":"run.start","goal":"a","run":"r1","workspace":"w"}
    {"op":"act.record","goal":"a","run":"r1","act":"x","kind":"commit","summary":"CARD","outcome":"succeeded"}
    {"op":"act.record","goal":"a","run":"r1","act":"y","kind":"commit","summary":"Tidy","outcome":"succeeded"}
    {"op":"run.stop","goal":"a","run":"r1","reason":"interrupted"}
    {"op":"goal.open","goal":"b","objective":"[erased]","criteria":["Pay by CARD with `pay`"]}
    {"op":"run.start","goal":"b","run":"r2","workspace":"w"}
    {"op":"contract.propose","goal":"b","proposal":"p","command":{"criterion":1,"text":"pay now"}}
    {"op":"contract.confirm","goal":"b","proposal":"p"}"#;

#[test]
fn an_erased_export_has_no_copy_and_still_verifies_restores_and_goes_on() -> Result<()> {
    let ledger = Ledger::in_memory();
    run(&ledger, TWO_GOALS)?;
    let entries = erase(&ledger, &[4])?;
    assert_eq!(entries[7].record.texts().made, ["Tidy"], "another Goal's resume note loses only its copies");
    let entries = erase(&ledger, &[7])?;
    let export = exported(&entries)?;
    assert!(!export.contains(CARD) && export.contains("Ship") && verifies(&export)?, "{export}");

    let folder = tempfile::tempdir()?;
    assert_eq!(journal::restore(export.as_bytes(), &folder, drop)?.hash, entries[11].hash);
    let ledger = Ledger::open(&folder)?;
    assert!(ledger.view(CardView::new("b"))?.objective.is_erased());
    assert!(ledger.send(GoalOpen::new("b", "Other").criteria(["words"]).by("owner:o"))?.replayed);
    assert!(!ledger.send(GoalOpen::new("b", "Other").criteria(["more", "words"]).by("owner:o"))?.replayed);

    // A new record may copy text that is erased already. It has lost nothing, and still says which text that is.
    let last = run(&ledger, r#"{"op":"contract.propose","goal":"b","proposal":"q","objective":"New"}"#)?.remove(13);
    assert!(!last.record.lacks_text() && last.record.texts().made.is_empty());
    assert_eq!(Entry::from_json(&serde_json::to_string(&last)?)?, last);
    drop(ledger);
    assert!(Ledger::open(&folder)?.view(CardView::new("b"))?.objective.is_erased());
    Ok(())
}

#[test]
fn nothing_but_erased_text_can_be_edited_and_no_caller_can_pass_for_it() -> Result<()> {
    let ledger = Ledger::in_memory();
    let entries = run(&ledger, TWO_GOALS)?;
    assert!(!entries[6].record.lacks_text() && entries[6].record.texts().sent.contains(&ERASED.into()));
    let export = exported(&erase(&ledger, &[4])?)?;
    assert!(verifies(&export)?);
    for (from, to) in [
        (r#""summary":"[erased]""#, r#""summary":"Other words""#),
        (r#""objective":"Ship""#, r#""objective":"[erased]""#),
        (r#""Ship""#, r#""Shop""#),
        (r#""texts":["#, r#""texts":[{"salt":"00000000000000000000000000000000"},"#),
        (r#"}],"erased":"#, r#"},{"salt":"00000000000000000000000000000000"}],"erased":"#),
        (r#""erased":[{"place":0,"text":0}"#, r#""erased":[{"place":0}"#),
        (r#""seq":1,"#, r#""seq":1,"seed":"00000000000000000000000000000000","#),
    ] {
        assert!(export.contains(from), "{from}");
        assert!(!verifies(&export.replacen(from, to, 1))?, "{to}");
    }
    Ok(())
}

#[test]
fn blanking_a_text_that_no_erasure_took_is_a_fault() -> Result<()> {
    let ledger = Ledger::in_memory();
    run(&ledger, TWO_GOALS)?;
    ledger.send(TextErase::new("asked").goal("a").by("owner:o"))?.accepted()?;
    let entries = run(&ledger, r#"{"op":"goal.stop","goal":"a","reason":"Afterwards"}"#)?;
    assert!(verifies(&exported(&entries)?)?);

    let mut blanked = 0;
    for (index, entry) in entries.iter().enumerate() {
        for text in entry.record.texts().all() {
            let mut edited = entries.clone();
            edited[index].record = entry.record.erased(|it| text == it).expect("the record has that text");
            let file = tempfile::NamedTempFile::new()?;
            fs::write(&file, exported(&edited)?)?;
            let findings = verify(file.path())?.findings;
            let found: Vec<_> = findings.listed().iter().map(|finding| (finding.code, finding.seq)).collect();
            assert_eq!(found, [("text_missing", Some(entry.record.seq))]);
            assert!(Ledger::open(file.path()).unwrap_err().to_string().contains("lacks text"));
            blanked += 1;
        }
    }
    assert!(blanked > 5, "only {blanked} texts were tried");
    Ok(())
}

#[test]
fn with_all_that_was_sent_erased_no_copy_is_left_and_replay_has_one_note() -> Result<()> {
    let ledger = sent_again()?;
    let before = entries(&ledger)?;
    // Shorter ones turn up in the ledger's own sentences by chance.
    let sent: Vec<Text> = before.iter().flat_map(|it| it.record.texts().sent).filter(|text| text.len() > 8).collect();
    let senders = before.iter().filter(|entry| !entry.record.texts().sent.is_empty());
    let erase = TextErase::new("asked").records(senders.map(|entry| entry.record.seq));
    assert!(ledger.send(erase.by("owner:o"))?.accepted()?.copies > 5);

    for Entry { record, .. } in entries(&ledger)? {
        for left in record.texts().all() {
            assert_eq!(sent.iter().find(|text| left.contains(text.as_str())), None, "record {}", record.seq);
        }
    }
    let report = replay(&ledger)?;
    let [note] = report.findings.listed() else { panic!("{:#?}", report.findings) };
    assert!(report.ok && note.code == "text_erased" && note.message.contains("could not be decided again"), "{note}");
    Ok(())
}

#[test]
fn format_1_is_kept_or_refused_and_what_follows_it_is_erased() -> Result<()> {
    let (ledger, _copy) = open("closed")?;
    let ledger = ledger.acting_as("owner:o");
    let old = frozen_records()?;
    let opening =
        old.iter().find(|record| matches!(record.events(), [Event::GoalOpened(_), ..])).expect("it has Goals");
    let goal = opening.command().and_then(Command::goal).expect("it names its Goal");
    let refusal = ledger.send(TextErase::new("asked").records([opening.seq]))?.result.unwrap_err();
    assert_eq!(refusal, Refusal::NotErasable { seq: opening.seq });

    let new = ledger.send(GoalStop::new(goal).reason(CARD))?.seq;
    let erasure = ledger.send(TextErase::new("asked").goal(goal))?.accepted()?;
    let has_text = |it: &&Record| it.command().and_then(Command::goal) == Some(goal) && !it.texts().sent.is_empty();
    assert!(old.iter().filter(has_text).all(|record| erasure.kept.contains(&record.seq)), "{erasure:?}");
    assert!(erasure.erased == 1 && ledger.entry(new)?.record.lacks_text());
    assert_eq!(ledger.entry(opening.seq)?.record, *opening);
    assert!(replay(&ledger)?.ok);
    Ok(())
}

#[test]
fn seeds_repeat_in_memory_and_never_on_disk() -> Result<()> {
    let open_goal = TWO_GOALS.lines().next().unwrap_or_default();
    assert_eq!(run(&Ledger::in_memory(), open_goal)?, run(&Ledger::in_memory(), open_goal)?);

    let export = exported(&entries(&Ledger::in_memory())?)?;
    let on_disk = || -> Result<Hash> {
        let folder = tempfile::tempdir()?;
        journal::restore(export.as_bytes(), &folder, drop)?;
        Ok(run(&Ledger::open(&folder)?, open_goal)?[1].hash)
    };
    assert_ne!(on_disk()?, on_disk()?);
    Ok(())
}

#[test]
fn an_export_names_format_2_first_once_a_format_1_ledger_has_gone_on() -> Result<()> {
    let (ledger, _copy) = open("crashed")?;
    // This command is heard however long the frozen ledger has lain idle.
    assert!(ledger.send(ClockCorrect::new("It lay idle").by("host:me"))?.result.is_err());
    let mut export = Vec::new();
    ledger.journal().export(&mut export, drop)?;
    let export = String::from_utf8(export)?;

    let old = fs::read_to_string(export_of("crashed"))?;
    let (old_records, _) = old.trim_end().rsplit_once('\n').expect("it has a last line");
    let preface = r#"{"events":[{"type":"export.began","format":2}]}"#;
    let new = export.strip_prefix(&format!("{preface}\n{old_records}")).expect("the old lines follow the preface");
    assert!(new.contains(r#""code":"forbidden""#) && !new.contains("message"), "{new}");
    assert!(verifies(&export)?);
    assert_eq!(journal::restore(export.as_bytes(), tempfile::tempdir()?, drop)?, ledger.head()?);
    Ok(())
}

#[test]
fn a_refusal_of_format_1_must_have_its_words() -> Result<()> {
    let export = fs::read_to_string(export_of("closed"))?;
    let line = export.lines().find(|line| line.contains(r#""message":"There is no"#)).expect("some id is unknown");
    assert!(Entry::from_json(&line.replace("There is no", "There is a")).is_err());
    let mut bare: serde_json::Value = serde_json::from_str(line)?;
    bare["refusal"].as_object_mut().expect("an object").retain(|name, _| name != "message" && name != "next");
    assert!(Entry::from_json(&bare.to_string()).is_err());
    Ok(())
}
