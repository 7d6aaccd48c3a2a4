//! The bundled games read a board or a strip as people paste it, and refuse one that they could misread.

mod common;

use common::{Folder, eval};

/// Asserts that `question` has one answer, whichever of the `spellings` stands for its `$`.
#[track_caller]
fn reads_alike(game: &str, question: &str, spellings: &[&str], answer: &str) {
    let questions: String = spellings.iter().map(|text| question.replace('$', &format!("{text:?}")) + "\n").collect();
    assert_eq!(eval(&format!("import {game}\n{questions}")).success(), format!("{answer}\n").repeat(spellings.len()));
}

/// Asserts that the message has each of `fragments`, apart from the source that it quotes.
#[track_caller]
fn refuses(game: &str, question: &str, fragments: &[&str]) {
    let stderr = eval(&format!("import {game}\n{question}")).fails(2, &[]).stderr;
    let words = stderr.lines().take_while(|line| !line.contains("╭─")).flat_map(str::split_whitespace);
    let message = words.filter(|word| *word != "│").collect::<Vec<_>>().join(" ");
    assert!(fragments.iter().all(|fragment| message.contains(fragment)), "{question}: {stderr}");
}

#[test]
fn boards_may_have_capitals_and_any_separator() {
    let boards = ["xxo/...", "XXO|...", "xxo\n___\n", "X X O\r\n- - -", "|x|x|o|\n|.|.|.|", "x.|X.|o.", "XXO"];
    reads_alike("clobber", "value(clobber_board($))", &boards, "^");
    let grids = ["x../.../...", "X..|...|...", "x........", "X|_|_\n_|_|_\n_|_|_", "x . .\n. . .\n. . ."];
    reads_alike("tic_tac_toe", "best(tic_tac_toe_grid($))", &grids, r#"[tic_tac_toe_grid("x../.o./...")]"#);
    let (boards, record) = ([".O/OX", ".o/ox", "_ O/O X"], "[(1, 2), (2, 2), (2, 1)]");
    let question = format!("could_win(split($, '/'), {record})");
    reads_alike("rabbit_and_egg", &question, &boards, "[true, false, true]");
    reads_alike("rabbit_and_egg", "outcome(sliding([$], 0, 0), left)", &[".O|OX", ".o/ox"], "win");
    // Egg replies in the corner and Rabbit is stuck, where a step down would have won.
    let question = "by_formula(split($, '/'), [(1, 2), (1, 3)])";
    reads_alike("rabbit_and_egg", question, &[".OX/OOX", ".ox/oox"], "[1]");
}

#[test]
fn strips_may_have_either_case_and_any_empty_cell() {
    reads_alike("toads_and_frogs", "value(toads_and_frogs($))", &["TFT.TFF", "tft_tff", "T F T □ T F F\n"], "^");
    reads_alike("mock_turtles", "sg(turtle_row($))", &["THHT", "thht", "T H H T"], "6");
    reads_alike("hackenbush", "value(stalk($))", &["BRR", "brr", "B R R"], "1/4");
    reads_alike("hackenbush", "value(hackenbush([(0, 1, $)]))", &["R", "r"], "-1");
    reads_alike("crosses", "wins(strip($))", &["xx.", "XX.", "X X _"], "true");
    reads_alike("circle_letters", "len(moves(ring($)))", &["A...", "a...", "a---"], "4");
    reads_alike("zero_one", "sg(strip($))", &["0...", "0___", "0 . . ."], "3");
    reads_alike("iris_tree", "(by_rules(2, [(1, 2)], $), by_formula(2, [(1, 2)], $))", &["0?", "0 ?"], "(1, 1)");
}

#[test]
fn a_stray_mark_is_named_with_the_marks_that_there_are() {
    let cases = [
        ("clobber", "clobber_board('xqo')", r#""x" for a black stone, "o" for a white one"#),
        ("tic_tac_toe", "outcome(tic_tac_toe_grid('qqq/.../...'))", r#""x", "o" and ".""#),
        ("toads_and_frogs", "value(toads_and_frogs('TqF'))", r#""T" for a toad, "F" for a frog"#),
        ("mock_turtles", "sg(turtle_row('Hq'))", r#""H" for heads and "T" for tails"#),
        ("hackenbush", "stalk('Bq')", r#""G" for a green one"#),
        ("hackenbush", "value(hackenbush([(0, 1, 'q')]))", r#""G" for green"#),
        ("crosses", "wins(strip('..q..'))", r#""x" for a cross"#),
        ("circle_letters", "wins(ring('..q'))", r#""A", "B" and ".""#),
        ("zero_one", "wins(strip('..q'))", r#""0", "1" and ".""#),
        ("iris_tree", "by_rules(2, [(1, 2)], '0q')", r#""0", "1" or "?""#),
        ("iris_tree", "by_formula(2, [(1, 2)], '0q')", r#""0", "1" or "?""#),
        ("rabbit_and_egg", "wins(sliding(['.q'], 0, 0), left)", r#""O" and "X""#),
        ("rabbit_and_egg", "by_formula(['.q'], [])", r#""O" and "X""#),
    ];
    for (game, question, legend) in cases {
        refuses(game, question, &[r#""q" is not a mark"#, legend]);
    }
}

#[test]
fn a_board_of_the_wrong_shape_is_refused() {
    refuses("clobber", "clobber_board('XO|X')", &["row 2 has length 1", "black stone"]);
    refuses("clobber", "clobber_board('xo||ox')", &["row 2 has length 0"]);
    refuses("clobber", "clobber_board('xo|ox/xo|ox')", &[r#""|" is not a mark"#]);
    refuses("clobber", "clobber_board(join(['x'; 65], ''))", &["at most 64 cells"]);
    refuses("tic_tac_toe", "outcome(tic_tac_toe_grid('x./..../...'))", &["row 2 has length 4"]);
    refuses("tic_tac_toe", "outcome(tic_tac_toe_grid('x.../..../....'))", &["3 rows of 3 cells"]);
    refuses("tic_tac_toe", "outcome(tic_tac_toe_grid('o../.../...'))", &["moves first"]);
    refuses("rabbit_and_egg", "by_formula(['.O', 'OXO'], [])", &["row 2 has length 3"]);
    refuses("rabbit_and_egg", "by_rules(['.O', 'O.'], [])", &["one gap"]);
    refuses("hackenbush", "value(hackenbush([(0, 1, 'BR')]))", &["needs one colour"]);
    refuses("iris_tree", "by_formula(2, [(1, 2)], '0?1')", &["expected 2 marks, but found 3"]);
}

#[test]
fn a_blank_that_could_be_an_empty_cell_is_refused() {
    refuses("clobber", "clobber_board('x o')", &["a blank", "for an empty cell"]);
    refuses("toads_and_frogs", "value(toads_and_frogs('TF '))", &["a blank", "for an empty cell"]);
}

#[test]
fn a_short_row_of_a_plain_clobber_board_ends_in_empty_cells() {
    let program = "import clobber; clobber_board('xo/x') == clobber_board('xo/x.'); value(clobber_board(''))";
    assert_eq!(eval(program).success(), "true\n0\n");
}

#[test]
fn the_names_of_the_reader_do_not_reach_a_program() {
    let folder = Folder::with(&[("own.game", "fn diagram_rows(n) = n + 1")]);
    let program = "import clobber; import boards; import 'own.game'; diagram_rows(1); value(clobber_board('X|O'))";
    assert_eq!(folder.run(&["eval", program], "").success(), "2\n*\n");
}
