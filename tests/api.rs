//! The Rust API, as a program that embeds the interpreter uses it.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{fs, thread};

use sprague::{Data, Error, ErrorKind, Interrupter, Options, Outcome, Session, Side};

fn on_both_back_ends(options: Options, test: impl Fn(Session)) {
    [true, false].into_iter().for_each(|jit| test(Session::with_options(options.clone().jit(jit))));
}

fn int(session: &mut Session, text: &str) -> i64 {
    let [Data::Int(number)] = session.eval(text).unwrap()[..] else { panic!("`{text}` is not one number") };
    number
}

#[test]
fn results_come_back_as_data() {
    let text = r#"(true, "a", [1: [2]], nim(2) + nim(1), value("{0|1}"), lose, right)"#;
    let expected = Data::Tuple(vec![
        Data::Bool(true),
        Data::Str("a".into()),
        Data::Map(vec![(Data::Int(1), Data::List(vec![Data::Int(2)]))]),
        Data::Position("nim(1) + nim(2)".into()),
        Data::Value("1/2".into()),
        Data::Outcome(Outcome::Lose),
        Data::Side(Side::Right),
    ]);
    assert_eq!(expected.to_string(), r#"(true, "a", [1: [2]], nim(1) + nim(2), 1/2, lose, right)"#);
    assert_eq!(Session::new().eval(text).unwrap(), [expected]);
}

#[test]
fn a_redefinition_reaches_its_users() {
    on_both_back_ends(Options::new(), |mut session| {
        session.eval("let most = 2; game pile(n) { move pile(n - k) for k in 1..=min(n, most) }").unwrap();
        assert_eq!(int(&mut session, "sg(pile(7))"), 1);
        assert_eq!(int(&mut session, "let most = 3; sg(pile(7))"), 3);
    });
}

#[test]
fn a_failed_call_leaves_only_its_output() {
    on_both_back_ends(Options::new(), |mut session| {
        session.eval("var m = [1: [2]]; fn spoil(var m: [int: [int]]) { m[1].push(3); m[9].push(0) }").unwrap();
        let error = session.eval("let extra = 1; 5; print(\"before\"); spoil(var m)").unwrap_err();
        assert_eq!(error.message(), "the map has no key 9");
        assert_eq!(session.take_output(), "before\n");
        assert_eq!(session.take_output(), "");
        assert_eq!(session.eval("m[2] = [4]; m").unwrap()[0].to_string(), "[1: [2], 2: [4]]");
        assert!(session.eval("extra").is_err());
    });
}

#[test]
fn an_error_has_a_place_in_characters() {
    let error = Session::new().eval("1\n\"石子\" + nme\nother").unwrap_err();
    assert_eq!(error.location().unwrap().to_string(), "eval:2:8");
    assert!(error.to_string().contains("`nme`") && error.to_string().contains("`other`"), "{error}");
    assert_eq!(Session::new().import("no such file.game").unwrap_err().location(), None);
}

#[test]
fn an_import_takes_a_path_or_a_name() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("own.game");
    fs::write(&path, "let size = 6\nprint(1)\nfn bad() = 1 / 0").unwrap();
    let mut session = Session::new();
    session.import(&path).unwrap();
    session.import("kayles").unwrap();
    // Winning Ways, the table of Kayles.
    assert_eq!(int(&mut session, "sg(kayles(size))"), 3);
    assert_eq!(session.take_output(), "");
    assert!(session.eval("bad()").unwrap_err().location().unwrap().file.ends_with("own.game"));
}

#[test]
fn experiments_write_to_the_output() {
    let mut session = Session::new();
    for statement in ["table n for n in 0..9", "plot n for n in 0..9", "guess n % 3 for n in 0..60", "explain nim(1)"] {
        assert_eq!(session.eval(statement).unwrap(), []);
        assert!(session.take_output().ends_with('\n'), "{statement}");
    }
}

#[test]
fn input_is_read_across_calls_until_it_is_replaced() {
    let mut session = Session::new();
    assert_eq!(session.eval("at_end()").unwrap(), [Data::Bool(true)]);
    session.set_input("1 2 3");
    assert_eq!([int(&mut session, "read_int()"), int(&mut session, "read_int()")], [1, 2]);
    session.set_input(b"9".to_vec());
    assert_eq!(int(&mut session, "read_int()"), 9);
}

#[test]
fn the_seed_decides_the_random_stream() {
    let draw = |seed, jit| int(&mut Session::with_options(Options::new().seed(seed).jit(jit)), "random(0..1e18)");
    assert_eq!(draw(1, true), draw(1, false));
    assert_ne!(draw(1, true), draw(2, true));
}

#[test]
fn a_session_carries_on_after_a_limit() {
    on_both_back_ends(Options::new().timeout(Duration::from_secs(1)).max_memory(1 << 30), |mut session| {
        session.eval("let kept = 4").unwrap();
        for runaway in ["while true {}", "[0; 1e12]"] {
            assert_eq!(session.eval(runaway).unwrap_err().kind(), ErrorKind::Limit);
            assert_eq!(int(&mut session, "sum(1..=kept)"), 10);
        }
    });
}

#[test]
fn another_thread_can_interrupt() {
    on_both_back_ends(Options::new(), |mut session| {
        let (interrupter, is_over) = (session.interrupter(), AtomicBool::new(false));
        let result = thread::scope(|scope| {
            scope.spawn(|| {
                while !is_over.load(Ordering::Relaxed) {
                    interrupter.interrupt();
                    thread::sleep(Duration::from_millis(20));
                }
            });
            let result = session.eval("while true {}");
            is_over.store(true, Ordering::Relaxed);
            result
        });
        assert_eq!(result.unwrap_err().kind(), ErrorKind::Interrupted);
        interrupter.interrupt();
        assert_eq!(int(&mut session, "sum(0..5)"), 10);
    });
}

#[test]
fn a_small_stack_is_enough() {
    let work = || {
        on_both_back_ends(Options::new(), |mut session| {
            let nested = format!("fn deep() = {}1{}{}", "(".repeat(190), ")".repeat(190), " + 1".repeat(1_500));
            session.eval(&nested).unwrap();
            session.eval("fn depth(n) = if n == 0 { deep() } else { depth(n - 1) + 1 }").unwrap();
            assert_eq!(int(&mut session, "depth(50_000)"), 51_501);
        });
    };
    thread::Builder::new().stack_size(2 << 20).spawn(work).unwrap().join().unwrap();
}

#[test]
fn errors_and_handles_can_cross_threads() {
    fn shared<T: Send + Sync + Clone + 'static>(value: T) -> T {
        thread::spawn(move || value).join().unwrap()
    }
    let mut session = Session::new();
    let _: Interrupter = shared(session.interrupter());
    let error: Error = shared(session.eval("check false").unwrap_err());
    assert!(Box::<dyn std::error::Error + Send + Sync>::from(error).to_string().contains("check failed"));
}
