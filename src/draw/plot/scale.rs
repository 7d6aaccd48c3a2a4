//! How results become levels, and levels become colours and characters.

use std::fmt::{self, Display};

use crate::data::{Data, Outcome, Side};
use crate::draw::is_lost;
use crate::draw::text::{printable, shortened};

#[derive(Clone, Debug)]
pub enum Scale {
    /// A level is the number times `unit`, a power of two.
    Numbers { unit: i128 },
    /// A level is an index into the list.
    Categories(Vec<Category>),
}

#[derive(Clone, Debug)]
pub struct Category {
    pub name: String,
    pub ink: Ink,
}

/// How a cell looks with colour and without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ink {
    pub color: Color,
    pub glyph: char,
}

/// A colour for SVG, and its stand-in from the 256-colour palette, which more terminals have than true colour.
/// The stand-ins are chosen to read on dark and light backgrounds, which the nearest ones do not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Color {
    rgb: u32,
    pub ansi: u8,
}

pub const BLUE: Color = Color { rgb: 0x2b6cb8, ansi: 33 };
pub const RED: Color = Color { rgb: 0xe5322d, ansi: 196 };
/// Nothing else in a plot that can have lost positions is red, or a solid block.
pub const LOST: Ink = Ink { color: RED, glyph: '█' };
const WON: Ink = ink(0xd6e4f5, 153, '·');
const DRAWN: Ink = ink(0xf0b429, 220, 'o');
const CATEGORIES: [Ink; 12] = [
    ink(0x2b6cb8, 33, '·'),
    ink(0xf0b429, 220, 'o'),
    ink(0x3fa66b, 35, '+'),
    ink(0x8e5fc2, 98, 'x'),
    ink(0x7fd0e8, 117, '='),
    ink(0x8a5a34, 94, '%'),
    ink(0xf3a6cf, 218, '~'),
    ink(0x17304f, 19, '@'),
    ink(0xb9d65a, 149, '^'),
    ink(0x8d949c, 245, ':'),
    ink(0x0f7f80, 30, '&'),
    ink(0xf5dfb8, 223, '/'),
];
/// The colours of numbers from lowest to highest. They darken steadily, so the order survives in grey.
const RAMP: [u32; 5] = [0xeaf4d3, 0xa5dbc0, 0x52b0c9, 0x2f6fb3, 0x1b2a63];
const RAMP_ANSI: [u8; 13] = [230, 194, 158, 122, 116, 80, 74, 38, 32, 26, 25, 19, 18];
const RAMP_GLYPHS: [char; 7] = ['·', ':', '-', '=', '+', '*', '%'];
/// A multiple of the number of glyphs, so that each colour has one glyph.
pub const SHADES: usize = 63;

const fn ink(rgb: u32, ansi: u8, glyph: char) -> Ink {
    Ink { color: Color { rgb, ansi }, glyph }
}

impl Scale {
    /// The scale for some results of one type, and the level of each. The error is a message for the user.
    pub fn measure(results: &[&Data]) -> Result<(Scale, Vec<i128>), String> {
        if let Some(fractions) = results.iter().map(|data| fraction(data)).collect::<Option<Vec<_>>>() {
            let unit = fractions.iter().map(|&(_, denominator)| denominator).max().unwrap_or(1);
            let level = |&(numerator, denominator): &(i64, i64)| i128::from(numerator) * i128::from(unit / denominator);
            return Ok((Scale::Numbers { unit: unit.into() }, fractions.iter().map(level).collect()));
        }
        let mut kinds: Vec<&Data> = Vec::new();
        for result in results {
            if !kinds.contains(result) {
                kinds.push(result);
            }
            if kinds.len() > CATEGORIES.len() {
                let example = results.iter().find(|data| fraction(data).is_none()).unwrap_or(result);
                return Err(format!(
                    "`plot` draws numbers, or up to {} different results of another kind, but here there are more, \
                     such as {}; `table` shows any",
                    CATEGORIES.len(),
                    shortened(&printable(example.quoted()), 40)
                ));
            }
        }
        kinds.sort_by_key(|kind| (!is_lost(kind), **kind != Data::Outcome(Outcome::Draw)));
        let category = |(&kind, spare): (&&Data, Ink)| {
            let ink = match kind {
                _ if is_lost(kind) => LOST,
                Data::Bool(true) | Data::Outcome(Outcome::Win) => WON,
                Data::Outcome(Outcome::Draw) => DRAWN,
                Data::Side(Side::Left) => Ink { color: BLUE, glyph: 'L' },
                Data::Side(Side::Right) => ink(0xf08a4b, 215, '·'),
                _ => spare,
            };
            Category { name: shortened(&printable(kind.quoted()), 24), ink }
        };
        let levels = results.iter().map(|result| kinds.iter().take_while(|kind| *kind != result).count() as i128);
        Ok((Scale::Categories(kinds.iter().zip(CATEGORIES).map(category).collect()), levels.collect()))
    }

    pub fn is_lost(&self, level: i128) -> bool {
        match self {
            Scale::Numbers { .. } => level == 0,
            Scale::Categories(categories) => categories[level as usize].ink == LOST,
        }
    }
}

/// An `int`, or a `value` that is a number, as a numerator and a power of two.
fn fraction(data: &Data) -> Option<(i64, i64)> {
    match data {
        Data::Int(number) => Some((*number, 1)),
        Data::Value(text) => {
            let (numerator, denominator) = text.split_once('/').unwrap_or((text, "1"));
            let denominator = denominator.parse().ok().filter(|&d: &i64| d > 0 && d.count_ones() == 1)?;
            Some((numerator.parse().ok()?, denominator))
        }
        _ => None,
    }
}

/// The ink at a place from 0 to 1 along the ramp.
pub fn shade(place: f64) -> Ink {
    let index = super::axis::part(place, SHADES);
    let along = index as f64 / (SHADES - 1) as f64 * (RAMP.len() - 1) as f64;
    let stop = (along as usize).min(RAMP.len() - 2);
    let channel = |shift: u32| {
        let [from, to] = [stop, stop + 1].map(|end| f64::from(RAMP[end] >> shift & 0xff));
        ((from + (to - from) * (along - stop as f64)).round() as u32) << shift
    };
    let among = |count: usize| index * count / SHADES;
    ink(channel(16) | channel(8) | channel(0), RAMP_ANSI[among(RAMP_ANSI.len())], RAMP_GLYPHS[among(RAMP_GLYPHS.len())])
}

impl Display for Color {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{:06x}", self.rgb)
    }
}
