//! The noise that real workers add, on neighbouring tables.
//!
//! Groups are independent, so one answer is many trials. Each even group has one person. Each odd one has the same, and
//! one more, with more rows and larger values than the rule allows.

use super::*;

const TRIALS: usize = 1500;
const EPSILON: f64 = 1.0;
/// Of standard errors. Chance alone fails the test less than once in a million runs.
const SLACK: f64 = 6.0;

fn rows(member: usize) -> Vec<(&'static str, String)> {
    let usual = (0..2 * TRIALS).map(|group| format!("{group},{group},0"));
    let heavy = (0..TRIALS).flat_map(|trial| [0; 2].map(|_| format!("{},{},1000", 2 * TRIALS + trial, 2 * trial + 1)));
    match member {
        0 => vec![("visits", numbers("who,ward,cost", usual))],
        1 => vec![("visits", numbers("who,ward,cost", heavy))],
        _ => Vec::new(),
    }
}

/// Whether, at some threshold, one table's figure is likelier to pass it than e^ε times the other's, beyond chance.
fn tells_apart(figures: &[f64], mut thresholds: impl Iterator<Item = f64>) -> bool {
    let reaching = |parity: usize, least: f64| {
        figures.iter().skip(parity).step_by(2).filter(|own| **own >= least).count() as f64 / TRIALS as f64
    };
    let exceeds = |one: f64, other: f64| {
        let (factor, variance) = (EPSILON.exp(), |share: f64| (share * (1.0 - share)).max(0.05) / TRIALS as f64);
        one - factor * other > SLACK * (variance(one) + factor * factor * variance(other)).sqrt()
    };
    thresholds.any(|least| {
        exceeds(reaching(1, least), reaching(0, least)) || exceeds(1.0 - reaching(0, least), 1.0 - reaching(1, least))
    })
}

fn noise_hides_one_person(on: &str) {
    let study = Study::of(3, rows);
    let columns = format!(
        r#"person = "who"
        columns = [{{ name = "who", type = "integer", range = [0, 9999] }}, {{ name = "ward", type = "integer", range = [0, {}], required = true }}, {{ name = "cost", type = "integer", range = [0, 1000] }}]"#,
        2 * TRIALS - 1
    );
    let sql =
        |measure: &str, name: &str| format!("SELECT ward, {measure} AS {name} FROM visits GROUP BY ward ORDER BY ward");
    let mut rest =
        table("visits", 2, &format!("rows = {}, budget = {{ epsilon = 9, delta = 1e-6 }}", 2 * TRIALS), &columns);
    // Each measure with an even group's figure, and what the other person adds. Twice the ε is half the noise.
    let trials = [("COUNT(*)", 1.0, 1.0), ("SUM(cost)", 0.0, 10.0)]
        .into_iter()
        .flat_map(|own| [("whole", EPSILON), ("halved", 2.0 * EPSILON)].map(|noise| (own, noise)));
    for ((measure, ..), (name, epsilon)) in trials.clone() {
        rest += &query(
            &format!("{measure} {name}"),
            &sql(measure, name),
            &format!("{}, clamps.cost = [0, 10]", private(epsilon)),
            "",
        );
    }
    study.agree(on, &rest);
    for ((measure, base, reach), (name, epsilon)) in trials {
        let rows = study[0].rows(&local(&sql(measure, name))).unwrap();
        let column =
            |at: usize| Vec::from_iter(rows.iter().map(|row| row[at].as_ref().unwrap().parse::<f64>().unwrap()));
        let (figures, margin) = (column(1), column(2)[0]);
        assert_eq!(
            tells_apart(&figures, (-2..4).map(|step| base + f64::from(step) * reach)),
            epsilon > EPSILON,
            "{measure} with the noise {name}"
        );
        let within = figures
            .iter()
            .enumerate()
            .filter(|(group, own)| (**own - base - (group % 2) as f64 * reach).abs() <= margin)
            .count();
        assert!(within as f64 > 0.925 * figures.len() as f64, "{measure}: only {within} are within ± {margin}");
    }
}

#[test]
fn noise_on_enclaves_hides_one_person_and_half_of_it_does_not() {
    noise_hides_one_person(ENCLAVES);
}

#[test]
fn noise_on_shares_hides_one_person_and_half_of_it_does_not() {
    noise_hides_one_person(SHARES);
}

