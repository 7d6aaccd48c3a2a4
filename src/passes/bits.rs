//! Takes a loop over the items of a set straight from one item to the next.
//!
//! In `for v in 0..n { if bit(alive, v) == 1 { ... } }` the processor cannot foresee the test. If a round does nothing
//! where its bit is clear, or where it is set, the loop runs only the other rounds, which it finds by counting zeros. The
//! error for a bit outside `0..64` stays as it is, since the first such round is run too.

use hashbrown::HashMap;

use super::emitter::Emitter;
use super::{rewrite_body, uses_within};
use crate::ir::{self, For, Function, Label, Op, Operand, Operation, Register, Word};

/// Returns whether anything has changed.
pub fn skip_rounds(function: &mut Function) -> bool {
    rewrite_body(function, visit)
}

fn visit(function: &mut Function, totals: &[Vec<u32>; 2], ops: &mut Vec<Op>) {
    let mut out = Emitter { function, ops: Vec::new() };
    for mut op in std::mem::take(ops) {
        let test = if let Op::For(each) = &op { test_of(each, totals) } else { None };
        op.bodies_mut().for_each(|body| visit(out.function, totals, body));
        match (op, test) {
            (Op::For(mut each), Some(test)) => {
                settle_test(out.function, &mut each, test, totals);
                rewrite(&mut out, *each, test);
            }
            (op, _) => out.ops.push(op),
        }
    }
    *ops = out.ops;
}

/// A round does nothing if bit `round + offset` of the set is `idle`.
#[derive(Clone, Copy)]
struct Test {
    set: Operand,
    offset: Word,
    idle: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Symbol {
    Number(Word),
    /// The round plus a number.
    Round(Word),
    /// The word with only the round's bit, and the set shifted down to that bit.
    Single,
    Shifted,
    /// The same in every round.
    Outer(Operand),
    Unknown,
}

/// Runs one round on symbols, for one value of its bit.
struct Round<'a> {
    is_set: bool,
    set: Option<Operand>,
    offset: Option<Word>,
    symbols: HashMap<Register, Symbol>,
    uses: &'a HashMap<usize, [u32; 2]>,
    totals: &'a [Vec<u32>; 2],
}

fn test_of(each: &For, totals: &[Vec<u32>; 2]) -> Option<Test> {
    let shifts = |op: &Op| {
        matches!(op, Op::Compute { operation: Operation::Bit | Operation::ShiftLeft | Operation::ShiftRight, .. })
    };
    (totals[0][each.variable.index()] == 1 && ir::any(&each.body, &shifts)).then_some(())?;
    let uses = &uses_within(&each.body);
    [false, true].into_iter().find_map(|is_set| {
        let symbols = HashMap::from([(each.variable, Symbol::Round(0))]);
        let mut round = Round { is_set, set: None, offset: None, symbols, uses, totals };
        round.run(&each.body)?.is_none().then_some(())?;
        Some(Test { set: round.set?, offset: round.offset?, idle: is_set })
    })
}

impl Round<'_> {
    fn get(&self, operand: Operand) -> Symbol {
        match operand {
            Operand::Constant(word) => Symbol::Number(word),
            Operand::Register(register) if let Some(&symbol) = self.symbols.get(&register) => symbol,
            Operand::Register(register) if self.uses[&register.index()][0] == 0 => Symbol::Outer(operand),
            Operand::Register(_) => Symbol::Unknown,
        }
    }

    /// Only a register that belongs to the round may be left unwritten.
    fn put(&mut self, register: Register, symbol: Symbol) -> Option<()> {
        self.symbols.insert(register, symbol);
        (self.uses[&register.index()] == self.totals.each_ref().map(|counts| counts[register.index()])).then_some(())
    }

    /// The block that the operations leave for, if they are sure to do nothing.
    fn run(&mut self, ops: &[Op]) -> Option<Option<Label>> {
        for op in ops {
            let left = match op {
                &Op::Copy(result, source) => self.put(result, self.get(source)).map(|()| None)?,
                &Op::Compute { result, operation, left, right, check } => {
                    let symbol = self.apply(operation, self.get(left), self.get(right));
                    self.put(result, symbol.or(check.is_none().then_some(Symbol::Unknown))?).map(|()| None)?
                }
                Op::If { condition, then, otherwise } => match self.get(*condition) {
                    Symbol::Number(truth) => self.run(if truth != 0 { then } else { otherwise })?,
                    _ => return None,
                },
                Op::Block(label, body) => self.run(body)?.filter(|left| left != label),
                Op::Exit(label) => Some(*label),
                _ => return None,
            };
            if left.is_some() {
                return Some(left);
            }
        }
        Some(None)
    }

    /// The result of an operation that is understood, and cannot fail for a bit in `0..64`.
    fn apply(&mut self, operation: Operation, left: Symbol, right: Symbol) -> Option<Symbol> {
        use Symbol::*;
        let bit = Number(self.is_set.into());
        let mut is_place = |offset| *self.offset.get_or_insert(offset) == offset;
        let mut is_set = |symbol| match symbol {
            Outer(set) => *self.set.get_or_insert(set) == set,
            _ => false,
        };
        Some(match (operation, left, right) {
            (_, Number(a), Number(b)) => Number(operation.apply(a, b)?),
            (Operation::Add, Round(0), Number(added @ -64..=64)) if is_place(added) => Round(added),
            (Operation::Subtract, Round(0), Number(taken @ -64..=64)) if is_place(-taken) => Round(-taken),
            (Operation::Bit, set, Round(offset)) if is_place(offset) && is_set(set) => bit,
            (Operation::ShiftRight, set, Round(offset)) if is_place(offset) && is_set(set) => Shifted,
            (Operation::ShiftLeft, Number(1), Round(offset)) if is_place(offset) => Single,
            (Operation::And, Shifted, Number(1)) | (Operation::And, Number(1), Shifted) => bit,
            (Operation::Remainder, Shifted, Number(2)) => bit,
            (Operation::And, set, Single) | (Operation::And, Single, set) if is_set(set) => {
                if self.is_set {
                    Single
                } else {
                    Number(0)
                }
            }
            (Operation::Equal, Single, Number(0)) => Number(0),
            (Operation::NotEqual, Single, Number(0)) => Number(1),
            _ => return None,
        })
    }
}

