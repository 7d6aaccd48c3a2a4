//! Misère play of sums of impartial games that end.
//!
//! Grundy values say nothing here, so the sum is searched. Only reductions that hold in every sum are used (Conway,
//! On Numbers and Games, chapter 12): parts with the same game tree are the same; a part whose options are all Nim
//! heaps, one of them 0 or 1, is the Nim heap of their mex; two heaps of 1 cancel; and Bouton's rule ends the search
//! once only Nim heaps are left.

use std::rc::Rc;

use hashbrown::HashMap;

use super::Method;
use super::search::Recurrence;
use crate::data::{Outcome, Side};
use crate::ir::Word;
use crate::runtime::{Result, Runtime};
use crate::store::Position;

/// A Nim heap of this size if it is at least zero, and otherwise the complement of an index into [`Forms::trees`].
type Form = Word;
/// Forms in ascending order, with no heap of 0 and at most one of 1.
type Sum = Rc<[Form]>;

#[derive(Default)]
pub(super) struct Forms {
    of_position: HashMap<Position, Form>,
    /// The options of each form that is not a Nim heap.
    trees: Vec<Rc<[Sum]>>,
    by_options: HashMap<Rc<[Sum]>, Form>,
    wins: HashMap<Sum, bool>,
}

impl Forms {
    pub fn settled(&self) -> usize {
        self.wins.len()
    }

    /// The option of `sum` that replaces its part number `part` by that part's option number `option`.
    fn option(&self, sum: &[Form], part: usize, option: usize) -> Option<Sum> {
        let rest = sum[..part].iter().chain(&sum[part + 1..]).copied();
        match sum[part] {
            size @ 0.. => ((option as Word) < size).then(|| reduced(rest.chain([option as Word]))),
            tree => self.trees[!tree as usize].get(option).map(|parts| reduced(rest.chain(parts.iter().copied()))),
        }
    }

    fn known(&self, sum: &[Form]) -> Option<bool> {
        if sum.iter().all(|&form| form >= 0) {
            let xor = sum.iter().fold(0, |xor, size| xor ^ size);
            return Some((xor != 0) == sum.iter().any(|&size| size > 1));
        }
        self.wins.get(sum).copied()
    }
}

fn reduced(forms: impl Iterator<Item = Form>) -> Sum {
    let mut odd = false;
    let mut kept: Vec<Form> = forms.inspect(|&form| odd ^= form == 1).filter(|form| !matches!(form, 0 | 1)).collect();
    kept.extend(odd.then_some(1));
    kept.sort_unstable();
    kept.into()
}

impl Runtime {
    /// The misère outcome of an impartial position without `win` or `victory`. A cycle fails as loopy.
    pub(super) fn misere_by_forms(&mut self, position: Position) -> Result<(Outcome, Method)> {
        let parts = self.store.positions.parts(position);
        let root =
            reduced(parts.into_iter().map(|part| self.recur::<Trees>(part)).collect::<Result<Vec<_>>>()?.into_iter());
        let method = if root.iter().all(|&form| form >= 0) { Method::MisereNim } else { Method::MisereSearch };
        // Each entry is a sum, and the part and the option of that part that are being tried.
        let mut path = vec![(root.clone(), 0, 0)];
        while let Some((sum, part, option)) = path.last_mut() {
            self.count_position()?;
            let forms = &mut self.solver.known.forms;
            if forms.known(sum).is_some() {
                path.pop();
            } else if *part == sum.len() {
                forms.wins.insert(sum.clone(), false);
            } else if let Some(next) =
                forms.option(sum, *part, *option).filter(|_| *part == 0 || sum[*part - 1] != sum[*part])
            {
                match forms.known(&next) {
                    Some(true) => *option += 1,
                    Some(false) => drop(forms.wins.insert(sum.clone(), true)),
                    None => path.push((next, 0, 0)),
                }
            } else {
                (*part, *option) = (*part + 1, 0);
            }
        }
        Ok((Outcome::win_if(self.solver.known.forms.known(&root) == Some(true)), self.note(method)))
    }
}

/// The reduced game tree of a single position.
struct Trees;

impl Recurrence for Trees {
    type Node = Position;
    type Answer = Form;
    /// The number of parts in each option.
    type Kept = Vec<usize>;
    const WANTED: (&str, &str) = ("game tree", "`outcome` handles cycles");

    fn known(runtime: &mut Runtime) -> &mut HashMap<Position, Form> {
        &mut runtime.solver.known.forms.of_position
    }

    fn position(node: Position) -> Position {
        node
    }

    fn expand(runtime: &mut Runtime, position: Position) -> Result<(Vec<usize>, Vec<Position>)> {
        if runtime.nim_heap(position).is_some() {
            return Ok((Vec::new(), Vec::new()));
        }
        let options = runtime.option_parts(position, Side::Left)?.1;
        Ok((options.iter().map(|parts| parts.len()).collect(), options.into_iter().flatten().map(Position).collect()))
    }

    fn combine(runtime: &mut Runtime, position: Position, sizes: Vec<usize>, answers: &[Form]) -> Result<Form> {
        if let Some(size) = runtime.nim_heap(position) {
            return Ok(size);
        }
        let mut answers = answers.iter().copied();
        let mut options: Vec<Sum> = sizes.into_iter().map(|size| reduced(answers.by_ref().take(size))).collect();
        options.sort_unstable();
        options.dedup();
        // In misère play too, a heap of 1 beside another heap flips that heap's lowest bit.
        let as_heap = |sum: &Sum| match **sum {
            [] => Some(0),
            [size] if size >= 0 => Some(size),
            [1, size] => Some(size ^ 1),
            _ => None,
        };
        if let Some(heaps) = options.iter().map(as_heap).collect::<Option<Vec<Word>>>()
            && (heaps.is_empty() || heaps.iter().any(|&size| size <= 1))
        {
            return Ok(crate::theory::numbers::mex(&heaps));
        }
        let (forms, options): (_, Rc<[Sum]>) = (&mut runtime.solver.known.forms, options.into());
        Ok(*forms.by_options.entry(options.clone()).or_insert_with(|| {
            forms.trees.push(options);
            !(forms.trees.len() as Word - 1)
        }))
    }
}
