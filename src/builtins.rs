//! The built-ins, each declared once. A row gives the signature, the help, an example and the implementation; the
//! checker, both back ends, the REPL's help and the reference page all read it.

mod cases;
mod format;
mod games;
mod graphs;
mod impartial;
mod input;
mod lists;
mod numbers;
mod primitives;
mod scheme;
mod summaries;
mod symmetry;
#[cfg(test)]
mod tests;
mod text;
mod values;

#[cfg(feature = "jit")]
pub use self::{numbers::divisors_at_hand, primitives::key_of_pieces};
use std::sync::{LazyLock, OnceLock};

pub use cases::Enumerator;
pub use format::Specifier;
pub use scheme::Scheme;
pub use values::VALUE_OF_INT;

use crate::data::{Outcome, Side};
use crate::diagnostic::Diagnostic;
use crate::ir::{Edit, Operation, Primitive, Routine, RoutineCall, Step, Type, Word, to_size};
use crate::lab;
use crate::machine::{Effects, Machine, Result};
use crate::store::{Lists, Position};
use crate::world::{self, World};

/// The source of the built-in games.
pub const PRELUDE: &str = include_str!("builtins/prelude.game");

/// One meaning of a built-in's name.
pub struct Builtin {
    /// As the reference page shows it; see [`Scheme`].
    pub signature: &'static str,
    pub help: &'static str,
    /// A program, and what it prints.
    pub example: (&'static str, &'static str),
    /// What it does that a game may not, as in "reads input".
    pub effect: Option<&'static str>,
    pub inline: Option<Inline>,
    run: Option<fn(&mut Call) -> Result<Word>>,
    /// In place of `run`, where it has an effect.
    perform: Option<Perform>,
}

type Perform = fn(&mut Call, &mut World) -> Result<Word>;

/// How a built-in is lowered to the IR, where it is more than a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inline {
    Operation(Operation),
    /// The argument's own word.
    Same,
    Opposite,
    Length,
    Reduce(Reduction),
    Adapter(Adapter),
    Enumerator(Enumerator),
    Pick,
    Query(Question),
    SumOfPositions,
    /// `options(p, mover)`, where `mover` does not give the game sides.
    Options,
    /// `solve_as`, which is lowered apart from the body that it is in.
    StandIn,
    /// `m = remove(m, k)` changes the map in place.
    RemoveKey,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reduction {
    Sum,
    Xor,
    Count,
    Any,
    All,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Adapter {
    Reversed,
    Step,
    Enumerate,
    Zip,
}

/// A question whose answer holds no position.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Grundy,
    Outcome,
    Wins,
    Score,
    /// One that no table answers alone.
    Other,
}

/// A name that stands for a value, unless a variable hides it.
pub struct Constant {
    pub name: &'static str,
    pub ty: Type,
    pub word: Word,
    pub help: &'static str,
}

pub static CONSTANTS: [Constant; 7] = [
    Constant {
        name: "win",
        ty: Type::Outcome,
        word: Outcome::Win as Word,
        help: "The player to move can force a win.",
    },
    Constant { name: "lose", ty: Type::Outcome, word: Outcome::Lose as Word, help: "The opponent can force a win." },
    Constant { name: "draw", ty: Type::Outcome, word: Outcome::Draw as Word, help: "Neither player can force a win." },
    Constant { name: "left", ty: Type::Side, word: Side::Left as Word, help: "The side that positive values favour." },
    Constant {
        name: "right",
        ty: Type::Side,
        word: Side::Right as Word,
        help: "The side that negative values favour.",
    },
    Constant {
        name: "nothing",
        ty: Type::Position,
        word: Position::NOTHING.0,
        help: "The sum of no parts: it has no moves.",
    },
    Constant {
        name: "victory",
        ty: Type::Position,
        word: Position::VICTORY.0,
        help: "Whoever moves here has won the whole game.",
    },
];

/// The built-ins under their headings.
pub static GROUPS: [(&str, &[Builtin]); 14] = [
    ("Positions", games::POSITIONS),
    ("Queries", games::QUERIES),
    ("Values", values::ROWS),
    ("Misère theory and periods", impartial::ROWS),
    ("Numbers", numbers::ROWS),
    ("Lists", lists::LISTS),
    ("Summaries of lists", summaries::ROWS),
    ("Sums of games", games::SUMS),
    ("Maps", lists::MAPS),
    ("Strings", text::ROWS),
    ("All cases", cases::ROWS),
    ("Graphs", graphs::ROWS),
    ("Symmetry", symmetry::ROWS),
    ("Input and output", input::ROWS),
];

static ALL: LazyLock<Vec<&Builtin>> =
    LazyLock::new(|| GROUPS.iter().flat_map(|(_, rows)| rows.iter()).chain(values::FOR_PRELUDE).collect());

