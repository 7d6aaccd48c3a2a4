//! Sums of a number, a multiple of up and a nimber, which are added and compared in constant time.

use super::dyadic::Dyadic;
use super::{Result, Side, ValueError, invalid};

/// The most options of a nimber that are ever listed.
const MAX_LISTED_NIMBERS: u64 = 1 << 16;

/// The value `number + ups·↑ + *star`. The derived order is for sorting, and is not the order of games.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct NumberUpStar {
    pub number: Dyadic,
    /// Never `i64::MIN`, so it can be negated.
    pub ups: i64,
    /// At most `i64::MAX`.
    pub star: u64,
}

impl NumberUpStar {
    pub fn number(number: Dyadic) -> Self {
        Self::starred(number, 0)
    }

    pub fn starred(number: Dyadic, star: u64) -> Self {
        NumberUpStar { number, ups: 0, star }
    }

    pub fn as_number(self) -> Option<Dyadic> {
        (self.ups == 0 && self.star == 0).then_some(self.number)
    }

    /// Whether this is a number plus a nimber beyond `*`. Only these have options without bound.
    pub fn is_wide(self) -> bool {
        self.ups == 0 && self.star > 1
    }

    /// A bound on the counts of ups and on the nimbers in this value and in all that can follow it.
    pub fn size(self) -> u64 {
        self.ups.unsigned_abs().max(self.star | 1)
    }

    pub fn plus(self, other: Self) -> Result<Self> {
        let ups = self.ups.checked_add(other.ups).filter(|&ups| ups != i64::MIN).ok_or_else(too_many_ups)?;
        Ok(NumberUpStar { number: self.number.plus(other.number)?, ups, star: self.star ^ other.star })
    }

    pub fn negated(self) -> Result<Self> {
        Ok(NumberUpStar { number: self.number.times(-1)?, ups: -self.ups, star: self.star })
    }

    /// The order of games. Two ups exceed every nimber, and one exceeds all but `*`.
    pub fn less_or_equal(self, other: Self) -> bool {
        if self.number != other.number {
            return self.number < other.number;
        }
        match other.ups.saturating_sub(self.ups) {
            ..0 => false,
            0 => self.star == other.star,
            1 => self.star ^ other.star != 1,
            2.. => true,
        }
    }

    /// A side's canonical options, or none for a number. With ups the form is `{0 | (n-1)·↑ + * + *m}`, except that
    /// `↑*` is `{0, * | 0}`.
    pub fn options(self, side: Side) -> Result<Vec<Self>> {
        let starred = |star| Self::starred(self.number, star);
        let lead = self.ups * side.sign();
        Ok(match (lead, self.star) {
            (0, star) => (0..listable(star)?).map(starred).collect(),
            (1, 1) => vec![starred(0), starred(1)],
            (1.., _) | (-1, 1) => vec![starred(0)],
            (..0, star) => vec![NumberUpStar { number: self.number, ups: self.ups + side.sign(), star: star ^ 1 }],
        })
    }
}

/// Passes a count of nimbers that is small enough to list.
pub(super) fn listable(count: u64) -> Result<u64> {
    if count > MAX_LISTED_NIMBERS {
        return Err(invalid(format!(
            "finding this value needs all the options of *{count}, and at most {MAX_LISTED_NIMBERS} can be listed"
        )));
    }
    Ok(count)
}

fn too_many_ups() -> ValueError {
    invalid("overflow: the count of ups in this value needs more than 64 bits")
}
