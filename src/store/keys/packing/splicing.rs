//! Makes the key of an edited list from the key of the original, whose packed items are shifted into place whole.
//!
//! That gives the list's one true key only if its items would get the same coding and width by themselves. Where they might
//! not, the list is built.

use super::{
    Coding, HEADER_BITS, INLINE, INLINE_BITS, LONGEST, SMALL, WIDEST_INLINE, inline_key, is_packed, width_of, zigzag,
};
use crate::ir::{ShapeId, Word};
use crate::limits::Stopped;
use crate::store::keys::LONGEST_NESTED;
use crate::store::lists::{SHORT, copy_words, sort_by_insertion};
use crate::store::{Lists, Object};

/// A list, the first of its words and their number. In the list zero it is the second word itself, once or not at all.
type Piece = [Word; 3];

/// The widest items that are spliced.
const WIDEST: u32 = 32;

/// For each width, the bits of a word that hold items, and the lowest bit of each item.
const FIELDS: [(u32, u64); WIDEST as usize + 1] = {
    let (mut all, mut width) = ([(0, 0); WIDEST as usize + 1], 1);
    while width <= WIDEST {
        let bits = 64 / width * width;
        all[width as usize] = (bits, lowest(bits) / lowest(width));
        width += 1;
    }
    all
};

/// For no more than 64 bits.
#[inline(always)]
const fn lowest(bits: u32) -> u64 {
    ((1u128 << bits) - 1) as u64
}

/// Packed items as they are added. With `IS_SHORT` all fit in one word.
struct Writer<'a, const IS_SHORT: bool> {
    words: &'a mut [Word],
    count: usize,
    /// The word that is being filled, the bits of it that are, and those that can be.
    last: u64,
    filled: u32,
    room: u32,
    /// The union of the items in each field.
    all: u64,
}

impl<const IS_SHORT: bool> Writer<'_, IS_SHORT> {
    #[inline(always)]
    fn push(&mut self, items: u64, bits: u32) {
        (self.last, self.all) = (self.last | items << self.filled, self.all | items);
        self.filled += bits;
        if !IS_SHORT && self.filled >= self.room {
            self.words[self.count] = (self.last & lowest(self.room)) as Word;
            (self.count, self.filled) = (self.count + 1, self.filled - self.room);
            self.last = items.unbounded_shr(bits - self.filled);
        }
    }

    /// Adds some of the bits of packed words.
    #[inline(always)]
    fn copy(&mut self, words: &[Word], from: u32, mut bits: u32) {
        if IS_SHORT {
            return self.push(words[0] as u64 >> from & ((1 << bits) - 1), bits);
        }
        let (mut index, mut shift) =
            if from < self.room { (0, from) } else { ((from / self.room) as usize, from % self.room) };
        while bits > 0 {
            let taken = bits.min(self.room - shift);
            self.push(words[index] as u64 >> shift & u64::MAX >> (64 - taken), taken);
            (index, shift, bits) = (index + 1, 0, bits - taken);
        }
    }
}

macro_rules! sort_of_fields {
    ($name:ident, $word:ty) => {
        /// Sorts the fields of this width in so many of the lowest bits, which are not all. `ones` has the lowest bit of
        /// each. It takes a few steps for each field that is out of order.
        #[inline(always)]
        fn $name(mut fields: $word, ones: $word, width: u32, bits: u32) -> $word {
            let (tops, below) = (ones << (width - 1), |bit: u32| (1 << bit) - 1);
            // The top bit of each field that is less in `a` than in `b`.
            let less = |a: $word, b: $word| (!a & b | !(a ^ b) & !(a | tops).wrapping_sub(b & !tops)) & tops;
            loop {
                let falls = less(fields >> width, fields) & below(bits) >> width;
                if falls == 0 {
                    return fields;
                }
                let from = falls.trailing_zeros() + 1;
                let item = fields >> from & below(width);
                let to = less(item * ones, fields).trailing_zeros() + 1 - width;
                let passed = fields & (below(from) ^ below(to));
                fields = fields & !(below(from + width) ^ below(to)) | passed << width | item << to;
            }
        }
    };
}

sort_of_fields!(sorted, u64);
sort_of_fields!(sorted_pair, u128);

