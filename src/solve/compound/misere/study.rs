//! A misère quotient of positions. Large heaps of take-and-break games join it by their rules, and others by their trees.

use hashbrown::HashMap;

use super::trees::{self, Visited, with_forms};
use crate::diagnostic::{Diagnostic, ErrorKind};
use crate::ir::Word;
use crate::machine::{Machine, Result};
use crate::passes::HeapRules;
use crate::solve::heaps;
use crate::store::{InstanceId, Position, PositionView};
use crate::theory::misere::{Element, Family, Form, Forms, Halt, Limit, MOST_ELEMENTS, Meter, Part, Quotient};

/// The units of work on a quotient that count as one position.
const WORK_FOR_POSITION: u64 = 32;
/// The number of studies that a machine keeps.
const MOST_KEPT: usize = 16;

/// An answer, or the error that says at which of its own limits the quotient ended.
pub type Limited<T> = std::result::Result<T, Diagnostic>;

#[derive(Default)]
pub struct Study {
    pub quotient: Quotient,
    pub visited: Visited,
    /// `None` is for a game whose heaps make no family.
    pub families: HashMap<InstanceId, Option<Heaps>>,
}

/// A family of the quotient.
#[derive(Clone)]
pub struct Heaps {
    pub number: usize,
    /// The size of its first heap, and of the first that it takes from the rules.
    pub base: Word,
    pub end: Word,
    pub rules: HeapRules,
}

/// What a study is kept for: sums of these games, and the misère nim values below the cap.
#[derive(PartialEq)]
struct Subject {
    games: Vec<InstanceId>,
    cap: u16,
}

/// The last that was used comes last. Each is with the sum that it was started for.
#[derive(Default)]
struct Kept(Vec<(Subject, Position, Study)>);

/// Works on the study that is kept for sums like this one.
pub fn with_study<T>(
    machine: &mut Machine,
    sum: Position,
    cap: u16,
    mut work: impl FnMut(&mut Machine, &mut Study) -> Result<Limited<T>>,
) -> Result<Limited<T>> {
    let mut games: Vec<_> =
        machine.store.positions.terms(sum).iter().filter_map(|term| instance_of(machine, term.0)).collect();
    games.sort_unstable_by_key(|game| game.0);
    games.dedup();
    let (subject, Kept(kept)) = (Subject { games, cap }, machine.caches.get());
    let fresh = || (sum, Study { quotient: Quotient::new(cap), ..Study::default() });
    let found = kept.iter().position(|it| it.0 == subject).map(|index| kept.remove(index));
    let (mut first, mut study) = found.map_or_else(fresh, |(_, first, study)| (first, study));
    let mut result = work(machine, &mut study);
    // What earlier sums have left in the quotient may be what makes it too large.
    if matches!(result, Ok(Err(_))) && first != sum {
        (first, study) = fresh();
        result = work(machine, &mut study);
    }
    if !matches!(result, Ok(Err(_))) {
        let Kept(kept) = machine.caches.get();
        kept.drain(..kept.len().saturating_sub(MOST_KEPT - 1));
        kept.push((subject, first, study));
    }
    result
}

/// Whether a sum is lost, if a quotient that is kept has all of its parts.
pub fn is_known_lost(machine: &Machine, sum: Position) -> Option<bool> {
    let (Kept(kept), terms) = (machine.caches.find()?, machine.store.positions.terms(sum));
    kept.iter().rev().find_map(|(.., study)| {
        let parts = terms.iter().map(|&(part, copies)| Some((study.known_part(machine, part)?, copies as u64)));
        let image = study.quotient.product(&parts.collect::<Option<Vec<_>>>()?)?;
        Some(study.quotient.monoid().is_lost(image))
    })
}

fn instance_of(machine: &Machine, part: Position) -> Option<InstanceId> {
    if let PositionView::Single(instance, _) = machine.store.positions.view(part) { Some(instance) } else { None }
}

/// The game and the key of a position whose key is one word.
pub fn as_heap(machine: &Machine, part: Position) -> Option<(InstanceId, Word)> {
    if let PositionView::Single(instance, &[size]) = machine.store.positions.view(part) {
        Some((instance, size))
    } else {
        None
    }
}

impl Study {
    /// The family that has this position, and its size.
    pub fn family_of(&self, machine: &Machine, part: Position) -> Option<(&Heaps, Word)> {
        let (instance, size) = as_heap(machine, part)?;
        self.families.get(&instance)?.as_ref().filter(|heaps| size >= heaps.base).map(|heaps| (heaps, size))
    }

    fn known_part(&self, machine: &Machine, part: Position) -> Option<Part> {
        match self.family_of(machine, part) {
            Some((heaps, size)) => Some(Part::Heap(heaps.number, size.abs_diff(heaps.base))),
            None => self.visited.get(&part).map(|&form| Part::Form(form)),
        }
    }

    /// The image of a single position, if it has been included.
    pub fn image(&self, machine: &Machine, part: Position) -> Option<Element> {
        self.quotient.image(self.known_part(machine, part)?)
    }

    /// The parts of a sum with their numbers of copies, ready to be included.
    pub fn parts(&mut self, machine: &mut Machine, sum: Position) -> Result<Vec<(Part, u64)>> {
        let terms = machine.store.ordered_terms(sum);
        terms.iter().try_for_each(|term| self.consider_family(machine, term.0))?;
        let part = |&(part, copies): &(Position, Word)| {
            let known = self.known_part(machine, part);
            Ok((known.map_or_else(|| self.form(machine, part).map(Part::Form), Ok)?, copies as u64))
        };
        terms.iter().map(part).collect()
    }

