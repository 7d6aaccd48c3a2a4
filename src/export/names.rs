//! Gives each thing a name in C++: the user's own, unless that would mean something else there.

use hashbrown::HashSet;

use super::runtime::Helpers;

/// The keywords up to C++26, the macros in lower case that headers define, and the names that exported code relies on.
const RESERVED: &str = "\
    alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t char32_t class compl \
    concept const consteval constexpr constinit const_cast continue contract_assert co_await co_return co_yield \
    decltype default delete do double dynamic_cast else enum explicit export extern false float for friend goto if \
    inline int long mutable namespace new noexcept not not_eq nullptr operator or or_eq private protected public \
    register reinterpret_cast requires return short signed sizeof static static_assert static_cast struct switch \
    template this thread_local throw true try typedef typeid typename typeof union unsigned using virtual void \
    volatile wchar_t while xor xor_eq \
    alloca assert errno i386 issubnormal linux math_errhandling offsetof sched_priority setjmp stderr stdin stdout \
    strdupa strndupa timeradd timerclear timercmp timerisset timersub unix va_arg va_copy va_end va_start \
    be16toh be32toh be64toh htobe16 htobe32 htobe64 htole16 htole32 htole64 le16toh le32toh le64toh \
    get ll map max min move pair std tie tuple vector";

/// The names that are in use.
#[derive(Clone)]
pub struct Names<'a> {
    helpers: &'a Helpers,
    taken: HashSet<String>,
    /// The same names, in the order of their taking.
    history: Vec<String>,
}

impl<'a> Names<'a> {
    pub fn new(helpers: &'a Helpers) -> Names<'a> {
        Names { helpers, taken: HashSet::new(), history: Vec::new() }
    }

    /// A free name that is as close to this one as can be. It may be empty, for any value.
    pub fn take(&mut self, wanted: &str) -> String {
        let wanted = if wanted.is_empty() { "value" } else { wanted };
        let spell = |it: char| if it.is_ascii() { it.into() } else { format!("u{:04x}", it as u32) };
        let spelt: String = wanted.chars().map(spell).collect();
        // Names with two underscores together, or one at the start, belong to the compiler.
        let words: Vec<&str> = spelt.split('_').filter(|word| !word.is_empty()).collect();
        let is_lettered = words.first().is_some_and(|word| word.starts_with(char::is_alphabetic));
        let stem = if is_lettered { words.join("_") } else { format!("unnamed{}", words.join("_")) };
        // A longer name with a capital may be a macro, such as `EOF`, or a type of the runtime.
        let is_reserved = (stem.len() > 2 && stem.starts_with(char::is_uppercase))
            || RESERVED.split(' ').any(|word| word == stem)
            || self.helpers.has(&stem);
        let mut names = (1..).map(|number| match number {
            1 if is_reserved => format!("{stem}_"),
            1 => stem.clone(),
            _ if is_reserved => format!("{stem}_{number}_"),
            _ => format!("{stem}_{number}"),
        });
        let name = names.find(|name| !self.taken.contains(name)).expect("the numbers do not run out");
        self.keep(&name);
        name
    }

    /// Takes a name that was given elsewhere.
    pub fn keep(&mut self, name: &str) {
        if self.taken.insert(name.into()) {
            self.history.push(name.into());
        }
    }

    /// Frees a name that has gone unused.
    pub fn free(&mut self, name: &str) {
        self.taken.remove(name);
    }

    pub fn mark(&self) -> usize {
        self.history.len()
    }

    /// Frees the names that have been taken since a mark.
    pub fn free_since(&mut self, mark: usize) {
        self.history.split_off(mark).iter().for_each(|name| self.free(name));
    }
}
