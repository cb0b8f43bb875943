//! The example in `docs/regressions.md`, as a user would have it.

#[test]
fn march_reads_as_before() -> anyhow::Result<()> {
    let trace = turnledger_replay::regression::trace("tests/march.jsonl")?;
    assert!(trace.report.ok);
    insta::assert_json_snapshot!(trace.steps);
    Ok(())
}

#[test]
fn the_manual_has_that_very_example() -> anyhow::Result<()> {
    let page = std::fs::read_to_string("../docs/regressions.md")?;
    let example = page.split("```").find_map(|block| block.strip_prefix("rust\n")).expect("the page has an example");
    assert!(include_str!("manual.rs").contains(example));
    Ok(())
}
