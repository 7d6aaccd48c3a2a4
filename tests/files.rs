//! Sources and input as people save them: the same result as from a clean file, or a message that names the cause.

mod common;

use common::{Folder, run};

const PROGRAM: &str = "# 取石子\ngame 堆(n) {\n  move 堆(n - k) for k in 1..=min(n, 3)\n}\nsg(堆(10))\n\"先手\"\n";
const JUDGE: &str = "fn judge() { print(read_word(), read_int()) for _ in 0..read_int() }";
const INPUT: &str = "2\n甲 -1\nb 20\n";

/// The same text as different editors would save it.
fn saved_forms(text: &str) -> Vec<(&'static str, Vec<u8>)> {
    let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
    vec![
        ("clean", text.into()),
        ("byte order mark", format!("\u{feff}{text}").into()),
        ("CRLF", text.replace('\n', "\r\n").into()),
        ("CR", text.replace('\n', "\r").into()),
        ("UTF-16LE", windows.encode_utf16().flat_map(u16::to_le_bytes).collect()),
        ("UTF-16BE", windows.encode_utf16().flat_map(u16::to_be_bytes).collect()),
        ("tabs", text.replace(' ', "\t").into()),
        ("no-break spaces", text.replace(' ', "\u{a0}").into()),
        ("no last newline", text.trim_end().into()),
        ("blank lines", text.replace('\n', " \n\n").into()),
        ("DOS end mark", format!("{text}\x1a").into()),
    ]
}

#[test]
fn a_source_gives_the_same_result_however_it_was_saved() {
    let folder = Folder::with(&[("题目/主 程序.game", "import \"规则.game\"\nsg(堆(10))")]);
    for (form, bytes) in saved_forms(PROGRAM) {
        folder.write("题目/规则.game", &bytes);
        assert_eq!(folder.run(&["run", "题目/规则.game"], "").success(), "2\n先手\n", "{form}");
        assert_eq!(folder.run(&["run", "题目/主 程序.game"], "").success(), "2\n", "{form}");
        assert_eq!(run(&["run", "-"], &bytes).success(), "2\n先手\n", "{form}");
    }
}

#[test]
fn piped_entries_give_the_same_result_however_they_were_saved() {
    for (form, bytes) in saved_forms(PROGRAM) {
        assert_eq!(run(&[], &bytes).success(), "2\n先手\n", "{form}");
        assert_eq!(run(&[], [b"7\n", &bytes[..]].concat()).success(), "7\n2\n先手\n", "{form}, after other lines");
    }
}

#[test]
fn a_piped_line_in_doubt_fails_alone() {
    let bytes = ["len('é')\n".as_bytes(), b"2 # caf\xe9\nlen('caf\xe9')\n", "len('\u{fffd}é')".as_bytes()].concat();
    assert_eq!(run(&[], bytes).fails(2, &["<stdin>:3:9", "not UTF-8"]).stdout, "1\n2\n2\n");
}

#[test]
fn a_place_counts_lines_and_characters_however_the_source_was_saved() {
    for (form, bytes) in saved_forms("let 甲乙 = 1\n甲乙 + 丙\n") {
        run(&["run", "-"], bytes).fails(2, &[if form == "blank lines" { "<stdin>:3:6" } else { "<stdin>:2:6" }]);
    }
}

#[test]
fn an_old_encoding_is_accepted_in_comments_only() {
    // In GBK the first is 中 and then a character that ends in the byte of a backslash. The second is Latin-1.
    for text in [&b"\xd6\xd0\x95\x5c"[..], b"mis\xe8re"] {
        assert_eq!(run(&["run", "-"], [b"1 # ", text, b"\n2"].concat()).success(), "1\n2\n");
        run(&["run", "-"], [b"1\nlen(\"", text, b"\")"].concat()).fails(2, &["<stdin>:2:", "not UTF-8"]);
    }
}

#[test]
fn a_source_in_doubt_is_refused_with_the_cause() {
    let unmarked: Vec<u8> = "sg(nim(5))".encode_utf16().flat_map(u16::to_le_bytes).collect();
    run(&["run", "-"], unmarked).fails(2, &["UTF-16"]);
    run(&["run", "-"], b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0").fails(2, &["<stdin>:1:8", "binary"]);
    for (text, character) in [("max(1，2)", "`，`"), ("abs（1)", "`（`"), ("print(“a”)", "`“`"), ("1；2", "`；`")]
    {
        run(&["run", "-"], text).fails(2, &[character]);
    }
    assert_eq!(run(&["run", "-"], "\"“甲”，（乙）\" # ；").success(), "“甲”，（乙）\n");
}

#[test]
fn input_gives_the_same_result_however_it_was_saved() {
    let folder = Folder::with(&[("评测.game", JUDGE)]);
    for (form, bytes) in saved_forms(INPUT) {
        assert_eq!(folder.run(&["judge", "评测.game"], bytes).success(), "甲 -1\nb 20\n", "{form}");
    }
}

#[test]
fn input_in_doubt_is_refused_with_its_line() {
    let folder = Folder::with(&[("a.game", JUDGE)]);
    for number in ["1.5", "1,000", "１２", "12x", "9223372036854775808"] {
        folder.run(&["judge", "a.game"], format!("1\r\na {number}\r\n")).fails(2, &["line 2"]);
    }
    folder.run(&["judge", "a.game"], "1\na 12345678901234567890").fails(2, &["line 2", &i64::MAX.to_string()]);
    folder.run(&["judge", "a.game"], b"1\n\xd6\xd0 1\n").fails(2, &["line 2", "UTF-8"]);
    assert_eq!(folder.run(&["judge", "a.game"], "2\na 1\nb").fails(2, &["end"]).stdout, "a 1\n");
}

#[test]
#[cfg(target_os = "linux")]
fn a_path_need_not_be_utf8() {
    use std::ffi::OsStr;
    use std::os::unix::ffi::OsStrExt;

    let folder = Folder::with(&[]);
    let path = folder.0.path().join(OsStr::from_bytes(b"\xd6\xd0.game"));
    std::fs::write(&path, "check true\n7").unwrap();
    assert_eq!(common::finish(common::command(&["run"]).arg(path), "").success(), "7\n");
    assert!(folder.run(&["test", "."], "").success().ends_with("1 passed, 0 failed\n"));
}
