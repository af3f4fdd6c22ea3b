//! DStress's measurements (the dissertation's §3.5). Each member is a thread, and its links are queues whose bytes are counted.

use std::time::{Duration, Instant};

use hadal_graph::{
    Bounds, Cost, Design, Model, PROGRAMS, Rates, core_periphery, figure_of, in_the_clear, rehearse, time_transfer,
};
use hadal_plan::PrivacyCost;

use crate::memory::{in_mib, peak_kib};
use crate::{Result, Settings};

/// Blocks, with the paper's milliseconds for a transfer between two.
const TRANSFERS: [(usize, f64); 2] = [(8, 285.0), (20, 610.0)];
/// Banks, degree, iterations and block. The last is the paper's run.
const RUNS: [(usize, usize, u32, usize); 3] = [(20, 10, 5, 8), (40, 5, 2, 20), (100, 10, 7, 8)];
const PROJECTED: (usize, usize, u32, usize) = (1750, 100, 11, 20);
const PAPER_HOURS: f64 = 4.8;
const PAPER_MB: f64 = 750.0;
const BITS_PER_SECOND: f64 = 100e6;
const UNSOUND: &str = "the design has no noise";

/// Eisenberg-Noe, with the periphery shocked. A unit is protected, so that the noise does not hide a wrong answer. That
/// makes no difference to the work.
fn design((banks, degree, iterations, block): (usize, usize, u32, usize), message_bits: u32) -> Design {
    let bounds = Bounds { largest: (1 << message_bits) - 1, outside: 0.3, penalty: 0 };
    let percents = (0..banks).map(|bank| if bank < banks / 5 { 0 } else { 90 }).collect();
    let model = Model { program: PROGRAMS[0], degrees: vec![degree; banks], percents, iterations, bounds };
    Design { model, block, protects: 1, cost: PrivacyCost::of(0.3, 1e-9), fan_in: Design::USUAL_FAN_IN }
}

/// By Linux's account.
fn thread_seconds() -> Option<f64> {
    let line = std::fs::read_to_string("/proc/thread-self/schedstat").ok()?;
    Some(line.split(' ').next()?.parse::<f64>().ok()? / 1e9)
}

fn transfers(settings: &Settings) -> Result<()> {
    println!("\nA transfer of 12 bits: the slowest member's milliseconds in each step");
    println!("block  encrypt  add up  adjust  decrypt   total   paper   ratio");
    for (block, paper) in TRANSFERS {
        let all =
            time_transfer(&design((100, 10, 7, block), 12), settings.runs as usize).ok_or("a transfer went wrong")?;
        let best = all.into_iter().min_by_key(|own| own.iter().sum::<Duration>()).unwrap_or_default();
        let [encrypt, add, adjust, decrypt] = best.map(|own| own.as_secs_f64() * 1000.0);
        let total = encrypt + add + adjust + decrypt;
        println!(
            "{block:5}  {encrypt:7.1}  {add:6.1}  {adjust:6.1}  {decrypt:7.1}  {total:6.1}  {paper:6}  {:6.3}",
            total / paper
        );
    }
    Ok(())
}

fn measure(design: &Design, rates: &Rates) -> Result<()> {
    let (model, noises, count) = (&design.model, design.noises().ok_or(UNSOUND)?, design.vertices());
    let (banks, started) = (core_periphery(count, count / 5, model.degrees[0]), Instant::now());
    if banks.iter().enumerate().any(|(number, bank)| model.check(number, bank).is_err()) {
        return Err("a bank is out of bounds".into());
    }
    let all = rehearse(design, &banks, |_, work| {
        work();
        thread_seconds()
    });
    let (all, elapsed) = (all.ok_or("a member failed")?, started.elapsed().as_secs_f64());
    let shares = all.iter().map(|own| own.share.ok().flatten()).collect::<Option<Vec<_>>>().ok_or("the run failed")?;
    if figure_of(shares).abs_diff(in_the_clear(model, &banks).0 as i64) > noises.answer.margin(1e-6) {
        return Err("the answer is further from the clear one than its noise allows".into());
    }
    let (members, predicted) = (&all[..count], Cost::of(design, &noises, rates).mean());
    let seconds =
        members.iter().map(|own| own.measured).sum::<Option<f64>>().map_or(f64::NAN, |own| own / count as f64);
    let sent = members.iter().map(|own| own.sent).sum::<u64>() as f64 / count as f64;
    println!(
        "{count:5}  {:6}  {:10}  {:5}  {elapsed:9.1}  {seconds:8.2}  {:5.2}  {:7.1}  {:5.2}  {:13.1}",
        model.degrees[0],
        model.iterations,
        design.block,
        predicted.seconds / seconds,
        sent / 1e6,
        predicted.sent as f64 / sent,
        all[count].measured.unwrap_or(f64::NAN),
    );
    Ok(())
}

fn project(rates: &Rates) -> Result<()> {
    let design = design(PROJECTED, 16);
    let cost = Cost::of(&design, &design.noises().ok_or(UNSOUND)?, rates);
    let (hours, mean) = (cost.seconds(BITS_PER_SECOND, 0.0) / 3600.0, cost.mean());
    println!(
        "\nProjected for 1,750 banks, degree 100, 11 iterations and blocks of 20, at one core and 100 Mbit/s each"
    );
    println!("{:.0} minutes, {:.2} of the paper's {PAPER_HOURS} hours.", hours * 60.0, hours / PAPER_HOURS);
    println!("With round trips of 20 ms, {:.0} minutes.", cost.seconds(BITS_PER_SECOND, 0.02) / 60.0);
    for (who, load) in [("A member", mean), ("The coordinator", cost.coordinator)] {
        println!("{who} works for {:.0} seconds, and sends {:.0} MB.", load.seconds, load.sent as f64 / 1e6);
    }
    println!(
        "That is {:.1} times the paper's traffic for a member. An update has {} ANDs.",
        mean.sent as f64 / 1e6 / PAPER_MB,
        cost.ands
    );
    Ok(())
}

pub(crate) fn run(settings: &Settings) -> Result<()> {
    let rates = Rates::measure();
    transfers(settings)?;
    println!(
        "\nWhole runs with 16-bit messages, for each member, triples included. Each ratio is the model's to the measured"
    );
    println!("banks  degree  iterations  block  elapsed s  member s  ratio  sent MB  ratio  coordinator s");
    for (banks, degree, iterations, block) in RUNS {
        let banks = (banks as f64 * settings.scale.min(1.0)) as usize;
        if banks >= block {
            measure(&design((banks, degree, iterations, block), 16), &rates)?;
        }
    }
    println!("Memory: {}. The model's rates, in seconds: {rates:?}", in_mib(peak_kib("self")));
    project(&rates)
}
