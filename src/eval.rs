//! The reference evaluator: a plain walk over the IR. It is what `--no-jit` runs, what native code is tested against,
//! and what takes over where there is no native back end.

mod heap;

pub use self::heap::call as call_on_heap;
use crate::builtins;
use crate::ir::{Fold, Function, Label, Move, Op, Operand, Register, Run, Word};
use crate::machine::{End, Fault, Finish, Frame, Machine, Mode, Result};
use crate::platform::stack;
use crate::solve::fold::Folded;
use crate::solve::graph::pruned;
use crate::solve::moves::listing;
use crate::solve::{scan, step};

type Words = smallvec::SmallVec<[Word; 8]>;

/// How a sequence of operations was left.
#[derive(Clone, Copy, PartialEq)]
enum Flow {
    Next,
    Exit(Label),
    /// The rest of a game's body is not needed.
    Leave(Finish),
}

struct Evaluator<'a> {
    machine: &'a mut Machine,
    frame: Option<Frame>,
    registers: Vec<Word>,
    so_far: Folded,
}

pub fn evaluate(
    machine: &mut Machine,
    function: &Function,
    frame: Option<Frame>,
    arguments: &[Word],
    results: &mut [Word],
) -> Result<Finish> {
    let mut it =
        Evaluator { machine, frame, registers: vec![0; function.registers as usize], so_far: Folded::default() };
    it.set(&function.parameters, arguments);
    let flow = it.machine.check_limits(function.span).and_then(|()| it.block(&function.body));
    if !matches!(flow, Ok(Flow::Next)) {
        it.release_owners(function);
    }
    if let Some(Frame { mode: Mode::Fold(fold), .. }) = frame {
        results[0] = it.so_far.result(fold);
    }
    results.iter_mut().zip(&function.results).for_each(|(result, register)| *result = it.registers[register.index()]);
    let flow = flow.map_err(|fault| leaving(fault, function, it.machine));
    Ok(if let Flow::Leave(finish) = flow? { finish } else { Finish::Done })
}

fn leaving(fault: Fault, function: &Function, machine: &Machine) -> Fault {
    let fault = fault.leaving(function, &machine.program);
    if fault.is_stopped() { fault.at(function.span) } else { fault }
}

