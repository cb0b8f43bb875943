//! A Markdown checklist, as Todos.

use std::collections::HashMap;
use std::io::read_to_string;
use std::ops::Range;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use pulldown_cmark::{CodeBlockKind, Event, Options, Parser, Tag, TagEnd};
use turnledger::prelude::TodoId;

use super::shift::digest;
use crate::options;

pub(super) struct Item {
    /// It follows from the text, so an item is the same Todo wherever it moves, and whatever becomes of the Todo.
    pub(super) id: TodoId,
    pub(super) text: String,
}

struct Task {
    is_checked: bool,
    /// Its text, with any details below it but without the tasks within it.
    source: Range<usize>,
    /// The task or heading that it stands under.
    under: String,
}

/// The unchecked items of a file, in order.
pub(super) fn read(path: &Path) -> Result<Vec<Item>> {
    let text = read_to_string(options::input(path)?.0);
    let text = text.with_context(|| format!("cannot read {} as text in UTF-8", path.display()))?;
    let lines: Vec<&str> = text.trim_start_matches('\u{feff}').lines().map(str::trim_end).collect();
    let text = lines.join("\n");
    let tasks = tasks(&text);
    if let Some(line) = stray_box(&text) {
        bail!("line {line} of {} has a box, but is no item of a Markdown list. Begin it with: - [ ]", path.display());
    }
    ensure!(!tasks.is_empty(), "{} has no checklist items, which look like this: - [ ] Mend the lexer", path.display());

    // The same words are one Todo, unless they stand under different tasks or headings.
    let mut places: HashMap<String, Vec<&str>> = HashMap::new();
    let mut items = Vec::new();
    for task in &tasks {
        let source = text[task.source.clone()].trim();
        let words = source.split_whitespace().collect::<Vec<_>>().join(" ");
        let earlier = places.entry(words.clone()).or_default();
        if words.is_empty() || earlier.contains(&task.under.as_str()) {
            continue;
        }
        let id = format!("todo-{}", digest(&format!("{} {words}", earlier.len()))).into();
        let text = if earlier.is_empty() { source.into() } else { format!("{source} (under: {})", task.under) };
        earlier.push(&task.under);
        if !task.is_checked {
            items.push(Item { id, text });
        }
    }
    Ok(items)
}

fn tasks(text: &str) -> Vec<Task> {
    let first_line = |range: Range<usize>| text[range].lines().next().unwrap_or_default().trim_matches(['#', ' ']);
    let mut tasks: Vec<Task> = Vec::new();
    let mut heading = "";
    // The list items that are open, each with its place in `tasks` if it is one.
    let mut open: Vec<(Range<usize>, Option<usize>)> = Vec::new();
    for (event, range) in Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter() {
        match event {
            Event::Start(Tag::Heading { .. }) => heading = first_line(range),
            Event::Start(Tag::Item) => open.push((range, None)),
            Event::End(TagEnd::Item) => _ = open.pop(),
            Event::TaskListMarker(is_checked) => {
                let Some(((item, place), outer)) = open.split_last_mut() else { continue };
                let mut under = heading;
                if let Some(parent) = outer.iter().rev().find_map(|(_, place)| *place) {
                    let source = &mut tasks[parent].source;
                    source.end = source.end.min(item.start);
                    under = first_line(source.clone());
                }
                *place = Some(tasks.len());
                tasks.push(Task { is_checked, source: range.end..item.end, under: under.into() });
            }
            _ => {}
        }
    }
    tasks
}

/// The number of a line that a person would take for an unchecked item, and Markdown does not. It must not go undone.
fn stray_box(text: &str) -> Option<usize> {
    let is_accounted_for = |event: &Event<'_>| {
        matches!(
            event,
            Event::TaskListMarker(_) | Event::Start(Tag::CodeBlock(CodeBlockKind::Fenced(_)) | Tag::HtmlBlock)
        )
    };
    let events = Parser::new_ext(text, Options::ENABLE_TASKLISTS).into_offset_iter();
    let mut known = events.filter(|(event, _)| is_accounted_for(event)).map(|(_, range)| range).peekable();
    let mut end = 0;
    for (line, number) in text.split_inclusive('\n').zip(1..) {
        let start = end;
        end += line.len();
        while known.next_if(|range| range.end <= start).is_some() {}
        let rest =
            line.trim_start_matches(|it: char| it.is_whitespace() || it.is_ascii_digit() || "-*+.)•–".contains(it));
        let is_box = rest.strip_prefix('[').and_then(|rest| rest.trim_start().strip_prefix(']'));
        if is_box.is_some_and(|words| !words.trim().is_empty()) && known.peek().is_none_or(|range| range.start >= end) {
            return Some(number);
        }
    }
    None
}
