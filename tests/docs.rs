//! The README and the manual: their programs print what the pages show, and their links lead somewhere.
//!
//! A fenced block tagged `game` is a program. The blocks directly after it, if any, are its `input`, and then either
//! its whole `output` or a piece of the `error` that it must end in. With `game continued`, it is added to the program
//! before it and only the new output counts. With `game native`, it is too slow for the evaluator, which skips it.
//!
//! `UPDATE_DOCS=1 cargo test --test docs` rewrites the `output` blocks that exist, and the README's picture.

mod common;

use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};

use common::{BACK_ENDS, Folder, Run};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const PICTURE: &str = "piles.svg";

#[test]
fn programs_print_what_the_pages_show() {
    let pages = pages();
    assert!(pages.iter().any(|page| !page.snippets().is_empty()));
    let faults: Vec<String> = std::thread::scope(|scope| {
        let workers: Vec<_> = pages.iter().map(|page| scope.spawn(|| run_page(page))).collect();
        workers.into_iter().flat_map(|worker| worker.join().unwrap()).collect()
    });
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn the_picture_is_what_the_readme_draws() {
    let (readme, folder) = (Page::read(Path::new(ROOT).join("README.md")), Folder::with(&[]));
    let snippet = readme.snippets().into_iter().find(|snippet| snippet.program.contains(PICTURE)).unwrap();
    snippet.run(&folder, &[]).success();
    let (drawn, path) = (folder.read(PICTURE), Path::new(ROOT).join("docs/images").join(PICTURE));
    if is_updating() {
        fs::write(&path, &drawn).unwrap();
    }
    assert!(read_text(&path) == drawn, "{} is stale; run this test again with UPDATE_DOCS=1", path.display());
}

#[test]
fn relative_links_resolve() {
    let mut broken = Vec::new();
    for page in pages() {
        for link in page.links().into_iter().filter(|link| !link.contains("://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((&link, ""));
            let target = if file.is_empty() { page.path.clone() } else { page.path.with_file_name(file) };
            if !target.exists() || !(anchor.is_empty() || Page::read(target).anchors().any(|it| it == anchor)) {
                broken.push(format!("{}: {link}", page.path.display()));
            }
        }
    }
    assert!(broken.is_empty(), "these links lead nowhere:\n{}", broken.join("\n"));
}

#[test]
fn the_readme_links_to_every_page() {
    let links = Page::read(Path::new(ROOT).join("README.md")).links();
    for page in pages().iter().filter(|page| !page.path.ends_with("README.md")) {
        assert!(links.iter().any(|link| Path::new(ROOT).join(link) == page.path), "{}", page.path.display());
    }
}

/// Runs a page's programs, and describes each result that differs from the page.
fn run_page(page: &Page) -> Vec<String> {
    let (mut faults, mut text, folder) = (Vec::new(), page.text.clone(), Folder::with(&[]));
    let mut updates = Vec::new();
    for (back_end, flags) in BACK_ENDS.into_iter().enumerate() {
        let mut printed = String::new();
        for snippet in page.snippets().into_iter().filter(|snippet| flags.is_empty() || !snippet.is_native) {
            let run = snippet.run(&folder, flags);
            let mut fault = |what: String| faults.push(format!("{} {flags:?}: {what}", page.place(snippet.start)));
            if let Some(error) = snippet.error {
                if !(1..=3).contains(&run.status) || !run.stderr.contains(error) {
                    fault(format!("expected an error with `{error}`, but got status {}:\n{}", run.status, run.stderr));
                }
                continue;
            }
            let earlier = if snippet.is_continued { printed.as_str() } else { "" };
            match (run.stdout.strip_prefix(earlier), snippet.output) {
                _ if run.status != 0 || !run.stderr.is_empty() => {
                    fault(format!("status {}:\n{}", run.status, run.stderr))
                }
                (None, _) => fault("it changes what the program before it prints".into()),
                (Some(own), Some(block)) if is_updating() => {
                    updates.extend((back_end == 0).then(|| (block, own.to_string())))
                }
                (Some(own), block) if own != &page.text[block.clone().unwrap_or(0..0)] => {
                    fault(format!("the page does not show what it prints:\n{own}"))
                }
                _ => {}
            }
            printed = run.stdout;
        }
    }
    updates.into_iter().rev().for_each(|(block, output)| text.replace_range(block, &output));
    if text != page.text {
        fs::write(&page.path, text).unwrap();
    }
    faults
}

fn is_updating() -> bool {
    std::env::var_os("UPDATE_DOCS").is_some()
}

fn pages() -> Vec<Page> {
    let manual = fs::read_dir(Path::new(ROOT).join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let manual = manual.filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    manual.chain([Path::new(ROOT).join("README.md")]).map(Page::read).collect()
}

/// Git may check text out with CRLF.
fn read_text(path: &Path) -> String {
    fs::read_to_string(path).unwrap().replace("\r\n", "\n")
}

struct Page {
    path: PathBuf,
    text: String,
    blocks: Vec<Block>,
    /// The lines outside fenced blocks.
    prose: Vec<String>,
}

struct Block {
    tag: String,
    content: Range<usize>,
    /// Whether only blank lines part it from the block before.
    is_attached: bool,
}

/// A `game` block, with the programs and the input of those that it continues in front of its own.
#[derive(Default)]
struct Snippet<'a> {
    start: usize,
    program: String,
    input: String,
    is_continued: bool,
    is_native: bool,
    output: Option<Range<usize>>,
    error: Option<&'a str>,
}

impl Snippet<'_> {
    fn run(&self, folder: &Folder, flags: &[&str]) -> Run {
        folder.write("snippet.game", &self.program);
        folder.run(&[&["run", "snippet.game", "--timeout", "300"], flags].concat(), &self.input)
    }
}

impl Page {
    fn read(path: PathBuf) -> Page {
        let (text, mut blocks, mut prose) = (read_text(&path), Vec::new(), Vec::new());
        let (mut open, mut end, mut is_attached) = (None, 0, false);
        for line in text.split_inclusive('\n') {
            end += line.len();
            match (line.trim().strip_prefix("```"), open) {
                (Some(tag), None) => open = Some((tag, end)),
                (Some(""), Some((tag, start))) => {
                    blocks.push(Block { tag: tag.into(), content: start..end - line.len(), is_attached });
                    (open, is_attached) = (None, true);
                }
                (None, None) if !line.trim().is_empty() => {
                    prose.push(line.trim().to_string());
                    is_attached = false;
                }
                _ => {}
            }
        }
        assert!(open.is_none(), "{} ends inside a block", path.display());
        Page { path, text, blocks, prose }
    }

    fn snippets(&self) -> Vec<Snippet<'_>> {
        let (mut snippets, mut blocks) = (Vec::<Snippet>::new(), self.blocks.iter().peekable());
        while let Some(block) = blocks.next() {
            let (start, tags) = (block.content.start, block.tag.split_whitespace().collect::<Vec<_>>());
            match tags[..] {
                ["game"] | ["game", "continued" | "native"] | ["game", "continued", "native"] => {}
                ["game" | "input" | "output" | "error", ..] => panic!("{}: nothing tests this", self.place(start)),
                _ => continue,
            }
            let mut snippet = Snippet { start, is_continued: tags.contains(&"continued"), ..Snippet::default() };
            if snippet.is_continued {
                let earlier = snippets.iter().rfind(|snippet| snippet.error.is_none());
                let earlier = earlier.unwrap_or_else(|| panic!("{}: nothing to continue", self.place(start)));
                (snippet.program, snippet.input) = (earlier.program.clone(), earlier.input.clone());
                snippet.is_native = earlier.is_native;
            }
            let mut attached = |tag| blocks.next_if(|it| it.is_attached && it.tag == tag).map(|it| it.content.clone());
            snippet.is_native |= tags.contains(&"native");
            snippet.program += &self.text[block.content.clone()];
            snippet.input += attached("input").map_or("", |input| &self.text[input]);
            snippet.error = attached("error").map(|error| self.text[error].trim());
            snippet.output = snippet.error.is_none().then(|| attached("output")).flatten();
            snippets.push(snippet);
        }
        snippets
    }

    fn place(&self, offset: usize) -> String {
        format!("{}:{}", self.path.display(), self.text[..offset].lines().count())
    }

    /// The targets of links and images. Text between backquotes is code, whatever it looks like.
    fn links(&self) -> Vec<String> {
        let text: String = self.prose.join(" ").split('`').step_by(2).collect();
        text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0.to_string())).collect()
    }

    /// The anchors that GitHub gives the headings.
    fn anchors(&self) -> impl Iterator<Item = String> {
        self.prose.iter().filter(|line| line.starts_with('#')).map(|heading| {
            let words = heading.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
            words.chars().filter(|&it| it.is_alphanumeric() || it == '-' || it == '_').collect()
        })
    }
}
