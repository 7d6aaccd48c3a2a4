//! Misère play of sums of impartial games that end.
//!
//! Grundy values say nothing here, so the sum is searched. Only reductions that hold in every sum are used (Conway,
//! On Numbers and Games, chapter 12): parts with the same game tree are the same; a part whose options are all Nim
//! heaps, one of them 0 or 1, is the Nim heap of their mex; two heaps of 1 cancel; and Bouton's rule ends the search
//! once only Nim heaps are left.
//!
//! For instance, a row of three in Kayles has the options `2`, `1` and `1 + 1 = 0`, so it is the Nim heap 3.

#[cfg(test)]
mod tests;

use std::rc::Rc;

use hashbrown::HashMap;

use super::numbers::mex;

/// A Nim heap of this size if it is at least zero, and otherwise the complement of an index into [`Forms::trees`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Form(i64);

impl Form {
    pub fn heap(size: i64) -> Form {
        Form(size)
    }

    pub fn is_heap(self) -> bool {
        self.0 >= 0
    }
}

/// Forms in ascending order, with no heap of 0 and at most one of 1.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Sum(Rc<[Form]>);

impl FromIterator<Form> for Sum {
    fn from_iter<I: IntoIterator<Item = Form>>(forms: I) -> Sum {
        let mut odd = false;
        let forms = forms.into_iter().inspect(|form| odd ^= form.0 == 1);
        let mut kept: Vec<Form> = forms.filter(|form| !matches!(form.0, 0 | 1)).collect();
        kept.extend(odd.then_some(Form(1)));
        kept.sort_unstable();
        Sum(kept.into())
    }
}

/// Bouton's rule: whether the mover wins misère Nim, given the xor of the heaps and whether one exceeds 1.
pub fn wins_nim(xor: i64, has_large_heap: bool) -> bool {
    (xor != 0) == has_large_heap
}

#[derive(Default)]
pub struct Forms {
    /// The options of each form that is not a Nim heap.
    trees: Vec<Rc<[Sum]>>,
    by_options: HashMap<Rc<[Sum]>, Form>,
    wins: HashMap<Sum, bool>,
}

impl Forms {
    /// The form of a game with these options.
    pub fn with_options(&mut self, mut options: Vec<Sum>) -> Form {
        options.sort_unstable();
        options.dedup();
        // In misère play too, a heap of 1 beside another heap flips that heap's lowest bit.
        let as_heap = |sum: &Sum| match *sum.0 {
            [] => Some(0),
            [Form(size @ 0..)] => Some(size),
            [Form(1), Form(size)] => Some(size ^ 1),
            _ => None,
        };
        if let Some(heaps) = options.iter().map(as_heap).collect::<Option<Vec<i64>>>()
            && (heaps.is_empty() || heaps.iter().any(|&size| size <= 1))
        {
            return Form(mex(&heaps));
        }
        let options: Rc<[Sum]> = options.into();
        *self.by_options.entry(options.clone()).or_insert_with(|| {
            self.trees.push(options);
            Form(!(self.trees.len() as i64 - 1))
        })
    }

    /// The number of sums that have been searched.
    pub fn settled(&self) -> u64 {
        self.wins.len() as u64
    }

    /// Whether the player to move wins. `spend` charges each step.
    pub fn wins<E>(&mut self, root: &Sum, mut spend: impl FnMut() -> Result<(), E>) -> Result<bool, E> {
        // Each entry is a sum, and the part and the option of that part that are being tried.
        let mut path = vec![(root.clone(), 0, 0)];
        while let Some((sum, part, option)) = path.last_mut() {
            spend()?;
            if self.known(sum).is_some() {
                path.pop();
            } else if *part == sum.0.len() {
                self.wins.insert(sum.clone(), false);
            } else if (*part == 0 || sum.0[*part - 1] != sum.0[*part])
                && let Some(next) = self.option(&sum.0, *part, *option)
            {
                match self.known(&next) {
                    Some(true) => *option += 1,
                    Some(false) => drop(self.wins.insert(sum.clone(), true)),
                    None => path.push((next, 0, 0)),
                }
            } else {
                (*part, *option) = (*part + 1, 0);
            }
        }
        Ok(self.known(root) == Some(true))
    }

    /// The option of `sum` that replaces its part number `part` by that part's option number `option`.
    fn option(&self, sum: &[Form], part: usize, option: usize) -> Option<Sum> {
        let rest = sum[..part].iter().chain(&sum[part + 1..]).copied();
        match sum[part].0 {
            size @ 0.. => ((option as i64) < size).then(|| rest.chain([Form(option as i64)]).collect()),
            tree => self.trees[!tree as usize].get(option).map(|parts| rest.chain(parts.0.iter().copied()).collect()),
        }
    }

    fn known(&self, sum: &Sum) -> Option<bool> {
        if sum.0.iter().all(|form| form.is_heap()) {
            let xor = sum.0.iter().fold(0, |xor, heap| xor ^ heap.0);
            return Some(wins_nim(xor, sum.0.iter().any(|heap| heap.0 > 1)));
        }
        self.wins.get(sum).copied()
    }
}