    pub fn form(&mut self, machine: &mut Machine, part: Position) -> Result<Form> {
        trees::form(machine, part, Some(&mut self.visited))
    }

    /// Starts a family if this is a large heap of a take-and-break game.
    pub fn consider_family(&mut self, machine: &mut Machine, part: Position) -> Result<()> {
        let Some((instance, _)) = as_heap(machine, part).filter(|heap| !self.families.contains_key(&heap.0)) else {
            return Ok(());
        };
        if let Some(rules) = heaps::regular_rules(machine, part)? {
            // Play may never reach some of the first heaps, so their errors are not the user's.
            let heaps = machine.attempt(1 << 26, |machine| self.start_family(machine, instance, rules))?;
            self.families.extend(heaps.map(|heaps| (instance, heaps)));
        }
        Ok(())
    }

    fn start_family(&mut self, machine: &mut Machine, instance: InstanceId, rules: HeapRules) -> Result<Option<Heaps>> {
        let end = heaps::first_regular(&rules);
        let Some((base, rule)) = heaps::shifted_rule(&rules, end) else { return Ok(None) };
        let mut forms_of = |sizes: &mut dyn Iterator<Item = Word>| -> Result<Vec<Form>> {
            let form = |size| {
                let heap = machine.store.position(instance, &[size])?;
                self.form(machine, heap)
            };
            sizes.map(form).collect()
        };
        if forms_of(&mut rules.leftovers.iter().copied())?.iter().any(|&form| form != Form::heap(0)) {
            return Ok(None);
        }
        let (initial, mut constants) = (forms_of(&mut (base..end))?, forms_of(&mut rules.constants.iter().copied())?);
        constants.extend(rules.can_vanish.then_some(Form::heap(0)));
        let number = self.quotient.add_family(Family::new(rule, constants, initial));
        Ok(Some(Heaps { number, base, end, rules }))
    }

    pub fn include(&mut self, machine: &mut Machine, parts: impl IntoIterator<Item = Part>) -> Result<Limited<()>> {
        let parts: Vec<Part> = parts.into_iter().collect();
        self.run(machine, |quotient, forms, meter| quotient.include(&parts, forms, meter))
    }

    /// Runs work on the quotient, and charges it to the machine.
    pub fn run<T>(
        &mut self,
        machine: &mut Machine,
        work: impl FnOnce(&mut Quotient, &mut Forms, &mut Meter) -> std::result::Result<T, Halt>,
    ) -> Result<Limited<T>> {
        let (stop, mut fault) = (machine.stop.clone(), None);
        let result = with_forms(machine, |machine, forms| {
            let mut poll = |work: u64| {
                fault = machine.count_positions((work / WORK_FOR_POSITION) as usize).err();
                fault.is_none()
            };
            work(&mut self.quotient, forms, &mut Meter::new(&stop, &mut poll))
        });
        let fault = match result {
            Ok(answer) => return Ok(Ok(answer)),
            Err(Halt::Limit(limit)) => return Ok(Err(self.limit_error(machine, limit)?)),
            Err(Halt::Stopped(reason)) => reason.into(),
            Err(Halt::Paused) => fault.expect("only a fault pauses the work"),
        };
        Err(if fault.is_stopped() { fault.noting(self.progress(machine)?) } else { fault })
    }

    fn limit_error(&self, machine: &mut Machine, limit: Limit) -> Result<Diagnostic> {
        let (message, help) = match limit {
            Limit::Order => (
                format!("the misère quotient has more than {MOST_ELEMENTS} elements, and may be infinite"),
                "many games have no finite quotient; smaller positions can still be asked about",
            ),
            Limit::Followers => (
                "the misère quotient grows at a position with too many different followers, and may be infinite".into(),
                "smaller positions can still be asked about",
            ),
            Limit::Work => (
                "the misère quotient was not finished within its limit of work, and may be infinite".into(),
                "it may grow for ever, or the heaps may have no period; smaller positions can still be asked about",
            ),
        };
        Ok(Diagnostic::new(message).with_kind(ErrorKind::Limit).note(self.progress(machine)?).help(help))
    }

    /// Says how far the work has come.
    fn progress(&self, machine: &mut Machine) -> Result<String> {
        let position = match self.quotient.last_tried() {
            Some(Part::Form(form)) => {
                let same = self.visited.iter().filter(|(_, other)| **other == form).map(|(position, _)| *position);
                same.min_by(|&a, &b| machine.store.compare_positions(a, b))
            }
            Some(Part::Heap(number, size)) => {
                let mut families = self.families.iter().filter_map(|(game, heaps)| Some((*game, heaps.as_ref()?)));
                let family = families.find(|(_, heaps)| heaps.number == number);
                family.map(|(game, heaps)| machine.store.position(game, &[heaps.base + size as Word])).transpose()?
            }
            None => None,
        };
        let (monoid, name) = (self.quotient.monoid(), position.map(|it| machine.store.brief_position(it)));
        let place = name.map_or("so far".into(), |name| format!("before `{name}`"));
        let kind = match self.quotient.cap() {
            1 => String::new(),
            cap => format!(" that also tells apart the misère nim values below {cap}"),
        };
        Ok(format!("{place}, the quotient{kind} has order {}, with {} lost", monoid.order(), monoid.lost().count()))
    }
}