/// Where a name has several rows, the first is the one that undecided types get.
pub fn all() -> &'static [&'static Builtin] {
    &ALL[..ALL.len() - values::FOR_PRELUDE.len()]
}

/// Whether only the prelude may use a name that it or this table has.
pub fn is_private(name: &str) -> bool {
    name.starts_with('_')
}

pub fn row(index: usize) -> &'static Builtin {
    ALL[index]
}

/// The rows with this name.
pub fn named(name: &str) -> impl Iterator<Item = usize> {
    static ROWS: LazyLock<hashbrown::HashMap<&str, Vec<usize>>> = LazyLock::new(|| {
        let mut rows = hashbrown::HashMap::<_, Vec<_>>::new();
        ALL.iter().enumerate().for_each(|(index, row)| rows.entry(row.name()).or_default().push(index));
        rows
    });
    ROWS.get(name).into_iter().flatten().copied()
}

pub fn scheme(index: usize) -> &'static Scheme {
    static SCHEMES: LazyLock<Vec<OnceLock<Scheme>>> = LazyLock::new(|| ALL.iter().map(|_| OnceLock::new()).collect());
    SCHEMES[index].get_or_init(|| Scheme::parse(ALL[index].signature))
}

/// Starts a row. What follows adds the implementation.
const fn builtin(signature: &'static str, help: &'static str, program: &'static str, output: &'static str) -> Builtin {
    Builtin { signature, help, example: (program, output), effect: None, inline: None, run: None, perform: None }
}

impl Builtin {
    pub fn name(&self) -> &'static str {
        self.signature.split('(').next().unwrap_or_default()
    }

    const fn runs(self, run: fn(&mut Call) -> Result<Word>) -> Builtin {
        Builtin { run: Some(run), ..self }
    }

    const fn is(self, inline: Inline) -> Builtin {
        Builtin { inline: Some(inline), ..self }
    }

    const fn has_effect(self, effect: &'static str, perform: Perform) -> Builtin {
        Builtin { effect: Some(effect), perform: Some(perform), ..self }
    }
}

/// What an implementation works with. It borrows the arguments, and returns the first word of a result that it owns.
struct Call<'a> {
    machine: &'a mut Machine,
    arguments: &'a [Word],
    site: &'a RoutineCall,
    /// For a result of several words.
    results: &'a mut [Word],
}

/// Carries out a call for either back end.
#[inline]
pub fn run(machine: &mut Machine, site: &RoutineCall, arguments: &[Word], results: &mut [Word]) -> Result<()> {
    run_with(Call { machine, arguments, site, results }, |call| match &site.routine {
        _ if site.has_effect => call.machine.perform(site, arguments),
        Routine::Primitive(primitive) => primitives::run(call, *primitive),
        Routine::Builtin(index) => run_row(call, *index),
        Routine::Experiment(Step::Refute(names, sides)) => {
            Err(lab::refutation(call.machine, names, sides, &site.argument_types, arguments).into())
        }
        Routine::Experiment(step) => unreachable!("{step:?} has an effect"),
    })
}

/// The same for a call that is known to be of a built-in without an effect.
#[cfg(feature = "jit")]
#[inline(always)]
pub fn run_pure(machine: &mut Machine, site: &RoutineCall, arguments: &[Word], results: &mut [Word]) -> Result<()> {
    let Routine::Builtin(index) = site.routine else { unreachable!("{site:?} is no call of a built-in") };
    run_with(Call { machine, arguments, site, results }, |call| run_row(call, index))
}

#[inline(always)]
fn run_row(call: &mut Call, index: usize) -> Result<Word> {
    ALL[index].run.expect("a built-in that is called has an implementation")(call)
}

#[inline(always)]
fn run_with(mut call: Call, work: impl FnOnce(&mut Call) -> Result<Word>) -> Result<()> {
    let first = work(&mut call).map_err(|fault| fault.leaving_query(call.site.span))?;
    let Call { machine, arguments, site, results } = call;
    if machine.budget.is_speculating() && (site.gives_list || site.argument_types.first().is_some_and(Type::is_counted))
    {
        charge_lists(machine, site, arguments, first);
    }
    results.first_mut().into_iter().for_each(|result| *result = first);
    Ok(())
}

/// What a routine does to its first argument, if that is a list or a string and the result is made of its items.
pub fn edit_of(routine: &Routine, first: &Type) -> Option<Edit> {
    let edits =
        [("remove", Edit::Remove), ("insert", Edit::Insert), ("replace", Edit::Replace), ("sorted", Edit::Sort)];
    match (routine, first) {
        (Routine::Primitive(Primitive::Slice), _) => Some(Edit::Slice),
        (Routine::Primitive(Primitive::Concatenate), _) => Some(Edit::Join),
        (Routine::Builtin(row), Type::Str | Type::List(_)) => {
            edits.into_iter().find(|(name, _)| ALL[*row].name() == *name).map(|(_, edit)| edit)
        }
        _ => None,
    }
}