impl Evaluator<'_> {
    fn release_owners(&mut self, function: &Function) {
        function.owners.iter().for_each(|owner| self.machine.store.lists.release(self.registers[owner.index()]));
    }

    #[inline]
    fn get(&self, operand: Operand) -> Word {
        match operand {
            Operand::Register(register) => self.registers[register.index()],
            Operand::Constant(word) => word,
        }
    }

    fn set(&mut self, registers: &[Register], words: &[Word]) {
        registers.iter().zip(words).for_each(|(register, word)| self.registers[register.index()] = *word);
    }

    fn operands(&self, op: &Op) -> Words {
        let mut words = Words::new();
        op.operands(&mut |operand| words.push(self.get(*operand)));
        words
    }

    fn block(&mut self, ops: &[Op]) -> Result<Flow> {
        for op in ops {
            let flow = match op {
                Op::Copy(result, operand) => {
                    self.registers[result.index()] = self.get(*operand);
                    continue;
                }
                Op::Compute { result, operation, left, right, check } => {
                    let (left, right) = (self.get(*left), self.get(*right));
                    self.registers[result.index()] = match check {
                        Some(span) => {
                            operation.apply(left, right).ok_or_else(|| operation.error(left, right).at(*span))?
                        }
                        None => operation.apply_unchecked(left, right),
                    };
                    continue;
                }
                Op::If { condition, then, otherwise } => {
                    self.block(if self.get(*condition) != 0 { then } else { otherwise })?
                }
                Op::Block(label, body) => {
                    Some(self.block(body)?).filter(|flow| *flow != Flow::Exit(*label)).unwrap_or(Flow::Next)
                }
                Op::Exit(label) => Flow::Exit(*label),
                Op::Loop(body) => self.repeat(std::iter::repeat(None), body)?,
                Op::For(each) => {
                    let (start, end) = (self.get(each.start), self.get(each.end));
                    let numbers = (start..end).chain((each.inclusive && start <= end).then_some(end));
                    self.repeat(numbers.map(|number| Some((each.variable, number))), &each.body)?
                }
                Op::Move(option) => self.make_move(op, option)?,
                Op::Run(run) => self.make_run(op, run)?,
                Op::End(ending, points, span) => {
                    self.machine.ending = Some(End { ending: *ending, points: self.get(*points), span: Some(*span) });
                    Flow::Leave(Finish::Ended)
                }
                _ => self.simple(op).map(|()| Flow::Next)?,
            };
            if flow != Flow::Next {
                return Ok(flow);
            }
        }
        Ok(Flow::Next)
    }

    fn repeat(&mut self, rounds: impl Iterator<Item = Option<(Register, Word)>>, body: &[Op]) -> Result<Flow> {
        for round in rounds {
            self.machine.spend(1)?;
            if let Some((variable, number)) = round {
                self.registers[variable.index()] = number;
            }
            match self.block(body)? {
                Flow::Next => {}
                flow => return Ok(flow),
            }
        }
        Ok(Flow::Next)
    }

    #[inline(never)]
    fn make_move(&mut self, op: &Op, option: &Move) -> Result<Flow> {
        let (frame, words) = (self.frame.expect("only a game's body has moves"), self.operands(op));
        if let Mode::Fold(fold) = frame.mode {
            let worth = step::worth(self.machine, frame.table, option, &words)?;
            return Ok(self.fold(fold, worth));
        } else if frame.mode == Mode::Seek {
            return pruned::seek_move(self.machine, frame.table, option, &words).map(|()| Flow::Next);
        }
        let mut label = 0;
        if let (Mode::List { labels: true }, Some((ops, owner))) = (frame.mode, &option.label) {
            self.block(ops)?;
            label = std::mem::take(&mut self.registers[owner.index()]);
        }
        listing::add_move(self.machine, frame.table, option, &words, label).map(|()| Flow::Next)
    }

    #[inline(never)]
    fn make_run(&mut self, op: &Op, run: &Run) -> Result<Flow> {
        let (Some(Frame { table, mode: Mode::Fold(fold) }), words) = (self.frame, self.operands(op)) else {
            unreachable!("only a body that folds its moves has runs")
        };
        if fold == Fold::Grundy {
            return scan::mark_run(self.machine, table, run, &words).map(|()| Flow::Next);
        }
        if let Some(gain) = &run.gain {
            return scan::best_score(self.machine, table, run, gain, &words).map(|best| self.fold(fold, best));
        }
        let best = scan::best_of_run(self.machine, table, run, &words)?;
        Ok(if best == scan::NO_MOVE { Flow::Next } else { self.fold(fold, best) })
    }

    fn fold(&mut self, fold: Fold, worth: Word) -> Flow {
        if self.so_far.add(fold, worth, &mut self.machine.mex) { Flow::Leave(Finish::Done) } else { Flow::Next }
    }

    /// An operation that does not steer.
    #[inline(never)]
    fn simple(&mut self, op: &Op) -> Result<()> {
        let (words, table) = (self.operands(op), self.frame.map(|frame| frame.table));
        let mut results: Words = op.results().iter().map(|result| self.registers[result.index()]).collect();
        let machine = &mut *self.machine;
        let lists = &mut machine.store.lists;
        match op {
            Op::NewList { shape, .. } => results[0] = lists.adopt(*shape, &words)?,
            Op::Length { width, .. } => results[0] = (lists.words(words[0]).len() / width) as Word,
            Op::Load { .. } => results[0] = lists.words(words[0])[words[1] as usize],
            Op::Store { .. } => lists.words_mut(words[0])[words[1] as usize] = words[2],
            Op::Push { .. } => lists.push(words[0], &words[1..])?,
            Op::Truncate { .. } => lists.truncate(words[0], words[1] as usize),
            Op::Retain(_) => lists.retain(words[0]),
            Op::Release(_) => lists.release(std::mem::take(&mut results[0])),
            Op::Unique(_) => results[0] = lists.unique(results[0])?,
            Op::Require(global, span) => machine.require(*global).map_err(|fault| fault.at(*span))?,
            Op::LoadGlobal(_, slot) => results[0] = machine.globals.slots[slot.0],
            Op::StoreGlobal(slot, _) => machine.globals.slots[slot.0] = words[0],
            Op::LoadFixed(_, index) => results[0] = table.map_or(0, |table| machine.tables[table].fixed[*index]),
            Op::LoadInstance(_) => results[0] = table.map_or(0, |table| machine.tables[table].serial as Word),
            Op::Call { function, span, .. } => {
                let call = if stack::RESERVE.is_some() { call_on_heap } else { Machine::call };
                call(machine, *function, &words, &mut results)
                    .map_err(|fault| fault.called_from(*span, &machine.program.functions[function.0]))?;
            }
            Op::Routine(call) => builtins::run(machine, call, &words, &mut results)?,
            Op::Query(query) => results[0] = step::ask(machine, table, query, &words)?,
            _ => unreachable!("{op:?} steers"),
        }
        self.set(op.results(), &results);
        Ok(())
    }
}