/// In the rounds that are left the bit is known, and so is what the start of the body works out from it. Those operations
/// stay only for their checks.
fn settle_test(function: &mut Function, each: &mut For, test: Test, totals: &[Vec<u32>; 2]) {
    let (symbols, uses) = (HashMap::from([(each.variable, Symbol::Round(0))]), &uses_within(&each.body));
    let mut round = Round { is_set: !test.idle, set: Some(test.set), offset: Some(test.offset), symbols, uses, totals };
    let mut index = 0;
    while let Some(&mut Op::Compute { ref mut result, operation, left, right, .. }) = each.body.get_mut(index) {
        let symbol = round.apply(operation, round.get(left), round.get(right)).unwrap_or(Symbol::Unknown);
        round.symbols.insert(*result, symbol);
        index += 1;
        if let Symbol::Number(word) = symbol {
            let known = Op::Copy(std::mem::replace(result, function.register()), word.into());
            each.body.insert(index, known);
            index += 1;
        }
    }
}

fn rewrite(out: &mut Emitter, each: For, Test { set, offset, idle }: Test) {
    use Operation::*;
    let [first, after] = [(each.start, 0), (each.end, each.inclusive.into())].map(|(bound, more): (_, Word)| {
        let near = if offset + more == 0 { bound } else { out.clamp(bound, -256, 256) };
        out.compute(Add, near, offset + more)
    });
    // With no bit left the count of zeros is 64, and the shift makes that the first round that fails.
    let [left, shift, fails, counter] = [(); 4].map(|()| out.function.register());
    let is_outside = out.compute(And, first, -64);
    let then = out.nested(|out| {
        let has_rounds = out.compute(if each.inclusive { LessOrEqual } else { Less }, each.start, each.end);
        out.ops.extend([
            Op::Copy(left, 0.into()),
            Op::unchecked(shift, Subtract, each.start, 64),
            Op::Copy(fails, has_rounds),
        ]);
    });
    let otherwise = out.nested(|out| {
        let (below, is_long) = (out.function.register(), out.compute(And, after, -64));
        let then = out.nested(|out| {
            let is_positive = out.compute(Less, 0, after);
            out.ops.extend([Op::unchecked(below, Subtract, 0, is_positive), Op::unchecked(fails, Less, 64, after)]);
        });
        let otherwise = out.nested(|out| {
            let next = out.compute(ShiftLeft, 1, after);
            out.ops.extend([Op::unchecked(below, Subtract, next, 1), Op::Copy(fails, 0.into())]);
        });
        out.ops.push(Op::If { condition: is_long, then, otherwise });
        let from = out.compute(ShiftLeft, -1, first);
        let (within, wanted) = (out.compute(And, below, from), out.compute(Xor, set, -Word::from(idle)));
        out.ops.extend([Op::unchecked(left, And, wanted, within), Op::Copy(shift, (-offset).into())]);
    });
    out.ops.push(Op::If { condition: is_outside, then, otherwise });
    // The mask changes nothing, but shows range analysis that the loop is short.
    let (items, more) = (out.compute(Popcount, left, 0), out.compute(And, fails, 1));
    // Counting up to zero leaves no bound to keep in a register.
    let rounds = out.compute(Add, items, more);
    let start = out.compute(Subtract, 0, rounds);
    let mut body = out.nested(|out| {
        let (place, lower) = (out.compute(TrailingZeros, left, 0), out.compute(Subtract, left, 1));
        out.ops.extend([Op::unchecked(each.variable, Add, place, shift), Op::unchecked(left, And, left, lower)]);
    });
    body.extend(each.body);
    out.ops.push(Op::For(Box::new(For {
        variable: counter,
        start,
        end: 0.into(),
        inclusive: false,
        most_rounds: None,
        body,
    })));
}
