use turnledger_macros::stored;

use super::{CONFIG, Undecodable, decode, decode_next, encode, encode_into};
use crate::values::Text;

#[test]
fn a_long_text_is_stored_once() {
    let texts = vec![Text::from("x".repeat(1000)); 3];
    let bytes = encode(&texts);
    assert_eq!(bytes.len(), 1 + 3 + 1000 + 1 + 1);
    assert_eq!(decode::<Vec<Text>>(&bytes).unwrap(), texts);
    assert_eq!(encode(&texts), bytes, "one value must not refer to another's strings");
}

#[test]
fn any_number_of_different_strings_are_each_stored_once() {
    let once: Vec<Text> = (10..50).map(|number| number.to_string().into()).collect();
    let twice = [once.clone(), once.clone()].concat();
    assert_eq!(encode(&twice).len(), encode(&once).len() + once.len());
    assert_eq!(decode::<Vec<Text>>(&encode(&twice)).unwrap(), twice);
}

#[test]
fn a_callers_own_use_of_bincode_changes_no_encoding() {
    let texts = [Text::from("a"), Text::from("b"), Text::from("a")];
    let (ours, theirs) = (encode(&texts), bincode::encode_to_vec(&texts, CONFIG).unwrap());
    assert_eq!((encode(&texts), bincode::encode_to_vec(&texts, CONFIG).unwrap()), (ours, theirs.clone()));
    assert_eq!(decode::<[Text; 3]>(&theirs).unwrap(), texts);
}

#[test]
fn trailing_bytes_and_dangling_repeats_are_errors() {
    assert!(decode::<u8>(&[1, 2]).is_err());
    assert!(decode::<Text>(&[1]).is_err());
}

/// A struct as it was released.
#[stored]
struct Before {
    name: Text,
}

/// The same struct, after it gained fields.
#[stored]
#[derive(Default)]
struct After {
    #[tag(2)]
    count: u32,
    name: Option<Text>,
    #[tag(1)]
    parts: Option<Vec<Part>>,
}

#[stored]
struct Part {
    name: Text,
    #[tag(1)]
    alias: Option<Text>,
}

fn part(name: &str, alias: Option<&str>) -> Part {
    Part { name: name.into(), alias: alias.map(Text::from) }
}

#[test]
fn an_absent_tagged_field_takes_no_room_in_bytes_or_json() {
    assert_eq!(encode(&part("a", None)), encode(&Before { name: "a".into() }));
    assert_eq!(serde_json::to_string(&After::default()).unwrap(), "{}");
    assert_eq!(serde_json::from_str::<After>("{}").unwrap(), After::default());
}

#[test]
fn each_instance_keeps_its_own_tagged_fields_however_they_nest() {
    let parts = vec![part("a", Some("b")), part("b", None), part("c", Some("a"))];
    let full = After { count: 7, name: Some("c".into()), parts: Some(parts) };
    let values = vec![After::default(), full.clone(), After { count: 1, ..After::default() }, full];
    assert_eq!(decode::<Vec<After>>(&encode(&values)).unwrap(), values);
}

#[test]
fn values_in_a_row_stay_apart_whatever_they_begin_with() {
    let mut bytes = Vec::new();
    encode_into(&[0xFF_u8; 2], &mut bytes);
    encode_into(&part("a", Some("b")), &mut bytes);
    encode_into(&part("a", None), &mut bytes);
    let mut rest = &bytes[..];
    assert_eq!(decode_next::<[u8; 2]>(&mut rest).unwrap(), [0xFF; 2]);
    assert_eq!(decode_next::<Part>(&mut rest).unwrap(), part("a", Some("b")));
    assert_eq!(decode::<Part>(rest).unwrap(), part("a", None));
}

#[test]
fn an_unknown_tag_or_variant_is_newer_and_other_bad_bytes_are_not() {
    let newer = encode(&vec![part("a", Some("b")), part("b", None)]);
    assert!(matches!(decode::<Vec<Before>>(&newer), Err(Undecodable::Newer(_))));
    assert!(matches!(decode::<crate::refusal::Refusal>(&[250]), Err(Undecodable::Newer(_))));
    assert!(matches!(decode::<crate::record::Clock>(&[9]), Err(Undecodable::Newer(_))));
    assert!(matches!(decode::<Option<u8>>(&[2]), Err(Undecodable::Malformed(_))));
    for length in 0..newer.len() {
        assert!(matches!(decode::<Vec<Part>>(&newer[..length]), Err(Undecodable::Malformed(_))));
    }
}

#[test]
fn a_callers_own_use_of_bincode_fails_rather_than_drop_a_field() {
    assert!(bincode::encode_to_vec(part("a", Some("b")), CONFIG).is_err());
}
