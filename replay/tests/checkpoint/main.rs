//! Checkpoints and proofs: what they accept, what they refuse, and that another implementation agrees.

mod under_go;

use serde_json::json;
use sha2::{Digest, Sha256};
use signed_note::{Note, StandardSigner};
use turnledger_replay::checkpoint::{
    Checkpoint, CheckpointError, InclusionProof, KeyPair, SigningKey, TreeBuilder, VerifyingKey,
};

const LEDGER: &str = "5f0c";

fn record_hash(seq: u64) -> [u8; 32] {
    Sha256::digest(seq.to_be_bytes()).into()
}

fn tree(size: u64, proving: u64) -> TreeBuilder {
    let mut tree = TreeBuilder::proving(proving);
    for seq in 1..=size {
        tree.push(&record_hash(seq));
    }
    tree
}

fn checkpoint(size: u64) -> Checkpoint {
    Checkpoint::new(LEDGER, &tree(size, 0)).unwrap()
}

fn keys() -> (SigningKey, VerifyingKey) {
    let pair = KeyPair::generate("example.com/audit").unwrap();
    (format!("{}\r\n", pair.signing).parse().unwrap(), format!("{}\n", pair.verifying).parse().unwrap())
}

/// RFC 6962's definition of the root, with no streaming.
fn defined_root(leaves: &[[u8; 32]]) -> [u8; 32] {
    let preimage = match leaves {
        [] => Vec::new(),
        [leaf] => [&[0][..], leaf].concat(),
        _ => {
            let (left, right) = leaves.split_at(leaves.len().next_power_of_two() / 2);
            [&[1][..], &defined_root(left), &defined_root(right)].concat()
        }
    };
    Sha256::digest(preimage).into()
}

#[test]
fn the_streamed_root_is_the_defined_one() {
    for size in 0..=70 {
        let leaves: Vec<_> = (1..=size).map(record_hash).collect();
        assert_eq!(tree(size, 0).root(), defined_root(&leaves), "size {size}");
    }
}

#[test]
fn a_proof_fits_its_record_and_no_other() {
    for size in 1..=33 {
        let checkpoint = checkpoint(size);
        for seq in 1..=size {
            let proof = tree(size, seq).proof().unwrap();
            assert_eq!(proof.check(&record_hash(seq), &checkpoint), Ok(()), "{seq} of {size}");
            assert_eq!(proof.check(&record_hash(seq + 1), &checkpoint), Err(CheckpointError::BadProof { seq }));
        }
    }
}

#[test]
fn only_a_record_in_the_tree_has_a_proof() {
    for (seq, size) in [(0, 3), (4, 3), (1, 0)] {
        assert_eq!(tree(size, seq).proof(), Err(CheckpointError::SeqOutOfRange { seq, size }));
    }
}