#[test]
fn an_unlisted_group_shows_only_when_it_is_large_and_each_rule_refuses_what_it_cannot_keep() {
    let crowd = |member: usize| {
        (0..60)
            .map(move |who| format!("{},maternity,{}", member * 100 + who, who % 2 * 100))
            .chain([format!("999,ward {member},1")])
    };
    let study = Study::of(2, |member| vec![("visits", numbers("who,ward,cost", crowd(member)))]);
    let (sql, rule) = ("SELECT ward, ROUND(AVG(cost), 1) AS cost FROM visits GROUP BY ward", &private(9.0));
    let visits = table("visits", 2, "rows = 64, budget = { epsilon = 10, delta = 1e-6 }", VISIT_COLUMNS);
    let drowned = "SELECT cost, ROUND(AVG(cost), 1) AS mean, SUM(cost * 2) / COUNT(*) AS own FROM visits GROUP BY cost";
    let clamped = format!("{}, clamps = {{ \"*\" = [0, 150] }}", private(1.0));
    study.agree(
        ENCLAVES,
        &[visits.clone(), query("mean", sql, rule, ""), query("drowned", drowned, &clamped, "")].concat(),
    );
    assert!(
        study[0]
            .explained(&local(drowned))
            .disclosure
            .unwrap()
            .agreed
            .unwrap()
            .rule
            .ends_with("No margin is known for own.")
    );
    let empty_groups = study[0].rows(&local(drowned)).unwrap();
    assert!(
        empty_groups.iter().flat_map(|row| &row[1]).all(|mean| (0.0..=100.0).contains(&mean.parse::<f64>().unwrap()))
    );
    assert!(empty_groups.iter().any(|row| row[2].is_none()), "a noisy count of 0 divides to NULL");
    let rows = study[0].rows(&local(sql)).unwrap();
    let number = |at: usize| rows[0][at].as_ref().unwrap().parse::<f64>().unwrap();
    assert!(rows.len() == 1 && (number(1) - 50.0).abs() < 5.0 * number(2) && number(2) < 5.0, "{rows:?}");

    let refusal = |sql: &str, rule: &str| {
        study[0].draft(study.terms(ENCLAVES, &(visits.clone() + &query("q", sql, rule, "")))).map(drop)
    };
    assert_says(refusal("SELECT MAX(cost) FROM visits", rule), "its output rule stands in the way");
    assert_says(refusal("SELECT who, COUNT(*) FROM visits GROUP BY who", rule), "it groups by the person");
    assert_says(
        refusal("SELECT COUNT(*) FROM visits WHERE cost > (SELECT AVG(cost) FROM visits)", rule),
        "its output rule stands in the way",
    );
    assert_says(refusal("SELECT SUM(who) FROM visits", rule), "clamp");
    for sql in [
        "SELECT b.cost, COUNT(*) FROM visits a, visits b GROUP BY b.cost",
        "SELECT b.cost, COUNT(*) FROM visits a JOIN visits b ON a.ward = b.ward GROUP BY b.cost",
        "SELECT AVG(most) FROM (SELECT MAX(cost) OVER () AS most, who FROM visits)",
        "SELECT AVG(one) FROM (SELECT (SELECT SUM(cost) FROM visits WHERE who = 7) AS one, who FROM visits)",
        "SELECT SUM(CASE WHEN who = 7 THEN cost END) FROM visits",
        "SELECT COUNT(*) FILTER (WHERE who = 7 AND cost > 5) FROM visits",
    ] {
        assert_says(refusal(sql, GROUPS), "its output rule stands in the way");
    }
    for sql in [
        "SELECT b.ward, SUM(a.cost) FROM visits a JOIN visits b ON a.who = b.who GROUP BY b.ward",
        "SELECT ward, COUNT(DISTINCT who), COUNT(DISTINCT cost), COUNT(who) FILTER (WHERE cost > 5) FROM visits GROUP BY ward",
        "SELECT n, AVG(total) FROM (SELECT who, COUNT(*) AS n, SUM(cost) AS total FROM visits GROUP BY who) GROUP BY n",
        "SELECT ward, COUNT(*) FROM visits WHERE cost > (SELECT AVG(cost) FROM visits) GROUP BY ward",
    ] {
        refusal(sql, GROUPS).expect(sql);
    }
    for sql in [
        "SELECT cost, SUM(who) FROM visits GROUP BY cost",
        "SELECT ward FROM visits",
        "SELECT DISTINCT ward FROM visits",
        "SELECT MAX(cost) FROM visits",
        "SELECT who + 0, COUNT(*) FROM visits GROUP BY 1",
    ] {
        assert_says(refusal(sql, AGGREGATES), "its output rule stands in the way");
    }
}