/// Charges an attempt for the lists that a call has read or made. Its next loop or call finds out if that was too much.
#[cold]
fn charge_lists(machine: &mut Machine, site: &RoutineCall, arguments: &[Word], result: Word) {
    let is_looked_up =
        matches!(site.routine, Routine::Primitive(Primitive::KeyOf | Primitive::OfKey | Primitive::MapFind));
    let read = site.argument_types.first().is_some_and(Type::is_counted).then(|| arguments[0]);
    let lists = read.into_iter().chain(site.gives_list.then_some(result));
    let words: usize = lists.map(|list| machine.store.lists.words(list).len()).sum();
    machine.budget.charge(if is_looked_up { 1 } else { words as Word / 8 });
}

impl Effects for world::Shared {
    fn perform(&self, machine: &mut Machine, site: &RoutineCall, arguments: &[Word]) -> Result<Word> {
        match &site.routine {
            Routine::Builtin(index) => {
                let perform = ALL[*index].perform.expect("a built-in with an effect has an implementation");
                perform(&mut Call { machine, arguments, site, results: &mut [] }, &mut self.borrow_mut())
            }
            Routine::Experiment(step) => lab::perform(machine, self, step, &site.argument_types, arguments),
            Routine::Primitive(Primitive::RandomCase(row)) => {
                cases::random(&mut Call { machine, arguments, site, results: &mut [] }, &mut self.borrow_mut(), *row)
            }
            Routine::Primitive(primitive) => unreachable!("{primitive:?} has no effect"),
        }
    }
}

/// Words that mostly need no allocation.
type Few = smallvec::SmallVec<[Word; 32]>;

impl Call<'_> {
    fn lists(&mut self) -> &mut Lists {
        &mut self.machine.store.lists
    }

    /// The words of the list that is word number `index` of the arguments.
    fn words(&self, index: usize) -> &[Word] {
        self.machine.store.lists.words(self.arguments[index])
    }

    fn text(&self, index: usize) -> String {
        self.machine.store.lists.text(self.arguments[index])
    }

    /// A list of the result's type, of words that are borrowed or hold no references.
    fn list(&mut self, words: Vec<Word>) -> Result<Word> {
        Ok(self.machine.store.lists.gather(self.site.shapes[0], words)?)
    }

    /// The same from words that are likely to be few.
    #[inline]
    fn short_list(&mut self, words: Few) -> Result<Word> {
        if words.spilled() {
            return self.list(words.into_vec());
        }
        let (shape, lists) = (self.site.shapes[0], self.lists());
        let list = lists.adopt(shape, &words)?;
        lists.retain_from(list, 0);
        Ok(list)
    }

    /// A list that may be changed, and is equal to the first argument.
    fn editable(&mut self) -> Result<Word> {
        let list = self.arguments[0];
        let is_last_use = self.site.is_last_use_of(0) && !self.arguments[1..].contains(&list);
        Ok(self.machine.store.lists.editable(list, is_last_use)?)
    }

    /// A list of lists or strings, from the words of each.
    fn list_of_lists<I: IntoIterator<Item = Word>>(&mut self, items: impl IntoIterator<Item = I>) -> Result<Word> {
        let ([outer, inner], lists) = (self.site.shapes, &mut self.machine.store.lists);
        let items = items
            .into_iter()
            .map(|item| self.machine.stop.check().and_then(|()| lists.gather(inner, item.into_iter().collect())));
        let items = items.collect::<Result<_, _>>()?;
        Ok(lists.adopt_vec(outer, items)?)
    }

    fn string(&mut self, text: &str) -> Result<Word> {
        Ok(self.lists().string(text)?)
    }

    /// A count that is word number `index` of the arguments, if there is memory for that many `T`s.
    fn count<T>(&self, index: usize, what: &str) -> Result<usize> {
        if self.arguments[index] < 0 {
            return fail(format!("{what} is negative: {}", self.arguments[index]));
        }
        let count = to_size(self.arguments[index]);
        self.machine.stop.reserve::<T>(count)?;
        Ok(count)
    }

    /// The text of each argument, as it prints.
    fn data(&self) -> Result<Vec<crate::data::Data>> {
        Ok(self.machine.store.export_all(&self.site.argument_types, self.arguments)?)
    }
}

fn fail<T>(message: String) -> Result<T> {
    Err(Diagnostic::new(message).into())
}