#[test]
fn a_proof_survives_json_but_no_edit() {
    let check_with = |key: &str, value| {
        let mut proof = json!(tree(7, 3).proof().unwrap());
        proof[key] = value;
        serde_json::from_str::<InclusionProof>(&proof.to_string()).unwrap().check(&record_hash(3), &checkpoint(7))
    };
    assert_eq!(check_with("seq", json!(3)), Ok(()));
    assert_eq!(check_with("seq", json!(4)), Err(CheckpointError::BadProof { seq: 4 }));
    assert_eq!(check_with("seq", json!(0)), Err(CheckpointError::SeqOutOfRange { seq: 0, size: 7 }));
    assert_eq!(check_with("size", json!(8)), Err(CheckpointError::SizeMismatch { signed: 7, found: 8 }));
    assert_eq!(check_with("path", json!([])), Err(CheckpointError::BadProof { seq: 3 }));
    assert!(serde_json::from_str::<InclusionProof>(r#"{"seq":1,"size":2,"path":["AAAA"]}"#).is_err());
}

#[test]
fn a_checkpoint_shows_a_cut_a_rewrite_and_another_ledger() {
    let checkpoint = checkpoint(5);
    let mut rewritten = tree(4, 0);
    rewritten.push(&[0; 32]);
    assert_eq!(checkpoint.check(LEDGER, &tree(5, 0)), Ok(()));
    assert_eq!(checkpoint.check(LEDGER, &tree(4, 0)), Err(CheckpointError::SizeMismatch { signed: 5, found: 4 }));
    assert_eq!(checkpoint.check(LEDGER, &rewritten), Err(CheckpointError::RootMismatch { size: 5 }));
    assert!(matches!(checkpoint.check("other", &tree(5, 0)), Err(CheckpointError::OtherLedger { .. })));
}

#[test]
fn a_note_opens_only_unchanged_and_under_its_key() {
    let (signing, verifying) = keys();
    let note = checkpoint(5).sign(&signing).unwrap();
    assert!(note.starts_with("turnledger/5f0c\n5\n"), "{note}");
    assert_eq!(Checkpoint::open(&note, &verifying), Ok(checkpoint(5)));
    assert_eq!(Checkpoint::open(&note, &keys().1), Err(CheckpointError::NotSignedByKey));
    assert_eq!(Checkpoint::open(&note.replace("\n5\n", "\n4\n"), &verifying), Err(CheckpointError::BadSignature));
    assert_eq!(Checkpoint::open(note.split("\n\n").next().unwrap(), &verifying), Err(CheckpointError::MalformedNote));
    for saved in [note.trim_end().into(), format!("\u{feff}{}\r\n", note.replace('\n', "\r\n"))] {
        assert_eq!(Checkpoint::open(&saved, &verifying), Ok(checkpoint(5)));
    }
}

#[test]
fn a_witness_signature_is_ignored() {
    let (signing, verifying) = keys();
    let witnessed = checkpoint(5).sign(&keys().0).unwrap();
    let note = checkpoint(5).sign(&signing).unwrap() + witnessed.split_once("\n\n").unwrap().1;
    assert_eq!(Checkpoint::open(&note, &verifying), Ok(checkpoint(5)));
}

#[test]
fn signed_text_must_follow_the_checkpoint_format() {
    let pair = KeyPair::generate("example.com/audit").unwrap();
    let open = |text: String| {
        let mut note = Note::new(text.as_bytes(), &[]).unwrap();
        note.add_sigs(&[&StandardSigner::new(&pair.signing).unwrap()]).unwrap();
        Checkpoint::open(str::from_utf8(&note.to_bytes()).unwrap(), &pair.verifying.parse().unwrap())
    };
    let root = "A".repeat(43) + "=";
    assert_eq!(open(format!("log\n5\n{root}\nan extension\n")).map(|checkpoint| checkpoint.size()), Ok(5));
    for text in [format!("log\n05\n{root}\n"), "log\n5\nAAAA\n".into(), "log\n5\n".into()] {
        assert_eq!(open(text.clone()), Err(CheckpointError::MalformedCheckpoint), "{text}");
    }
}

#[test]
fn names_and_keys_are_checked() {
    for name in ["", "a b", "a+b", "a\nb", "a\u{1}"] {
        assert_eq!(KeyPair::generate(name).unwrap_err(), CheckpointError::InvalidKeyName);
        assert_eq!(Checkpoint::new(name, &TreeBuilder::new()), Err(CheckpointError::InvalidLedgerId));
    }
    let pair = KeyPair::generate("audit").unwrap();
    assert_eq!(pair.verifying.parse::<SigningKey>().unwrap_err(), CheckpointError::MalformedSigningKey);
    assert_eq!(pair.signing.parse::<VerifyingKey>().unwrap_err(), CheckpointError::MalformedVerifyingKey);
}

#[test]
fn debug_output_holds_no_secret() {
    let pair = KeyPair::generate("audit").unwrap();
    let secret = pair.signing.splitn(5, '+').last().unwrap();
    assert!(!format!("{pair:?} {:?}", pair.signing.parse::<SigningKey>()).contains(secret));
}
