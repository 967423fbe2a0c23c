//! Times reins beside other rule engines, on the same rules and invoices, in one run.

mod engines;
mod invoices;
mod rules;
mod typed;

use std::hint::black_box;
use std::time::Instant;

use engines::{ByHand, Cel, Engine, Regorus, Reins, Zen};
use typed::Typed;

/// The allocator of the `reins` binary, for every engine alike.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const INVOICES: usize = 1000;
const ROUNDS: usize = 31;

/// One pass over all the invoices: already parsed, or from their JSON.
type Pass<'i> = Box<dyn FnMut(bool) + 'i>;

fn contender<'i, E: Engine + 'i>(
    name: &'static str,
    rules: usize,
    invoices: &'i [String],
) -> (&'static str, Pass<'i>) {
    let (mut engine, mut reference) = (E::new(rules), ByHand::new(rules));
    let parsed: Vec<_> = invoices.iter().map(|json| engine.parse(json)).collect();
    for (json, invoice) in invoices.iter().zip(&parsed) {
        let expected = reference.parse(json);
        assert_eq!(
            engine.fired(invoice),
            reference.fired(&expected),
            "{name} disagrees on {json}"
        );
    }
    let pass = move |from_json| {
        for (json, invoice) in invoices.iter().zip(&parsed) {
            let fresh = if from_json {
                Some(engine.parse(black_box(json)))
            } else {
                None
            };
            black_box(engine.fired(fresh.as_ref().unwrap_or(invoice)));
        }
    };
    (name, Box::new(pass))
}

fn main() {
    let seed = std::env::args()
        .nth(1)
        .map_or(1, |seed| seed.parse().expect("the argument is a seed"));
    let invoices = invoices::generate(INVOICES, seed);
    println!("Median ns per invoice over {ROUNDS} interleaved rounds, and as a multiple of reins.");
    for (rules, from_json) in [(18, false), (18, true), (20, false), (20, true)] {
        let mut contenders = [
            contender::<Reins>("reins", rules, &invoices),
            contender::<Zen>("zen-expression", rules, &invoices),
            contender::<Cel>("cel", rules, &invoices),
            contender::<Regorus>("regorus", rules, &invoices),
            contender::<ByHand>("Rust, untyped", rules, &invoices),
            contender::<Typed>("Rust, typed", rules, &invoices),
        ];
        let mut times = [const { Vec::new() }; 6];
        for _ in 0..ROUNDS {
            for ((_, pass), times) in contenders.iter_mut().zip(&mut times) {
                let start = Instant::now();
                pass(from_json);
                times.push(start.elapsed().as_nanos() / INVOICES as u128);
            }
        }
        let medians = times.map(|mut times| *times.select_nth_unstable(ROUNDS / 2).1);
        println!(
            "\n{rules} rules, {}",
            if from_json {
                "from JSON"
            } else {
                "already parsed"
            }
        );
        for ((name, _), median) in contenders.iter().zip(medians) {
            println!(
                "  {name:<15} {median:>7} {:>7.2}x",
                median as f64 / medians[0] as f64
            );
        }
    }
}
