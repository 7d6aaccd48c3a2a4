//! Compares a game with all the games `x + *k` at once, so that a large nimber's options need not be listed.
//!
//! Fix the number `x`. The set of `k` with `G >= x + *k` is finite or has a finite complement, and so is the set with
//! `G <= x + *k`. By the definition of order, `k` is in the first when no right option of `G` is at most `x + *k` and
//! no smaller `k` is in the second; the second is the mirror image. So both follow from the sets of `G`'s options.

use super::dyadic::Dyadic;
use super::number_up_star::{NumberUpStar, listable};
use super::{Result, SIDES, Side, Value, Values, remember};

/// A set of nimbers. Both kinds of list are ascending.
#[derive(Clone)]
pub(super) enum NimberSet {
    Only(Vec<u64>),
    AllBut(Vec<u64>),
}

use NimberSet::{AllBut, Only};

impl Values {
    /// For each side, the `k` such that it likes `value` at least as much as `number + *k`.
    pub(super) fn nimbers_matched(&mut self, value: Value, number: Dyadic) -> Result<[NimberSet; 2]> {
        let [left_stop, right_stop] = self.node(value).stops;
        if left_stop != number && right_stop != number {
            let all_if = |holds| if holds { AllBut(Vec::new()) } else { Only(Vec::new()) };
            return Ok([all_if(right_stop > number), all_if(left_stop < number)]);
        }
        if let Some(NumberUpStar { ups, star, .. }) = self.as_number_up_star(value) {
            return Ok(SIDES.map(|side| match ups * side.sign() {
                ..0 => Only(Vec::new()),
                0 => Only(vec![star]),
                1 => AllBut(vec![star ^ 1]),
                2.. => AllBut(Vec::new()),
            }));
        }
        if let Some(sets) = self.nimber_sets.get(&(value, number)) {
            return Ok(sets.clone());
        }
        self.descend()?;
        let options = SIDES.map(|side| self.stored_options(value, side).to_vec());
        let sets = self.nimbers_matched_by_form(&options, number)?;
        remember(&self.stop, &mut self.nimber_sets, (value, number), sets.clone())?;
        Ok(sets)
    }

    /// The same for any form whose value is not a number.
    pub(super) fn nimbers_matched_by_form(
        &mut self,
        [left, right]: &[Vec<Value>; 2],
        number: Dyadic,
    ) -> Result<[NimberSet; 2]> {
        let for_left = self.nimbers_unmatched(Side::Right, right, number)?;
        let for_right = self.nimbers_unmatched(Side::Left, left, number)?;
        // Whichever set starts first rules out all of the other.
        let [left_start, right_start] = [&for_left, &for_right].map(|set| set.first().unwrap_or(u64::MAX));
        Ok(if left_start < right_start {
            [for_left, Only(Vec::new())]
        } else if right_start < left_start {
            [Only(Vec::new()), for_right]
        } else {
            [for_left, for_right].map(|set| Only(set.first().into_iter().collect()))
        })
    }

    /// The `k` such that a side likes none of these values at least as much as `number + *k`.
    pub(super) fn nimbers_unmatched(&mut self, side: Side, values: &[Value], number: Dyadic) -> Result<NimberSet> {
        let mut matched = Vec::new();
        let mut candidates: Option<Vec<u64>> = None;
        for &value in values {
            self.stop.check()?;
            match (&self.nimbers_matched(value, number)?[side as usize], &mut candidates) {
                (Only(stars), _) => matched.extend(stars),
                (AllBut(stars), None) => candidates = Some(stars.clone()),
                (AllBut(stars), Some(candidates)) => candidates.retain(|star| stars.binary_search(star).is_ok()),
            }
        }
        matched.sort_unstable();
        matched.dedup();
        let unmatched = AllBut(matched);
        Ok(match candidates {
            Some(candidates) => Only(candidates.into_iter().filter(|&star| unmatched.contains(star)).collect()),
            None => unmatched,
        })
    }
}

impl NimberSet {
    pub fn contains(&self, star: u64) -> bool {
        match self {
            Only(stars) => stars.binary_search(&star).is_ok(),
            AllBut(stars) => stars.binary_search(&star).is_err(),
        }
    }

    pub fn first(&self) -> Option<u64> {
        match self {
            Only(stars) => stars.first().copied(),
            AllBut(stars) => Some(stars.iter().zip(0..).take_while(|&(&star, place)| star == place).count() as u64),
        }
    }

    /// The `k` below `end` for which `k ^ mask` is in the set.
    pub fn below(&self, end: u64, mask: u64) -> Result<Vec<u64>> {
        Ok(match self {
            Only(stars) => stars.iter().map(|star| star ^ mask).filter(|&star| star < end).collect(),
            AllBut(_) => (0..listable(end)?).filter(|star| self.contains(star ^ mask)).collect(),
        })
    }
}
