//! The C++ that exported programs share, cut into sections of which a file gets only those that it needs.
//!
//! | In `runtime/*.hpp` | Meaning |
//! |---|---|
//! | `//: a b` on its own line | Starts the section with these names. It needs each section whose name its code uses |
//! | `//: a b` after code | That code needs these sections too |
//! | `//? a b` after code | The line is kept only if one of these sections is needed |
//! | `//? a b` on its own line | The same for the lines up to `//.` |

use std::collections::BTreeSet;
use std::sync::LazyLock;

use hashbrown::HashSet;

/// In the order in which C++ must see them.
const FILES: [&str; 7] = [
    include_str!("runtime/basics.hpp"),
    include_str!("runtime/lists.hpp"),
    include_str!("runtime/text.hpp"),
    include_str!("runtime/graphs.hpp"),
    include_str!("runtime/tables.hpp"),
    include_str!("runtime/positions.hpp"),
    include_str!("runtime/search.hpp"),
];

/// Each standard header, and the names from it that a file may use.
const HEADERS: [(&str, &str); 22] = [
    (
        "algorithm",
        "min max minmax copy sort find find_if find_if_not count unique rotate equal all_of any_of none_of min_element max_element next_permutation",
    ),
    ("bitset", "bitset"),
    ("cmath", "sqrt"),
    ("cstdint", "uintptr_t"),
    ("cstdio", "EOF snprintf"),
    ("cstdlib", "exit llabs"),
    ("functional", "function bit_or bit_xor less greater less_equal greater_equal equal_to not_equal_to"),
    ("initializer_list", "initializer_list"),
    ("iostream", "ios"),
    ("iterator", "back_inserter"),
    ("limits", "numeric_limits"),
    ("map", "map"),
    ("memory", "unique_ptr"),
    ("numeric", "accumulate gcd"),
    ("optional", "optional"),
    ("set", "set"),
    ("string", "string u32string"),
    ("tuple", "tuple tuple_size tie apply"),
    ("type_traits", "is_same_v is_enum_v is_scalar_v"),
    ("unordered_set", "unordered_set"),
    ("utility", "pair move exchange swap"),
    ("vector", "vector"),
];

struct Section {
    names: Vec<&'static str>,
    text: &'static str,
}

static SECTIONS: LazyLock<Vec<Section>> = LazyLock::new(|| {
    let texts = FILES.iter().flat_map(|file| file.trim_start_matches("//: ").split("\n//: "));
    let section = |text: &'static str| {
        let (names, text) = text.split_once('\n').unwrap_or((text, ""));
        Section { names: names.split_whitespace().collect(), text }
    };
    texts.map(section).collect()
});

/// Some sections, and all that those need.
#[derive(Clone, Default, PartialEq)]
pub struct Helpers(BTreeSet<usize>);

impl Helpers {
    pub fn has(&self, name: &str) -> bool {
        find(name).is_some_and(|index| self.0.contains(&index))
    }

    /// These, and the sections with the given names.
    pub fn with<'a>(&self, names: impl Iterator<Item = &'a str>) -> Helpers {
        let mut all = self.clone();
        all.0.extend(names.map(|name| find(name).unwrap_or_else(|| panic!("the runtime has no `{name}`"))));
        loop {
            let lines = all.0.iter().flat_map(|&index| all.lines(index));
            let needed: Vec<usize> = lines.flat_map(|(code, more)| needs(code, more)).collect();
            if needed.iter().all(|index| all.0.contains(index)) {
                return all;
            }
            all.0.extend(needed);
        }
    }

    pub fn text(&self) -> String {
        let section = |&index: &usize| {
            let text = self.lines(index).into_iter().flat_map(|(code, _)| [code, "\n"]).collect::<String>();
            Some(text.trim_end()).filter(|text| !text.is_empty()).map(|text| format!("{text}\n\n"))
        };
        self.0.iter().filter_map(section).collect()
    }

    /// The lines of a section that are kept, each with the names that it says that it needs.
    fn lines(&self, index: usize) -> Vec<(&'static str, &'static str)> {
        let (mut conditions, mut kept) = (Vec::new(), Vec::new());
        for line in SECTIONS[index].text.lines() {
            let (code, condition) = line.split_once("//? ").map_or((line, None), |(code, names)| {
                (code.trim_end(), Some(names.split(' ').any(|name| self.has(name))))
            });
            match condition {
                Some(holds) if code.is_empty() => conditions.push(holds),
                _ if code.trim() == "//." => drop(conditions.pop()),
                _ if condition == Some(false) || conditions.contains(&false) => {}
                _ => kept.push(code.split_once(" //: ").unwrap_or((code, ""))),
            }
        }
        kept
    }
}

fn find(name: &str) -> Option<usize> {
    SECTIONS.iter().position(|section| section.names.contains(&name))
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

/// The sections that a line of the runtime names. A plain word counts only where it is called, as it may be a variable.
fn needs(line: &str, more: &str) -> Vec<usize> {
    let line = line.split("//").next().unwrap_or_default().replace("'\"'", "").replace("\\\"", "");
    let code: String = line.split('"').step_by(2).collect();
    let mut found: Vec<usize> = more.split_whitespace().filter_map(find).collect();
    let mut is_member = false;
    for piece in code.split_inclusive(|character| !is_in_name(character)) {
        let word = piece.trim_end_matches(|character| !is_in_name(character));
        let is_plain = word != "ull" && word.chars().all(|character| character.is_ascii_lowercase());
        found.extend(find(word).filter(|_| !is_member && (!is_plain || piece.ends_with(['(', '<']))));
        is_member = piece.ends_with('.');
    }
    found
}

/// The `#include`s for some code.
pub fn includes(code: &str) -> String {
    let words: HashSet<&str> = code.split(|character| !is_in_name(character)).collect();
    let headers = HEADERS.iter().filter(|(_, names)| names.split(' ').any(|name| words.contains(name)));
    headers.map(|(header, _)| format!("#include <{header}>\n")).collect()
}

#[cfg(test)]
pub fn section_names() -> impl Iterator<Item = &'static str> {
    SECTIONS.iter().map(|section| section.names[0])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_mark_names_a_section() {
        let marks = FILES
            .iter()
            .flat_map(|file| file.lines())
            .filter_map(|line| line.split_once("//? ").or(line.split_once(" //: ")));
        for name in marks.flat_map(|(_, names)| names.split(' ')) {
            assert!(find(name).is_some(), "{name}");
        }
    }

    #[test]
    fn a_helper_brings_only_what_it_needs() {
        let helpers = Helpers::default().with(["wins"].into_iter());
        assert!(helpers.has("Search") && helpers.has("stop"));
        assert!(["Terms", "grundy_of", "Text", "ScoreTurn", "nim"].iter().all(|name| !helpers.has(name)));
        let all = Helpers::default().with(section_names()).text();
        assert!(["//:", "//?", "//."].iter().all(|mark| !all.contains(mark)));
    }
}
