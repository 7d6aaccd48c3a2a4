//! The text of every kind of feature, run as a program, gives what the search takes it to give.

use foldhash::HashSet;

use super::*;
use crate::theory::patterns::feature::Form;
use crate::theory::patterns::lanes::PROBES;
use crate::{Data, Session};

/// Whether a feature holds a function or a comprehension that is not yet `seen`.
fn is_new(feature: &Feature, seen: &mut HashSet<String>) -> bool {
    let own = match feature.form() {
        Form::Apply(function) => function.text.into(),
        Form::Each(each) => format!("{each:?} {}", feature.operands().len()),
        _ => String::new(),
    };
    feature.operands().iter().filter(|operand| is_new(operand, seen)).count() + usize::from(seen.insert(own)) > 0
}

#[test]
fn features_mean_the_same_in_the_language() {
    type Draw = fn(&mut Rng) -> Input;
    let questions: [(&[Shape], Draw); 7] = [
        (&[Shape::List, Shape::Int], |it| {
            vec![(0..it.usize(2..7)).map(|_| it.i64(1..9)).collect(), Datum::Number(it.i64(0..2))]
        }),
        (&[Shape::List, Shape::List], |it| {
            (0..2).map(|_| (0..it.usize(..6)).map(|_| it.i64(-1..3)).collect()).collect()
        }),
        (&[Shape::Text, Shape::Bool], |it| {
            vec![(0..it.usize(..8)).map(|_| [34, 92, 123][it.usize(..3)]).collect(), Datum::Number(it.i64(0..2))]
        }),
        (&[Shape::Text], |it| vec![(0..it.usize(1..8)).map(|_| it.i64(48..51)).collect()]),
        (&[Shape::Int; 3], |it| (0..3).map(|least| Datum::Number(it.i64(least..90))).collect()),
        (&[Shape::Edges, Shape::Int], |it| {
            let edges = it.usize(1..9);
            let ends = (1..=edges as i64).flat_map(|child| [it.i64(1..=child), child + 1]).collect();
            vec![ends, Datum::Number(it.i64(1..=edges as i64 + 1))]
        }),
        (&[Shape::Edges], |it| vec![(0..2 * it.usize(1..7)).map(|_| it.i64(0..7)).collect()]),
    ];
    let (mut random, mut count) = (Rng::with_seed(4), 0);
    let mut seen = HashSet::default();
    for (shapes, draw) in questions {
        let samples = samples(shapes, (0..PROBES).map(|_| draw(&mut random)).collect(), Kind::Int, |_| 0);
        let probes: Vec<&Sample> = samples.cases.iter().collect();
        let call = |(input, _): &&Sample| {
            let arguments: Vec<String> = shapes.iter().zip(input).map(|(shape, datum)| shape.literal(datum)).collect();
            format!("\nguessed({})", arguments.join(", "))
        };
        let calls: String = probes[..16].iter().map(call).collect();
        if shapes[0] == Shape::Text {
            seen.clear();
        }
        for atom in grammar::atoms(&samples, &probes, 10, 30_000_000, &Stop::default()) {
            if is_new(&atom.feature, &mut seen) {
                let text = steps::definitions(&atom.feature, &samples.variables, ["", ""]);
                let expected = probes[..16].iter().map(|case| Data::Int(atom.feature.number(&case.0).unwrap()));
                let results =
                    Session::new().eval(&format!("{text}{calls}")).unwrap_or_else(|error| panic!("{text}\n{error}"));
                assert_eq!(results, expected.collect::<Vec<_>>(), "{text}{calls}");
                count += 1;
            }
        }
    }
    assert!(count > 200, "{count}");
}
