//! Seeded schemas, policies and queries under every protection. Every fifth seed has extreme values, and every tenth a
//! table with no rows. At odd seeds the two tables' columns have the same names. Some workers have five threads, and
//! some so little memory that a query which sorts runs frugally.

mod algorithms;
mod columns;
mod nested;
mod oracles;
mod queries;

use std::ops::Range;

use fastrand::Rng;
use hadal_api::ImportMode;
use hadal_plan::{Disclosure, Padding, Protection};

use self::columns::{Column, Kind, pick};
use self::nested::nested_query;
use self::oracles::Oracles;
use self::queries::{harder_query, query};
use crate::world::*;

const QUERIES: usize = 24;

/// Calls both `p3` and `c3` `v3`, and both keys `id`. SQL must then say whose it means.
fn alike(text: &str, is_sql: bool) -> String {
    let renamed = |word: &str| match word.as_bytes() {
        [table @ (b'p' | b'c'), b'0'..=b'9' | b'i', ..] if word.len() == 2 || &word[1..] == "id" => {
            let whose = if is_sql { format!("{}.", *table as char) } else { String::new() };
            format!("{whose}{}{}", if word.len() == 2 { "v" } else { "" }, &word[1..])
        }
        _ => word.to_owned(),
    };
    let pieces = text.split_inclusive(|own: char| !own.is_alphanumeric());
    let word = |piece: &str| piece.trim_end_matches(|own: char| !own.is_alphanumeric()).len();
    pieces.map(|piece| renamed(&piece[..word(piece)]) + &piece[word(piece)..]).collect()
}

/// Returns each query's disclosure. A fault is printed at once, and fails the test once every seed has run.
fn run(seeds: Range<u64>, protection: Protection, is_at_pool: bool) -> Vec<Disclosure> {
    let oracles = &mut Oracles::new();
    let each = || Vec::from_iter(seeds.flat_map(|seed| run_seed(seed, protection, is_at_pool, oracles)));
    // Planning needs the stack that the engine's own threads have, which a test's lacks.
    let thread = std::thread::Builder::new().stack_size(16 << 20);
    let all = std::thread::scope(|scope| thread.spawn_scoped(scope, each).unwrap().join().unwrap());
    let count = |verdict| all.iter().filter(|(own, _)| *own == verdict).count();
    println!(
        "Under {protection}: {} right, {} that overflowed, that DuckDB refused, or whose floats cancelled.",
        count(Some(true)),
        count(Some(false))
    );
    assert!(count(None) == 0 && count(Some(false)) * 10 < all.len(), "{} of {} are wrong", count(None), all.len());
    all.into_iter().filter_map(|(_, disclosure)| disclosure).collect()
}

