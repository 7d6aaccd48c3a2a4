//! Shrinks the random choices behind a failing input, as Hypothesis does (MacIver and Donaldson, 2020).
//!
//! The generator makes an input of any sequence of choices, so every candidate is valid. Choices that are missing at
//! the end count as zeros.

/// A choice is tried at each value below this, since the values that fail seldom form an interval.
const SMALL: u64 = 12;
/// Every run of up to this many choices is tried as one item of a list.
const LONGEST_ITEM: usize = 32;
/// Two choices are changed together if they are at most this far apart.
const REACH: usize = 8;
/// The random endings that are tried after each lowered choice.
const REDRAWS: usize = 16;

/// The smallest failure so far.
pub trait Subject {
    type Halt;

    fn choices(&self) -> &[u64];

    /// How many choices the generator makes, given these. It is cheap, as the command is not run.
    fn length_of(&mut self, choices: &[u64]) -> Result<Option<usize>, Self::Halt>;

    /// Takes these choices in place of its own, if they give a smaller input that fails too.
    fn adopts(&mut self, choices: &[u64]) -> Result<bool, Self::Halt>;
}

type Pass<S> = fn(&mut S, usize) -> Result<(), <S as Subject>::Halt>;

/// Goes on until no pass helps. The costlier passes wait for the cheaper ones to be done.
pub fn shrink<S: Subject>(subject: &mut S) -> Result<(), S::Halt> {
    let passes: [Pass<S>; 5] = [lower, drop_items, drop_run, change_pair, redraw];
    let mut next = 0;
    while let Some(pass) = passes.get(next) {
        let (before, mut place) = (subject.choices().to_vec(), 0);
        while place < subject.choices().len() {
            pass(subject, place)?;
            place += 1;
        }
        next = if subject.choices() == before { next + 1 } else { 0 };
    }
    Ok(())
}

/// Tries the present choices with a change.
fn adopts<S: Subject>(subject: &mut S, change: impl FnOnce(&mut Vec<u64>)) -> Result<bool, S::Halt> {
    let mut choices = subject.choices().to_vec();
    change(&mut choices);
    subject.adopts(&choices)
}

/// Lowers one choice, with zeros after it or with the same choices.
fn lower<S: Subject>(subject: &mut S, place: usize) -> Result<(), S::Halt> {
    let mut failing = subject.choices()[place];
    let mut takes = |value| {
        Ok(adopts(subject, |it| *it = [&it[..place], &[value]].concat())? || adopts(subject, |it| it[place] = value)?)
    };
    for value in 0..SMALL.min(failing + 1) {
        if takes(value)? {
            return Ok(());
        }
    }
    let mut passing = SMALL - 1;
    while passing + 1 < failing {
        let middle = passing.midpoint(failing);
        if takes(middle)? {
            failing = middle;
        } else if middle - 1 > passing && takes(middle - 1)? {
            failing = middle - 1;
        } else {
            passing = middle;
        }
    }
    Ok(())
}

/// If a choice is the length of a list, lowers it and takes out the choices of as many items.
fn drop_items<S: Subject>(subject: &mut S, place: usize) -> Result<(), S::Halt> {
    let mut count = subject.choices()[place];
    while count > 0 && place < subject.choices().len() {
        let mut lowered = subject.choices().to_vec();
        let Some(less) = lowered[place].checked_sub(count) else {
            count = lowered[place];
            continue;
        };
        lowered[place] = less;
        let saved = subject.length_of(&lowered)?.map_or(0, |length| lowered.len().saturating_sub(length));
        let sizes = (1..=LONGEST_ITEM).filter(|&size| count == 1 && saved > 0 && size != saved);
        let mut is_adopted = false;
        for size in (saved > 0).then_some(saved).into_iter().chain(sizes) {
            // Many items at once go in blocks that do not overlap.
            for start in
                (place + 1..=lowered.len() - size.min(lowered.len())).step_by(if count == 1 { 1 } else { size })
            {
                let choices = [&lowered[..start], &lowered[start + size..]].concat();
                is_adopted = is_adopted
                    || subject.length_of(&choices)?.is_some_and(|length| length <= choices.len())
                        && subject.adopts(&choices)?;
            }
        }
        count /= if is_adopted { 1 } else { 2 };
    }
    Ok(())
}

/// Takes out a few choices, such as a round of a loop that goes on at random.
fn drop_run<S: Subject>(subject: &mut S, place: usize) -> Result<(), S::Halt> {
    for size in 1..=4.min(subject.choices().len() - place) {
        if adopts(subject, |it| drop(it.drain(place..place + size)))? {
            break;
        }
    }
    Ok(())
}

/// Lowers a choice together with a later one, or at its expense, which keeps a difference, an xor or a sum.
fn change_pair<S: Subject>(subject: &mut S, place: usize) -> Result<(), S::Halt> {
    let (choices, first) = (subject.choices().to_vec(), subject.choices()[place]);
    for (other, &second) in choices.iter().enumerate().skip(place + 1).take(if first == 0 { 0 } else { REACH }) {
        let together = [first.min(second), first.min(second) / 2, 1, 2];
        let together = together.into_iter().filter_map(|by| Some((first.checked_sub(by)?, second.checked_sub(by)?)));
        let moved = [first, 1].map(|by| (first - by, second.saturating_add(by)));
        for pair in together.chain([(second, first), (first / 2, second / 2)]).chain(moved) {
            if adopts(subject, |it| (it[place], it[other]) = pair)? {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// Lowers a choice and draws small ones after it, for a failure that needs several of them to change at once.
fn redraw<S: Subject>(subject: &mut S, place: usize) -> Result<(), S::Halt> {
    let (choices, mut random) = (subject.choices().to_vec(), fastrand::Rng::with_seed(place as u64));
    let largest = choices.iter().copied().max().unwrap_or(0);
    for round in 0..if choices[place] == 0 { 0 } else { REDRAWS } {
        let lowered = if round % 2 == 0 { choices[place] - 1 } else { random.u64(..choices[place]) };
        let most = random.u64(1..=largest.saturating_add(2));
        let rest = (place + 1..choices.len()).map(|_| random.u64(..=most));
        if subject.adopts(&choices[..place].iter().copied().chain([lowered]).chain(rest).collect::<Vec<_>>())? {
            break;
        }
    }
    Ok(())
}
