use std::io::{self, Cursor};
use std::sync::mpsc;

use super::*;

/// Gives at most `size` bytes at a time.
struct Trickle {
    bytes: Cursor<Vec<u8>>,
    size: usize,
}

impl Read for Trickle {
    fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
        let size = self.size.min(space.len());
        self.bytes.read(&mut space[..size])
    }
}

fn input(bytes: &[u8], size: usize) -> Input {
    Input::new(Box::new(Trickle { bytes: Cursor::new(bytes.to_vec()), size }), Stop::default())
}

fn utf16(text: &str, order: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(order).collect()
}

/// The message that ends a series of reads, which must not depend on where the chunks are cut.
fn complaint<T>(bytes: &[u8], read: fn(&mut Input) -> Result<T, InputError>) -> String {
    let messages = [1, 3, usize::MAX].map(|size| {
        let mut input = input(bytes, size);
        std::iter::repeat_with(|| read(&mut input)).find_map(Result::err).unwrap()
    });
    assert!(messages.iter().all(|message| *message == messages[0]), "{messages:?}");
    let InputError::Invalid(message) = &messages[0] else { panic!("nothing raised the flag") };
    message.clone()
}

#[test]
fn encodings_blanks_and_chunk_borders_make_no_difference() {
    let mut random = fastrand::Rng::with_seed(1);
    let blanks =
        [" ", "\t", "\n", "\r\n", "\r", "  \n\n", "\x0b", "\x0c", "\u{a0}", "\u{3000}", "\u{2009}", "\u{feff}"];
    for round in 0..90 {
        let mut cases = vec![(i64::MIN, "a"), (i64::MAX, "石子")];
        cases.extend((0..6).map(|_| (random.i64(..) >> random.u32(..64), "é🎲\u{fffd}")));
        let mut text = String::from(if round % 4 == 0 { "" } else { "\u{feff}" });
        for (number, word) in &cases {
            let number = if random.bool() { format!("{number:+022}") } else { number.to_string() };
            text.extend([random.choice(blanks).unwrap(), &number, random.choice(blanks).unwrap(), word]);
        }
        text += random.choice(["", "\n", "\x1a", "\r\n\x1a\x1a\r\n"]).unwrap();
        let bytes = match round % 4 {
            0 | 1 => text.into_bytes(),
            2 => utf16(&text, u16::to_le_bytes),
            _ => utf16(&text, u16::to_be_bytes),
        };
        let mut input = input(&bytes, [1, 7, usize::MAX][round % 3]);
        for (number, word) in cases {
            assert!(round % 5 > 0 || input.at_end() == Ok(false));
            assert_eq!((input.read_int(), input.read_word()), (Ok(number), Ok(word.into())));
        }
        assert_eq!(input.at_end(), Ok(true));
    }
}

#[test]
fn a_long_input_is_read_in_order() {
    let text: String = (-100_000..100_000).map(|number| format!("{number}\r\n")).collect();
    let mut input = input(text.as_bytes(), usize::MAX);
    assert!((-100_000..100_000).all(|number| input.read_int() == Ok(number)));
    assert!(matches!(input.read_int(), Err(InputError::Invalid(message)) if message.contains("line 200000 ")));
}

#[test]
fn a_bad_int_is_named_with_its_line() {
    let faults = [
        ("12abc", "`12abc`"),
        ("-", "`-`"),
        ("+-5", "`+-5`"),
        ("1.5", "decimal point"),
        ("1,000", "separators"),
        ("1e5", "exponent"),
        // The first two fit in 64 bits without a sign, so the message must give the range and not a width.
        ("9223372036854775808", "above the largest int, 9223372036854775807"),
        ("+18446744073709551615", "above the largest int, 9223372036854775807"),
        ("18446744073709551617", "above the largest int, 9223372036854775807"),
        ("-9223372036854775809", "below the least int, -9223372036854775808"),
        ("１２", "full-width digit (U+FF11) in place of `1`"),
        ("\u{2212}5", "minus sign (U+2212)"),
        ("1\x1b[2J", "`1\\u{1b}[2J`"),
        ("1\x1a2", "Ctrl-Z"),
        ("\x1a\n2", "Ctrl-Z"),
    ];
    for (token, expected) in faults {
        for end in ["\n", "\r\n", "\r", "\u{2028}"] {
            let message = complaint(format!("1{end}{end}2 {end}{token}{end}").as_bytes(), Input::read_int);
            assert!(message.starts_with("line 4 of the input: expected an int, found "), "{message}");
            assert!(message.contains(expected), "{message}");
        }
    }
    assert!(complaint(b"1\r2\n3\r \nx", Input::read_int).starts_with("line 5 "));
}