/// For each query: whether it was judged, or `None` if it is wrong.
fn run_seed(
    seed: u64,
    protection: Protection,
    is_at_pool: bool,
    oracles: &mut Oracles,
) -> Vec<(Option<bool>, Option<Disclosure>)> {
    let (is_oblivious, is_extreme) = (protection != Protection::Ciphertext, seed % 5 == 4);
    let draw = &mut Rng::with_seed(seed);
    let sensitivities =
        *pick(draw, &[&["low"][..], &["low", "low", "high", "none"], &["low", "high"], &["high", "high", "none"]]);
    let kinds = [
        Kind::Integer,
        Kind::Integer,
        Kind::Decimal,
        Kind::Float,
        Kind::Text,
        Kind::Text,
        Kind::Date,
        Kind::Date,
        Kind::Boolean,
    ];
    let [mut parent, mut child] = ["p", "c"].map(|table| {
        Vec::from_iter(
            (0..)
                .zip(kinds)
                .map(|(at, kind)| Column::new(draw, format!("{table}{at}"), kind, sensitivities, is_extreme)),
        )
    });
    // These are slow, so only longer runs have them.
    let has_public_keys = seed % 6 == 4 && !is_oblivious;
    for column in parent[..3].iter_mut().chain(&mut child[1..3]).filter(|_| has_public_keys) {
        column.policy += *pick(draw, &[", paillier = true", ", elgamal = true", ", paillier = true, elgamal = true"]);
    }
    let key = pick(draw, &["low", "low", "low", "none", "high"]);
    let section = |columns: &[Column]| {
        columns.iter().map(|column| format!("{} = {{ {} }}\n", column.name, column.policy)).collect::<String>()
    };
    let policy = format!(
        "default_sensitivity = \"{key}\"\n[tables.p]\nprimary_key = [\"pid\"]\n[tables.p.columns]\npid.type = \"integer\"\n{}[tables.c.columns]\ncid.type = \"integer\"\nparent = {{ type = \"integer\", references = \"p.pid\" }}\n{}",
        section(&parent),
        section(&child)
    );
    let mut queries: Vec<_> = (0..QUERIES).map(|_| query(draw, &parent, &child)).collect();
    // These mostly finish locally under `ciphertext`, so there only longer runs have them.
    let harder = if is_oblivious || seed > 2 { QUERIES } else { 0 };
    queries.extend((0..harder).map(|_| harder_query(draw, &parent, &child)));
    let named = |text: String, is_sql| if seed % 2 == 1 { alike(&text, is_sql) } else { text };
    let (policy, queries) = (named(policy, false), Vec::from_iter(queries.into_iter().map(|sql| named(sql, true))));
    parent.iter_mut().chain(&mut child).for_each(|column| column.name = named(column.name.clone(), false));
    // Each many-to-many join multiplies a padded size, so there these are few and shallow.
    let is_padded = matches!(protection, Protection::Oblivious | Protection::Shares);
    let (count, readings) = (if is_padded || is_at_pool { 4 } else { harder }, if is_padded { 2 } else { 4 });
    let (ids, own_draw) = (if seed % 2 == 1 { ["id"; 2] } else { ["pid", "cid"] }, &mut Rng::with_seed(!seed));
    let nested = Vec::from_iter((0..count).map(|_| nested_query(own_draw, &parent, &child, ids, readings)));
    let (world, policy) = if is_oblivious {
        (
            World { protection: Some(protection), ..World::new() },
            policy
                + &named(
                    ["", "[tables.c]\nrow_tier = 50", "[tables.c]\nprimary_key = [\"cid\"]"][seed as usize % 3].into(),
                    false,
                ),
        )
    } else {
        (World::new().for_ciphertext(&queries[..QUERIES * 2 / 3].join(";")), policy)
    };

    let mut csv = |columns: &[Column], keys: &str, ids: Range<usize>| {
        let names: Vec<_> = columns.iter().map(|column| column.name.as_str()).collect();
        let row = |id: usize| {
            let parent = keys
                .contains("parent")
                .then(|| if draw.u8(..8) == 0 { String::new() } else { draw.u8(..16).to_string() });
            [id.to_string()]
                .into_iter()
                .chain(parent)
                .chain(columns.iter().map(|column| column.cell(draw)))
                .collect::<Vec<_>>()
                .join(",")
        };
        numbers(&format!("{},{}", named(keys.into(), false), names.join(",")), ids.map(row))
    };
    let [parents, children] = [seed % 20 != 15, seed % 10 != 5].map(usize::from);
    let files = [
        csv(&parent, "pid", 0..20 * parents),
        csv(&child, "cid,parent", 0..90 * children),
        csv(&child, "cid,parent", 90..120 * children),
    ];
    let request = |table, text| world.request(table, text, &policy, ImportMode::Create);
    let pool = is_at_pool.then(|| world.pool("far", 3));
    let workers = (!is_at_pool && (has_public_keys || (seed % 3 == 2 && !is_oblivious))).then(|| {
        let workers = (world.ordinary_site("far"), world.reencryptor_for("far"));
        world.set_link_speed("far", if seed % 6 == 5 { 1e7 } else { 10.0 });
        workers
    });
    let flags = [&[][..], &["--threads", "5"], &["--threads", "3", "--memory-limit", "16M"]];
    let flags = Some(flags[(seed / 2 % 3) as usize]).filter(|flags| !flags.is_empty());
    let is_tuned =
        !is_at_pool && workers.is_none() && matches!(protection, Protection::Enclave | Protection::Ciphertext);
    let tuned = flags.filter(|_| is_tuned).map(|flags| world.site("far", flags));
    let site = if workers.is_some() || pool.is_some() || tuned.is_some() { "far" } else { "local" };
    world.import(site, vec![request("p", &files[0]), request("c", &files[1])]).unwrap();
    world.change(site, "c", &files[2], ImportMode::Append).unwrap();
    // So large that private padding pays on tables this small.
    let padding = Padding {
        epsilon: (is_oblivious && protection != Protection::Enclave && seed % 2 == 1).then_some(10.0),
        delta: Some(1e-3),
        ..Padding::default()
    };
    if seed % 3 == 2 && !is_oblivious {
        // The two tables' keys part, so their joins take a round trip or finish here.
        world.part_keys("p", site);
    }

    oracles.load(&world, "p", &world.info("p").policy, &parent, &files[0]);
    oracles.load(
        &world,
        "c",
        &world.info("c").policy,
        &child,
        &(files[1].clone() + files[2].split_once('\n').unwrap().1),
    );
    let judged = |sql: &String| {
        for table in ["p", "c"].iter().filter(|_| padding.epsilon.is_some()) {
            wait(world.engine.set_budget(table.to_string(), 10.0, 1e-3)).unwrap();
            wait(world.engine.reset_budget(table.to_string())).unwrap();
        }
        let verdict = match world.padded_rows(sql, padding) {
            Ok(ours) => oracles
                .judge(sql, &ours, is_extreme, nested.contains(sql))
                .map_err(|theirs| format!("  Hadal: {:?}\n{theirs}", spelled(ours))),
            // Integers end at 38 digits, which the product of two extremes can pass.
            Err(failure) if is_extreme && sql.contains(" * ") && failure.message.contains("too large for its type") => {
                Ok(false)
            }
            // A padded stage is not run again with wider types.
            Err(failure) if is_extreme && failure.message.contains("would show that to the server") => Ok(false),
            Err(failure) => Err(failure.message),
        };
        let verdict = verdict.inspect_err(|fault| println!("seed {seed}, under {protection}: {sql}\n{fault}"));
        (
            verdict.ok(),
            wait(world.engine.explain_padded(sql.to_string(), Default::default(), padding)).unwrap().disclosure,
        )
    };
    queries.iter().chain(&nested).map(judged).collect()
}

