//! One version of one key, as bytes: key length (4) | value length (4) | version (8) | key | value

const HEADER_BYTES: usize = 16;

#[derive(Clone, Copy)]
pub(super) struct Entry<'a> {
    pub(super) key: &'a [u8],
    pub(super) version: u64,
    pub(super) value: &'a [u8],
}

impl<'a> Entry<'a> {
    /// Reads the entry at the start of `bytes`.
    pub(super) fn parse(bytes: &'a [u8]) -> Option<Self> {
        let (key_bytes, rest) = bytes.split_first_chunk()?;
        let (value_bytes, rest) = rest.split_first_chunk()?;
        let (version, rest) = rest.split_first_chunk()?;
        let (key, rest) = rest.split_at_checked(u32::from_le_bytes(*key_bytes) as usize)?;
        let value = rest.get(..u32::from_le_bytes(*value_bytes) as usize)?;
        Some(Self { key, version: u64::from_le_bytes(*version), value })
    }

    pub(super) fn write(&self, bytes: &mut Vec<u8>) {
        let lengths = [self.key.len(), self.value.len()].map(|length| (length as u32).to_le_bytes());
        bytes.reserve(self.bytes());
        bytes.extend_from_slice(lengths.as_flattened());
        bytes.extend_from_slice(&self.version.to_le_bytes());
        bytes.extend_from_slice(self.key);
        bytes.extend_from_slice(self.value);
    }

    pub(super) fn is_under(&self, prefix: &[u8]) -> bool {
        // Comparing with an empty slice, whose address is not mapped, takes some processors a hundred times as long.
        prefix.is_empty() || self.key.starts_with(prefix)
    }

    pub(super) fn bytes(&self) -> usize {
        HEADER_BYTES + self.key.len() + self.value.len()
    }
}