/// The inline key of some packed items, of which one is zero and is to get this code, if their width alone changes.
#[inline(never)]
fn repacked(
    items: u64,
    [length, width]: [u32; 2],
    (index, code): (u32, u64),
    coding: Coding,
    is_nested: bool,
) -> Option<Word> {
    let item = |place: u32| items >> (place * width) & ((1 << width) - 1);
    let all = (0..length).fold(code, |all, place| all | item(place));
    let (width, keeps_coding) =
        (width_of(all), is_nested || coding != Coding::Plain || Coding::of(all as Word, true) == coding);
    (keeps_coding && width < WIDEST_INLINE && length * width <= INLINE_BITS as u32).then_some(())?;
    let others = (0..length).rev().fold(1, |packed, place| packed << width | item(place));
    Some(inline_key(others | code << (index * width), coding, width))
}

impl Lists {
    /// The key of the list that these pieces make. Only items of one number are sorted.
    pub fn key_of_pieces(&mut self, shape: ShapeId, pieces: &[Piece], sorts: bool) -> Result<Word, Stopped> {
        if self.new_extra(shape) == 0 && pieces.iter().map(|[_, _, count]| count).sum::<Word>() <= SHORT as Word {
            return self.key_of_few(pieces, sorts);
        }
        let list = self.empty(shape)?;
        for &[source, first, count] in pieces {
            match source {
                0 if count == 0 => {}
                0 => {
                    self.grow(list, 1)?[0] = first;
                    if self.is_nested(list) {
                        self.retain(first);
                    }
                }
                _ => self.extend(list, source, first as usize..(first + count) as usize)?,
            }
        }
        if sorts {
            self.words_mut(list).sort_unstable();
        }
        let key = self.key_of(list);
        self.release(list);
        key
    }

    /// A few numbers need no list.
    fn key_of_few(&mut self, pieces: &[Piece], sorts: bool) -> Result<Word, Stopped> {
        let (mut words, mut length) = ([0; SHORT + 1], 0);
        for &[source, first, count] in pieces {
            match source {
                0 => words[length] = first,
                _ => copy_words(
                    &mut words[length..][..count as usize],
                    &self.words(source)[first as usize..][..count as usize],
                ),
            }
            length += count as usize;
        }
        if sorts {
            sort_by_insertion(&mut words[..length]);
        }
        self.keys.has_packed = true;
        // The original's format has failed, and so would the likely one.
        self.keys.packer.key_in_general(&words[..length], true, &self.stop)
    }

    /// The same for so many words without building the list, if the key of the original allows that.
    #[inline(always)]
    pub fn spliced_key<const SORTS: bool>(&mut self, pieces: &[Piece], original: Word, count: usize) -> Option<Word> {
        let &Object { key, length, .. } = &self.objects[original as usize];
        if length == 0 || key & INLINE == 0 {
            return self.spliced_words::<SORTS>(pieces, original, count);
        }
        let (coding, width) = self.keys.packer.format(key);
        let bits @ 1..=INLINE_BITS = count * width as usize else {
            return self.spliced_words::<SORTS>(pieces, original, count);
        };
        let (_, items, _) = self.write::<SORTS, true>(pieces, original, (coding, width), &mut [])?;
        Some(inline_key(items | 1 << bits, coding, width))
    }

    /// The same where either key may be too long to be inline.
    #[inline(never)]
    fn spliced_words<const SORTS: bool>(&mut self, pieces: &[Piece], original: Word, count: usize) -> Option<Word> {
        let (&Object { key, length, .. }, is_nested) = (&self.objects[original as usize], self.is_nested(original));
        if length == 0 || !is_packed(key) || count > if is_nested { LONGEST_NESTED } else { LONGEST } {
            return None;
        } else if count == 0 {
            return Some(inline_key(1, Coding::Plain, 1));
        }
        let (coding, width) = self.keys.packer.format(key);
        if width > WIDEST || (SORTS && count * width as usize >= 2 * FIELDS[width as usize].0 as usize) {
            return None;
        }
        let mut scratch = std::mem::take(&mut self.keys.packer.scratch);
        let written = self.write::<SORTS, false>(pieces, original, (coding, width), &mut scratch[1..]);
        self.keys.packer.scratch = scratch;
        let (whole_words, last, filled) = written?;
        let (packer, bits) = (&mut self.keys.packer, count * width as usize);
        if bits <= INLINE_BITS && width < WIDEST_INLINE {
            let first = if whole_words == 0 { last } else { packer.scratch[1] as u64 };
            return Some(inline_key(first | 1 << bits, coding, width));
        }
        packer.scratch[1 + whole_words] = last as Word;
        packer.intern(count, (coding, width), whole_words + usize::from(filled > 0), &self.stop).ok()
    }

