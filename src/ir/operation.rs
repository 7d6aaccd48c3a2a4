//! Arithmetic on words. [`Operation::apply`] is the definition; native code must agree with it.

use super::Word;
use crate::diagnostic::Diagnostic;

/// An operation on two words. Those that need one ignore the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    /// Division that is known to have a dividend of at least 0 and a positive divisor.
    DivideNatural,
    RemainderNatural,
    Power,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    Min,
    Max,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Abs,
    Popcount,
    TrailingZeros,
    BitLength,
    Isqrt,
    Bit,
    /// The left word, if it is an index into as many items as the right word says.
    Index,
    /// Whether the left word is at most the right one in magnitude. It chooses between two forms of a loop that
    /// mean the same, so an analysis may take it to be true.
    Within,
}

impl Operation {
    /// The result, or `None` for an error.
    #[inline]
    pub fn apply(self, left: Word, right: Word) -> Option<Word> {
        let shift = || (0..64).contains(&right).then_some(right as u32);
        Some(match self {
            Self::Add => left.checked_add(right)?,
            Self::Subtract => left.checked_sub(right)?,
            Self::Multiply => left.checked_mul(right)?,
            Self::Divide | Self::DivideNatural => {
                left.checked_div(right)? - Word::from(left % right != 0 && (left < 0) != (right < 0))
            }
            Self::Remainder | Self::RemainderNatural => match (right != 0).then(|| left.wrapping_rem(right))? {
                rest if rest != 0 && (rest < 0) != (right < 0) => rest + right,
                rest => rest,
            },
            Self::Power if right < 0 => return None,
            // Beyond 64 only the exponent's parity matters: every other base overflows.
            Self::Power => left.checked_pow(right.min(64 + right % 2) as u32)?,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::ShiftLeft => left << shift()?,
            Self::ShiftRight => left >> shift()?,
            Self::Min => left.min(right),
            Self::Max => left.max(right),
            Self::Equal => Word::from(left == right),
            Self::NotEqual => Word::from(left != right),
            Self::Less => Word::from(left < right),
            Self::LessOrEqual => Word::from(left <= right),
            Self::Abs => left.checked_abs()?,
            Self::Popcount => Word::from(left.count_ones()),
            Self::TrailingZeros => Word::from(left.trailing_zeros()),
            Self::BitLength => (left >= 0).then(|| Word::from(64 - left.leading_zeros()))?,
            Self::Isqrt => left.checked_isqrt()?,
            Self::Bit => left >> shift()? & 1,
            Self::Index => (0..right).contains(&left).then_some(left)?,
            Self::Within => Word::from(left.unsigned_abs() <= right as u64),
        })
    }

    /// The result where no check was asked for: sums and products wrap round, and nothing else can fail.
    pub fn apply_unchecked(self, left: Word, right: Word) -> Word {
        match self {
            Self::Add => left.wrapping_add(right),
            Self::Subtract => left.wrapping_sub(right),
            Self::Multiply => left.wrapping_mul(right),
            _ => self.apply(left, right).unwrap_or(0),
        }
    }

    pub fn can_fail(self) -> bool {
        use Operation::*;
        matches!(self, Add | Subtract | Multiply | Divide | Remainder | Power | ShiftLeft | ShiftRight)
            || matches!(self, Abs | BitLength | Isqrt | Bit | Index)
    }

    /// Says why [`Operation::apply`] failed on these words.
    pub fn error(self, left: Word, right: Word) -> Diagnostic {
        let overflow = |what: String| {
            Diagnostic::new(format!("overflow: {what} does not fit in an `int`"))
                .note("an `int` has 64 bits, so it reaches about 9.2e18")
        };
        let with = |symbol: &str| overflow(format!("{left} {symbol} {right}"));
        match self {
            Self::Add => with("+"),
            Self::Subtract => with("-"),
            Self::Multiply => with("*").help("for a product modulo m, use `mul_mod(a, b, m)`"),
            Self::Divide | Self::Remainder if right == 0 => Diagnostic::new("division by zero"),
            Self::Divide => with("/"),
            Self::Power if right < 0 => Diagnostic::new(format!("the exponent is negative: {left} ** {right}")),
            Self::Power => with("**").help("for a power modulo m, use `pow_mod(a, e, m)`"),
            Self::ShiftLeft | Self::ShiftRight | Self::Bit => {
                let what = if self == Self::Bit { "bit number" } else { "shift count" };
                let error = Diagnostic::new(format!("the {what} {right} is outside 0..64"));
                if right < 0 {
                    return error;
                }
                error.help("an `int` has 64 bits, so a mask holds at most 64 cells; keep a larger board in a list")
            }
            Self::Abs => overflow(format!("abs({left})")),
            Self::BitLength => Diagnostic::new(format!("`bit_length` of the negative number {left}")),
            Self::Isqrt => Diagnostic::new(format!("`isqrt` of the negative number {left}")),
            Self::Index if left < 0 => Diagnostic::new(format!("the index {left} is negative"))
                .help("only a literal in brackets counts from the end, as in `xs[-1]`; elsewhere write `len(xs) - k`"),
            Self::Index => Diagnostic::new(format!("the index {left} is out of range: the length is {right}")),
            _ => Diagnostic::new(format!("{self:?} failed on {left} and {right}")),
        }
    }
}