#[test]
fn generated_queries_agree_with_both_oracles_under_enclave() {
    assert!(run(seeds(4..6), Protection::Enclave, false).iter().any(|own| own.local_finish.is_empty()));
}

#[test]
fn generated_queries_agree_with_both_oracles_under_ciphertext() {
    let all = run(seeds(0..3), Protection::Ciphertext, false);
    let is_pushed =
        |own: &&Disclosure| own.sites.iter().flat_map(|site| &site.steps).any(|step| !step.starts_with("Read"));
    let pushed = all.iter().filter(is_pushed).count();
    assert!(pushed * 3 > all.len(), "the site worked on only {pushed} queries");
    let is_delegated = all.iter().flat_map(|own| &own.sites).any(|site| site.reencrypts_for.is_some());
    assert!(is_delegated || seeds(0..3) != (0..3), "no enclave re-encrypted");
}

#[test]
fn generated_queries_agree_with_both_oracles_under_oblivious() {
    let all = run(seeds(0..3), Protection::Oblivious, false);
    let whole = all.iter().filter(|own| own.local_finish.is_empty()).count();
    assert!(whole * 10 > all.len() * 8, "the site did all of only {whole} queries of {}", all.len());
    assert!(all.iter().flat_map(|own| &own.sites).flat_map(|site| &site.sizes).any(|sizes| !sizes.spends.is_empty()));
}

#[test]
fn generated_queries_agree_with_both_oracles_under_shares() {
    let all = run(seeds(3..4), Protection::Shares, false);
    let whole = all.iter().filter(|own| own.local_finish.is_empty()).count();
    assert!(whole * 10 > all.len() * 7, "the site did all of only {whole} queries of {}", all.len());
}

#[test]
fn generated_queries_agree_with_both_oracles_at_a_pool() {
    for protection in [Protection::Enclave, Protection::Ciphertext, Protection::Oblivious] {
        let all = run(seeds(8..9), protection, true);
        assert!(all.iter().flat_map(|own| &own.sites).all(|site| site.learns.concat().contains("each other")));
    }
}