#[test]
fn input_that_runs_out_says_where() {
    let expected = "after line 2 of the input: expected an int, found the end of the input";
    assert_eq!(complaint(b"3\n1 2\n\n", Input::read_int), expected);
    assert_eq!(complaint(b"", Input::read_word), "line 1 of the input: expected a word, but the input is empty");
}

#[test]
fn a_faulty_encoding_is_never_read_as_a_token() {
    let faults = [
        (utf16("12 3", u16::to_le_bytes), "without a byte order mark"),
        (utf16("\n12 3", u16::to_be_bytes), "without a byte order mark"),
        (b"\xff\xfe1\x002".to_vec(), "not valid UTF-16LE"),
        (b"\xff\xfe1\0\x3d\xd8 \0".to_vec(), "after `1` that are not valid UTF-16LE"),
        (b"1\ncaf\xe9 2".to_vec(), "after `caf` that are not valid UTF-8"),
        (b"1\xe2\x80".to_vec(), "after `1` that"),
        (b"\xff".to_vec(), "found bytes that"),
    ];
    for (bytes, expected) in faults {
        let message = complaint(&bytes, Input::read_word);
        assert!(message.contains(expected), "{message}");
        assert!(!complaint(&bytes, Input::read_int).contains("the end of the input"));
    }
}

#[test]
fn a_replacement_character_is_a_fault_only_where_bytes_were_lost() {
    for size in [1, usize::MAX] {
        let mut input = input(b"\xef\xbf\xbd 7 \xe9", size);
        assert_eq!((input.read_word(), input.read_int()), (Ok("\u{fffd}".into()), Ok(7)));
        assert!(input.read_word().is_err());
    }
}

#[test]
fn a_read_waits_only_for_its_token_and_survives_being_stopped() {
    /// Gives what has been sent. When there is nothing, the user loses patience.
    struct Typed(mpsc::Receiver<&'static [u8]>, Stop);
    impl Read for Typed {
        fn read(&mut self, space: &mut [u8]) -> io::Result<usize> {
            let Ok(mut bytes) = self.0.try_recv() else {
                self.1.raise(Stopped::Interrupted);
                return Err(io::ErrorKind::Interrupted.into());
            };
            bytes.read(space)
        }
    }
    let ((sender, typed), stop) = (mpsc::channel::<&[u8]>(), Stop::default());
    let mut input = Input::new(Box::new(Typed(typed, stop.clone())), stop.clone());
    sender.send(b"7\r").unwrap();
    assert_eq!(input.read_int(), Ok(7));

    sender.send(b"\n12").unwrap();
    assert_eq!(input.at_end(), Ok(false));
    assert_eq!(input.read_int(), Err(InputError::Stopped(Stopped::Interrupted)));
    stop.clear();
    sender.send(b"34\n").unwrap();
    assert_eq!(input.read_int(), Ok(1234));
}

#[test]
fn an_endless_token_ends() {
    let stop = Stop::default();
    stop.set_memory_limit(1);
    let endless = || Input::new(Box::new(io::repeat(b'1')), stop.clone());
    assert!(matches!(endless().read_int(), Err(InputError::Invalid(message)) if message.len() < 200));
    assert_eq!(endless().read_word(), Err(InputError::Stopped(Stopped::Memory)));
}

#[test]
fn a_failed_read_is_not_the_end() {
    struct Broken;
    impl Read for Broken {
        fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
            Err(io::Error::other("bad disk"))
        }
    }
    let mut input = Input::new(Box::new(b"\n12".chain(Broken)), Stop::default());
    for _ in 0..2 {
        assert_eq!(input.read_int(), Err(InputError::Invalid("line 2 of the input cannot be read: bad disk".into())));
    }
}