    /// The key of a list with another word at an index that it has, if both keys are inline and have one coding.
    #[cfg(any(feature = "jit", test))]
    #[inline(always)]
    pub fn replaced_key(&self, list: Word, index: u32, word: Word) -> Option<Word> {
        let Object { key, length, .. } = self.objects[list as usize];
        self.key_with_word(key, (length as u32, self.is_nested(list)), index, word)
    }

    /// The same for a list of numbers, and for several indices and words in turn. A negative index is passed over.
    #[inline(always)]
    pub fn patched_key(&self, list: Word, patches: &[[Word; 2]]) -> Option<Word> {
        let Object { key, length, .. } = self.objects[list as usize];
        let mut made = patches.iter().filter(|[index, _]| *index >= 0);
        made.try_fold(key, |key, &[index, word]| self.key_with_word(key, (length as u32, false), index as u32, word))
    }

    #[inline(always)]
    fn key_with_word(&self, key: Word, (length, is_nested): (u32, bool), index: u32, word: Word) -> Option<Word> {
        let (coding, width) = (key & INLINE != 0).then(|| self.keys.packer.format(key))?;
        let (code, mask) = (self.code(word, is_nested, coding)?, (1 << width) - 1);
        let others = key as u64 >> HEADER_BITS & !(mask << (index * width));
        let tops = FIELDS[width as usize].1 << (width - 1) & ((1 << (length * width)) - 1);
        let keeps_width = (code <= mask) & ((others | code) & tops != 0);
        if coding != Coding::Plain && Coding::of(word, true) != coding {
            return None;
        } else if keeps_width {
            return Some(inline_key(others | code << (index * width), coding, width));
        }
        repacked(others, [length, width], (index, code), coding, is_nested)
    }

    /// The code of a new item, or one of 16 bits if the alphabet lacks it.
    #[inline(always)]
    fn code(&self, word: Word, is_nested: bool, coding: Coding) -> Option<u64> {
        Some(match coding {
            Coding::Plain if is_nested => self.known_number(word)?.into(),
            Coding::Plain => word as u64,
            Coding::Zigzag => zigzag(word),
            Coding::Alphabet => (*self.keys.packer.codes.get(usize::try_from(word).ok()?)?).into(),
        })
    }

