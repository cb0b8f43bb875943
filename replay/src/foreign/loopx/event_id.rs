//! Computes an event's id again: SHA-256 over the event as Python's `json.dumps(sort_keys=True)` writes it.
//!
//! That is not the text of the line, which includes the id and leaves non-ASCII characters unescaped.
//! Numbers are copied as written: Python wrote them, so they are already in its spelling.

use std::collections::BTreeMap;

use serde_json::value::RawValue;
use sha2::{Digest, Sha256};

use crate::foreign::lines::Unreadable;
use crate::foreign::observations::{Observations, Place};

const ID_BYTES: usize = 8;
const DEPTH_LIMIT: usize = 64;

type Object<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn check(
    event: &str,
    stated: Option<&str>,
    place: Place<'_>,
    observations: &mut Observations,
) -> Result<(), Unreadable> {
    let computed = compute(event)?;
    if stated != Some(&computed) {
        let message = format!("the event's id is {}, but its content gives {computed}", stated.unwrap_or("missing"));
        observations.fault("event_id_mismatch", place, message);
    }
    Ok(())
}

fn compute(event: &str) -> Result<String, Unreadable> {
    let mut fields: Object = serde_json::from_str(event)?;
    fields.remove("event_id");
    let mut dump = String::with_capacity(event.len());
    dump_object(&fields, 0, &mut dump)?;
    Ok(Sha256::digest(dump).iter().take(ID_BYTES).map(|byte| format!("{byte:02x}")).collect())
}

fn dump_value(value: &RawValue, depth: usize, dump: &mut String) -> Result<(), Unreadable> {
    if depth > DEPTH_LIMIT {
        return Err(Unreadable::WrongShape(format!("it is nested more than {DEPTH_LIMIT} deep")));
    }
    let text = value.get();
    match text.as_bytes().first() {
        Some(b'{') => dump_object(&serde_json::from_str(text)?, depth, dump)?,
        Some(b'[') => dump_array(&serde_json::from_str::<Vec<_>>(text)?, depth, dump)?,
        Some(b'"') => dump_string(&serde_json::from_str::<String>(text)?, dump),
        _ => dump.push_str(text),
    }
    Ok(())
}

fn dump_object(fields: &Object<'_>, depth: usize, dump: &mut String) -> Result<(), Unreadable> {
    dump.push('{');
    for (position, (key, value)) in fields.iter().enumerate() {
        dump.push_str(if position == 0 { "" } else { ", " });
        dump_string(key, dump);
        dump.push_str(": ");
        dump_value(value, depth + 1, dump)?;
    }
    dump.push('}');
    Ok(())
}

fn dump_array(items: &[&RawValue], depth: usize, dump: &mut String) -> Result<(), Unreadable> {
    dump.push('[');
    for (position, item) in items.iter().enumerate() {
        dump.push_str(if position == 0 { "" } else { ", " });
        dump_value(item, depth + 1, dump)?;
    }
    dump.push(']');
    Ok(())
}

fn dump_string(text: &str, dump: &mut String) {
    dump.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' | '\n' | '\r' | '\t' => dump.extend(character.escape_default()),
            '\u{8}' => dump.push_str("\\b"),
            '\u{c}' => dump.push_str("\\f"),
            ' '..='~' => dump.push(character),
            _ => dump.extend(character.encode_utf16(&mut [0; 2]).iter().map(|unit| format!("\\u{unit:04x}"))),
        }
    }
    dump.push('"');
}
