//! The tagged fields of one value, which are stored apart from those that have a place.
//!
//! Each struct and refusal in a value is a *group*. Groups are numbered from 0, each as its placed fields end, so a
//! tagged field is named by its group's number and its tag. The block of them stands in front of the value, where a
//! decoder has it at hand when it comes to each group, and needs no second pass.

use bincode::de::{Decoder, read::Reader};
use bincode::enc::Encoder;
use bincode::error::{DecodeError, EncodeError};
use bincode::{Decode, Encode};
use smallvec::SmallVec;

/// Says that a block comes first. No number begins with this byte, so no record of format 1 does.
pub(super) const MARK: u8 = 0xFF;

pub(super) type FieldBytes = SmallVec<[u8; 32]>;

#[derive(Debug)]
struct TaggedField {
    group: u32,
    tag: u32,
    bytes: FieldBytes,
}

#[derive(Debug, Default)]
pub(super) struct Block {
    /// A decoder has them last first, so that it takes each from near the end.
    fields: Vec<TaggedField>,
    groups: u32,
}

impl Block {
    #[inline]
    pub(super) fn next_group(&mut self) -> u32 {
        self.groups = self.groups.wrapping_add(1);
        self.groups.wrapping_sub(1)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.fields.is_empty()
    }

    #[inline]
    pub(super) fn clear(&mut self) {
        self.fields.clear();
        self.groups = 0;
    }

    pub(super) fn add(&mut self, group: u32, tag: u32, bytes: FieldBytes) {
        self.fields.push(TaggedField { group, tag, bytes });
    }

    #[inline]
    pub(super) fn take(&mut self, group: u32, tag: u32) -> Option<FieldBytes> {
        let (index, _) = self.left_of(group).find(|(_, field)| field.tag == tag)?;
        Some(self.fields.remove(index).bytes)
    }

    /// The tag of a field of this group that has not been taken.
    #[inline]
    pub(super) fn left_over(&self, group: u32) -> Option<u32> {
        self.left_of(group).next().map(|(_, field)| field.tag)
    }

    /// Only the groups that enclose this one can still have fields before its own.
    #[inline]
    fn left_of(&self, group: u32) -> impl Iterator<Item = (usize, &TaggedField)> {
        let so_far = self.fields.iter().enumerate().rev().take_while(move |(_, field)| field.group <= group);
        so_far.filter(move |(_, field)| field.group == group)
    }

    pub(super) fn write(&mut self, encoder: &mut impl Encoder) -> Result<(), EncodeError> {
        self.fields.sort_unstable_by_key(|field| (field.group, field.tag));
        (MARK, self.fields.len()).encode(encoder)?;
        for TaggedField { group, tag, bytes } in &self.fields {
            (group, tag, bytes.as_slice()).encode(encoder)?;
        }
        Ok(())
    }

    pub(super) fn read(decoder: &mut impl Decoder) -> Result<Self, DecodeError> {
        let mut block = Self::default();
        let (_mark, count): (u8, usize) = Decode::decode(decoder)?;
        for _ in 0..count {
            let (group, tag, length): (u32, u32, usize) = Decode::decode(decoder)?;
            if block.fields.last().is_some_and(|last| (last.group, last.tag) >= (group, tag)) {
                return Err(DecodeError::Other("tagged fields out of order"));
            }
            let bytes = decoder.reader().peek_read(length).ok_or(DecodeError::UnexpectedEnd { additional: length })?;
            block.add(group, tag, FieldBytes::from_slice(bytes));
            decoder.reader().consume(length);
        }
        block.fields.reverse();
        Ok(block)
    }
}