    /// Packs the pieces as the original is packed, if their own key would be. Gives the number of whole words, the last
    /// word, and the bits that are filled in that.
    #[inline(always)]
    fn write<const SORTS: bool, const IS_SHORT: bool>(
        &self,
        pieces: &[Piece],
        original: Word,
        (coding, width): (Coding, u32),
        words: &mut [Word],
    ) -> Option<(usize, u64, u32)> {
        let (key, is_nested) = (self.objects[original as usize].key, self.is_nested(original));
        let (packer, inline) = (&self.keys.packer, [(key as u64 >> HEADER_BITS) as Word]);
        let packed = if IS_SHORT || key & INLINE != 0 { &inline } else { &packer.records[(key >> 2) as usize + 1..] };
        let ((room, ones), fits) = (FIELDS[width as usize], |code: &u64| code >> width == 0);
        let mut writer = Writer::<IS_SHORT> { words, count: 0, last: 0, filled: 0, room, all: 0 };
        for &[list, first, count] in pieces {
            if list == original {
                writer.copy(packed, first as u32 * width, count as u32 * width);
            } else if list != 0 {
                for &word in &self.words(list)[first as usize..][..count as usize] {
                    writer.push(self.code(word, is_nested, coding).filter(fits)?, width);
                }
            } else if count != 0 {
                writer.push(self.code(first, is_nested, coding).filter(fits)?, width);
            }
        }
        let is_large = |&[list, first, count]: &Piece| match list {
            0 => count != 0 && first >= SMALL,
            _ => self.words(list)[first as usize..][..count as usize].iter().any(|&word| word >= SMALL),
        };
        let keeps_coding = match coding {
            Coding::Plain => true,
            Coding::Zigzag => !SORTS && writer.all & ones != 0,
            Coding::Alphabet => !SORTS && pieces.iter().any(is_large),
        };
        (keeps_coding && (width == 1 || writer.all >> (width - 1) & ones != 0)).then_some(())?;
        let last = if !SORTS {
            writer.last
        } else if IS_SHORT || writer.count == 0 {
            sorted(writer.last, ones, width, writer.filled)
        } else {
            let pair = |low: u64, high: u64| u128::from(low) | u128::from(high) << room;
            let both =
                sorted_pair(pair(writer.words[0] as u64, writer.last), pair(ones, ones), width, room + writer.filled);
            writer.words[0] = (both as u64 & lowest(room)) as Word;
            (both >> room) as u64
        };
        Some((writer.count, last, writer.filled))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::Stop;

    #[test]
    fn a_spliced_key_is_that_of_the_list() {
        let (mut lists, mut random, mut spliced) = (Lists::new(Stop::default()), fastrand::Rng::with_seed(1), [0; 4]);
        lists.keys.packs = true;
        let ranges = [0..=1, 0..=9, 0..=40, -2..=2, 97..=99, 0..=700, 0..=1 << 20, 0..=1 << 31, Word::MIN..=Word::MAX];
        for round in 0..60_000 {
            let (usual, other) = (&ranges[round % 9], &ranges[random.usize(..9)]);
            let sources = [[4, 14, 70, LONGEST][round / 9 % 4], 3].map(|most| {
                let words = (0..random.usize(..=most)).map(|_| random.i64(usual.clone())).collect();
                let list = lists.adopt_vec(ShapeId::NUMBERS, words).unwrap();
                lists.key_of(list).map(|_| list).unwrap()
            });
            let mut piece = |_| match random.usize(..6) {
                0 => [0, random.i64(other.clone()), random.i64(0..2)],
                1 => [0, random.i64(usual.clone()), 1],
                choice => {
                    let (list, length) = (sources[choice / 5], lists.words(sources[choice / 5]).len() as Word);
                    let first = random.i64(0..=length);
                    [list, first, random.i64(0..=length - first)]
                }
            };
            let pieces: Vec<Piece> = (0..1 + round / 36 % 4).map(&mut piece).collect();
            let (original, count) = (sources[0], pieces.iter().map(|piece| piece[2] as usize).sum());
            let found = [Lists::spliced_key::<false>, Lists::spliced_key::<true>]
                .map(|key| key(&mut lists, &pieces, original, count));
            for (sorts, key) in found.into_iter().enumerate().filter_map(|(sorts, key)| Some((sorts, key?))) {
                assert_eq!(key, lists.key_of_pieces(ShapeId::NUMBERS, &pieces, sorts == 1).unwrap(), "{pieces:?}");
                spliced[sorts] += 1;
            }
            let (length, word) =
                (lists.words(original).len() as Word, random.i64([usual, other][round / 9 % 2].clone()));
            let index = random.i64(0..length.max(1));
            if let Some(key) = (length > 0).then(|| lists.replaced_key(original, index as u32, word)).flatten() {
                let pieces = [[original, 0, index], [0, word, 1], [original, index + 1, length - index - 1]];
                assert_eq!(key, lists.key_of_pieces(ShapeId::NUMBERS, &pieces, false).unwrap(), "{pieces:?}");
                spliced[2] += 1;
            }
            let patches = [word, random.i64(usual.clone()), word].map(|word| [random.i64(-1..length), word]);
            if let Some(key) = lists.patched_key(original, &patches) {
                let mut words = lists.words(original).to_vec();
                patches.iter().filter(|patch| patch[0] >= 0).for_each(|&[index, word]| words[index as usize] = word);
                let list = lists.adopt_vec(ShapeId::NUMBERS, words).unwrap();
                assert_eq!(key, lists.key_of(list).unwrap(), "{patches:?}");
                lists.release(list);
                spliced[3] += usize::from(length > 1);
            }
            sources.into_iter().for_each(|list| lists.release(list));
        }
        assert!(
            spliced.into_iter().zip([25_000, 10_000, 5_000, 3_000]).all(|(count, least)| count > least),
            "{spliced:?}"
        );
    }
}
