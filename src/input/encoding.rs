//! Turns input into UTF-8, wherever its chunks are cut. It is UTF-16 if it starts with that byte order mark.
//!
//! UTF-8 passes unchecked. Faulty UTF-16 becomes faulty UTF-8, so that it is reported when its token is read.

/// A byte that UTF-8 never uses.
const FAULT: u8 = 0xff;

#[derive(Default)]
pub struct Decoder {
    encoding: Encoding,
    /// The start of a byte order mark, or of a UTF-16 character.
    pending: Vec<u8>,
}

#[derive(Clone, Copy, Default)]
enum Encoding {
    #[default]
    Undecided,
    Utf8,
    /// With the reading of two bytes as a code unit.
    Utf16(fn([u8; 2]) -> u16),
}

impl Decoder {
    pub fn decode(&mut self, chunk: &[u8], text: &mut Vec<u8>) {
        if let Encoding::Utf8 = self.encoding {
            return text.extend_from_slice(chunk);
        }
        self.pending.extend_from_slice(chunk);
        if let Encoding::Undecided = self.encoding {
            self.encoding = match self.pending[..] {
                [] | [0xff] | [0xfe] => return,
                [0xff, 0xfe, ..] => Encoding::Utf16(u16::from_le_bytes),
                [0xfe, 0xff, ..] => Encoding::Utf16(u16::from_be_bytes),
                _ => Encoding::Utf8,
            };
        }
        let Encoding::Utf16(unit) = self.encoding else {
            return text.append(&mut self.pending);
        };
        let (mut pairs, _) = self.pending.as_chunks::<2>();
        // A high surrogate waits for its other half.
        if let [whole @ .., last] = pairs
            && (0xd800..0xdc00).contains(&unit(*last))
        {
            pairs = whole;
        }
        for character in char::decode_utf16(pairs.iter().map(|&pair| unit(pair))) {
            match character {
                Ok(character) => text.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes()),
                Err(_) => text.push(FAULT),
            }
        }
        self.pending.drain(..2 * pairs.len());
    }

    /// Marks the end of the input, where anything still pending is a fault.
    pub fn finish(&mut self, text: &mut Vec<u8>) {
        if self.is_utf16() && !self.pending.is_empty() {
            self.pending = vec![FAULT];
        }
        text.append(&mut self.pending);
    }

    pub fn is_utf16(&self) -> bool {
        matches!(self.encoding, Encoding::Utf16(_))
    }
}
