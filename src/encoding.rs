//! Turns the bytes of sources and of input into text.
//!
//! They are UTF-8, or UTF-16 after its byte order mark, as the Encoding Standard decodes them. Nothing is guessed.

use encoding_rs::{DecoderResult, UTF_8};

/// The character with which DOS marks the end of a text file.
pub const CTRL_Z: char = '\x1a';

/// Decodes one stream, wherever its chunks are cut.
pub struct Decoder {
    decoder: encoding_rs::Decoder,
    /// Text passes through here, since the library may touch all the spare room of a string in each call.
    window: String,
    last_byte: u8,
}

impl Decoder {
    pub fn new() -> Decoder {
        Decoder { decoder: UTF_8.new_decoder(), window: " ".repeat(4096), last_byte: 0 }
    }

    /// Appends the text of a chunk. Malformed bytes become U+FFFD, and the result is where the first of those is in
    /// `text`, which tells it from one that was written on purpose.
    pub fn decode(&mut self, mut chunk: &[u8], is_last: bool, text: &mut String) -> Option<usize> {
        self.last_byte = chunk.last().copied().unwrap_or(self.last_byte);
        let mut first_loss = None;
        loop {
            let (result, read, written) =
                self.decoder.decode_to_str_without_replacement(chunk, &mut self.window, is_last);
            text.push_str(&self.window[..written]);
            chunk = &chunk[read..];
            match result {
                DecoderResult::InputEmpty => return first_loss,
                DecoderResult::OutputFull => {}
                // DOS appends its mark as one byte, which is half of a character in UTF-16.
                DecoderResult::Malformed(1, 0) if is_last && self.is_cut_by_ctrl_z() && chunk.is_empty() => {
                    text.push(CTRL_Z);
                }
                DecoderResult::Malformed(..) => {
                    first_loss.get_or_insert(text.len());
                    text.push(char::REPLACEMENT_CHARACTER);
                }
            }
        }
    }

    /// Marks the end of a line. Files may have been joined there, so after UTF-8 a byte order mark counts again.
    pub fn end_line(&mut self) {
        if self.decoder.encoding() == UTF_8 {
            self.decoder = UTF_8.new_decoder();
        }
    }

    fn is_cut_by_ctrl_z(&self) -> bool {
        self.decoder.encoding() != UTF_8 && char::from(self.last_byte) == CTRL_Z
    }

    /// The name of the encoding, once the start of the stream has settled it.
    pub fn encoding(&self) -> &'static str {
        self.decoder.encoding().name()
    }
}
